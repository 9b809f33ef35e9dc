package child

import (
	"encoding/binary"
	"io"
	"iter"
	"math/bits"
)

// This file walks the boxes of MP4 and the elements of Matroska, for what the ffmpeg program does not tell.

// read gives zeros for what is past the end.
func read(r io.ReaderAt, at int64, n int) []byte {
	data := make([]byte, n)
	_, _ = r.ReadAt(data, at)
	return data
}

// header takes 16 bytes that start a box or an element. It returns its name and the lengths of its header and its body.
// A negative body ends the search.
type header func(data []byte) (name string, length, body int64)

func box(data []byte) (string, int64, int64) {
	if size := binary.BigEndian.Uint32(data); size != 1 {
		return string(data[4:8]), 8, int64(size) - 8
	}
	return string(data[4:8]), 16, int64(min(binary.BigEndian.Uint64(data[8:]), 1<<62)) - 16
}

func element(data []byte) (string, int64, int64) {
	const cluster = "\x1f\x43\xb6\x75" // the tracks come before the first
	name := min(bits.LeadingZeros8(data[0])+1, 5)
	length := bits.LeadingZeros8(data[name]) + 1
	if name > 4 || length > 8 || string(data[:name]) == cluster {
		return "", 0, -1
	}
	return string(data[:name]), int64(name + length), int64(binary.BigEndian.Uint64(data[name:]) << length >> (64 - 7*length))
}

// find yields the bodies at a path of names.
func find(within *io.SectionReader, parse header, path ...string) iter.Seq[*io.SectionReader] {
	const maxSiblings = 1000
	return func(yield func(*io.SectionReader) bool) {
		for at, i := int64(0), 0; at < within.Size() && i < maxSiblings; i++ {
			name, length, size := parse(read(within, at, 16))
			if size < 0 || length > within.Size()-at {
				return
			}
			size = min(size, within.Size()-at-length)
			body := io.NewSectionReader(within, at+length, size)
			if at += length + size; name != path[0] {
				continue
			} else if len(path) == 1 && !yield(body) {
				return
			} else if len(path) > 1 {
				for found := range find(body, parse, path[1:]...) {
					if !yield(found) {
						return
					}
				}
			}
		}
	}
}

// firstBox returns the body of the first box at a path, or nil.
func firstBox(within *io.SectionReader, path ...string) *io.SectionReader {
	for body := range find(within, box, path...) {
		return body
	}
	return nil
}

// videoTrack returns an MP4's n-th, or nil.
func videoTrack(file *io.SectionReader, n int) *io.SectionReader {
	for track := range find(file, box, "moov", "trak") {
		if handler := firstBox(track, "mdia", "hdlr"); handler != nil && string(read(handler, 8, 4)) == "vide" {
			if n--; n < 0 {
				return track
			}
		}
	}
	return nil
}
