package child

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/bits"
	"os"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// FFmpeg before 7.1 ignores a container's crop, and says nothing of it. This file reads it from MP4 and Matroska.

// margins are what a crop takes from each side.
type margins struct{ top, bottom, left, right int }

// applyMissedCrop restarts a child that has not applied the crop of a local file's n-th video stream.
func (s *Source) applyMissedCrop(n int) error {
	if s.in.File != nil || s.in.Pictures != nil {
		return nil
	}
	file, err := os.Open(s.in.Name)
	if err != nil {
		return nil // it is a URL
	}
	defer file.Close()
	m := cropOf(io.NewSectionReader(file, 0, 1<<62), n)
	if m == (margins{}) || !ffmpeg.IgnoresCrop(s.ctx) {
		return nil
	} else if s.stream.turned { // the child turns the pictures before our filters see them
		return fault.Environment(errors.New("it is both cropped and rotated by its container, which needs ffmpeg 7.1 or later"))
	}
	s.crop = fmt.Sprintf("crop=w=iw-%d:h=ih-%d:x=%d:y=%d,", m.left+m.right, m.top+m.bottom, m.left, m.top)
	return s.restart()
}

func cropOf(file *io.SectionReader, n int) margins {
	const segment, tracks, entry, video = "\x18\x53\x80\x67", "\x16\x54\xae\x6b", "\xae", "\xe0"
	for track := range find(file, box, "moov", "trak") {
		for handler := range find(track, box, "mdia", "hdlr") {
			if string(read(handler, 8, 4)) == "vide" {
				if n--; n < 0 {
					return cleanAperture(track)
				}
			}
		}
	}
	for settings := range find(file, element, segment, tracks, entry, video) {
		if n--; n < 0 {
			side := func(id string) (value int) {
				for found := range find(settings, element, id) {
					for _, b := range read(found, 0, int(min(found.Size(), 4))) {
						value = value<<8 | int(b)
					}
				}
				return value
			}
			return margins{top: side("\x54\xbb"), bottom: side("\x54\xaa"), left: side("\x54\xcc"), right: side("\x54\xdd")}
		}
	}
	return margins{}
}

// cleanAperture reads the box clap of ISO/IEC 14496-12: a size and an offset from the centre, as fractions.
func cleanAperture(track *io.SectionReader) margins {
	const entry, size, children = 16, 24, 78 // places in stsd, and then in its first entry
	for description := range find(track, box, "mdia", "minf", "stbl", "stsd") {
		for clap := range find(io.NewSectionReader(description, entry+children, max(description.Size()-entry-children, 0)), box, "clap") {
			var fractions [4][2]int32
			var stored [2]uint16
			_, _ = binary.Decode(read(clap, 0, 32), binary.BigEndian, &fractions) // read gives all that is asked for
			_, _ = binary.Decode(read(description, entry+size, 4), binary.BigEndian, &stored)
			var before, after [2]int
			for axis, whole := range stored {
				kept, offset := float64(fractions[axis][0])/float64(fractions[axis][1]), float64(fractions[2+axis][0])/float64(fractions[2+axis][1])
				start := (float64(whole)-kept)/2 + offset
				if !(kept >= 1 && start >= 0 && start+kept <= float64(whole)) {
					return margins{}
				}
				before[axis], after[axis] = int(start), int(whole)-int(start+kept)
			}
			return margins{top: before[1], bottom: after[1], left: before[0], right: after[0]}
		}
	}
	return margins{}
}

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
