package input

import (
	"bytes"
	"encoding/binary"
)

// IndexAtEnd reports whether the file starts as an MP4 whose samples come before their index. It consumes nothing.
func (f *File) IndexAtEnd() bool {
	const header = 8 // of a box: its size and its type
	for at := 0; at+header <= f.Reader.Size(); {
		data, err := f.Peek(at + header)
		if err != nil {
			break
		}
		size, kind := binary.BigEndian.Uint32(data[at:]), string(data[at+4:])
		if kind == "mdat" {
			return at > 0
		} else if kind != "ftyp" && kind != "free" && kind != "wide" || size < header || size > 1<<16 {
			break
		}
		at += int(size)
	}
	return false
}

// sampleDescription returns the part of an MP4's header that says how its first track is coded, or else all of it.
func sampleDescription(header []byte) []byte {
	at := bytes.Index(header, []byte("stsd")) - 4
	if at < 0 {
		return header
	}
	description := header[at:][:min(int64(binary.BigEndian.Uint32(header[at:])), int64(len(header)-at))]
	description, _, _ = bytes.Cut(description, []byte("btrt")) // bit rates do not matter
	return description
}
