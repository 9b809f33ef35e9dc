package child

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
)

// FFmpeg before 7.1 ignores a container's crop, and says nothing of it. This file reads it from MP4 and Matroska.

// margins are what a crop takes from each side.
type margins struct{ top, bottom, left, right int }

// applyMissedCrop restarts a child that has not applied the crop of a local file.
func (s *Source) applyMissedCrop() error {
	if s.in.File != nil || s.in.Pictures != nil {
		return nil
	}
	file, err := os.Open(s.in.Name)
	if err != nil {
		return nil // it is a URL
	}
	defer file.Close()
	m := cropOf(io.NewSectionReader(file, 0, 1<<62), s.place)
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
	if track := videoTrack(file, n); track != nil {
		return cleanAperture(track)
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
