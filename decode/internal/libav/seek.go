//go:build libav

package libav

import (
	"slices"
	"strings"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/bitstream"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// Seek implements source.Seeker. It counts the frames that it passes, so that numbers are true at
// any frame rate: in an MP4's index, and in other files by reading their packets without decoding them.
func (s *Source) Seek(to source.Position) (landing source.Landing, err error) {
	t, d := s.track, s.demuxer
	// A packet of these need not be one frame.
	uncountable := t.codecName() == "vp8" || t.codecName() == "h264" && s.info.Interlaced
	if uncountable || !t.hasEntries() && (t.codecName() != "mpeg2video" || t.request.Filter != "") {
		return landing, nil
	}
	if err := s.withFirstFrame(s.demuxer.peeker(), func(_ *reader, first timed) error {
		landing.Origin = first.time
		return nil
	}); err != nil {
		return landing, err
	}
	if t.stamped {
		to.Frame = max(to.Frame, int(to.Time.Seconds()*t.rate.Float64()+1e-6), 1)
		s.count = s.scan(to, landing.Origin, 0)
		return source.Landing{Frame: s.count}, nil
	} else if strings.HasPrefix(d.format.InputFormat().Name(), "mov") && d.stream.NbFrames() > 0 && d.seekable {
		if landing.Frame, err = s.jump(to, landing.Origin); landing.Frame > 0 || err != nil {
			s.count = landing.Frame
			return landing, err
		}
	}
	s.count = s.scan(to, landing.Origin, 0)
	return source.Landing{Frame: s.count, Origin: landing.Origin}, nil
}

// isShown reports whether a packet gives a frame, in a video whose first frame is at origin.
func (s *Source) isShown(packet *astiav.Packet, origin time.Duration) bool {
	return packet.Size() > 0 && !packet.Flags().Has(astiav.PacketFlagDiscard) && toDuration(packet.Pts(), s.track.timeBase) >= origin
}

// jump goes through an MP4's index to some keyframes before the target, and scans from there.
// If it finds no entry point, it returns 0 with the demuxer at its start.
func (s *Source) jump(to source.Position, origin time.Duration) (int, error) {
	d, index := s.demuxer, indexOf(s.demuxer.stream)
	start := d.peeked[0]
	first, hidden := slices.IndexFunc(index, func(e indexEntry) bool { return e.is(start) }), 0
	for _, packet := range d.peeked {
		if !s.isShown(packet, origin) && !packet.Flags().Has(astiav.PacketFlagDiscard) {
			hidden++
		}
	}
	var keys []int
	numbers := make([]int, len(index)) // how many frames the packets before each give
	for i, number := 0, -hidden; i < len(index); i++ {
		if numbers[i] = number; !index[i].discarded {
			number++
		}
		if index[i].key && to.Reaches(numbers[i], toDuration(index[i].time, s.track.timeBase)-origin) {
			keys = append(keys, i)
		}
	}
	// The index has the times of decoding, so its last keyframe may be shown after the target.
	if first != 0 || len(keys) < 4 {
		return 0, nil
	}
	startTime := start.Pts()
	if err := d.seek(index[keys[len(keys)-2]].time); err != nil {
		return 0, err
	}
	if packet, err := d.peeker()(); err == nil {
		at := slices.IndexFunc(index, func(e indexEntry) bool { return e.is(packet) })
		if packet.Free(); at > 0 {
			if frame := s.scan(to, origin, numbers[at]); frame > 0 {
				return frame, nil
			}
		}
	}
	return 0, d.seek(min(startTime, index[0].time))
}

// scan drops the packets before the last entry point that is not past the target, and returns that frame's number,
// or 0 if it drops none. number is how many frames the packets before the next give. It stops at anything irregular.
func (s *Source) scan(to source.Position, origin time.Duration, number int) (landed int) {
	const maxHeldBytes, maxStep = 256 << 20, 10 * time.Second
	d, entries := s.demuxer, bitstream.NewEntries(s.track.codecName(), s.track.parameters.ExtraData())
	var held []*astiav.Packet // from the landing on
	defer func() { d.peeked = append(held, d.peeked...) }()
	entry, heldBytes := -1, 0 // entry is a place in held, until the packets that are shown before it have passed
	for last := (*astiav.Packet)(nil); heldBytes < maxHeldBytes; {
		packet, err := d.next()
		if err != nil {
			return landed
		}
		held, heldBytes = append(held, packet), heldBytes+packet.Size()
		if packet.Pts() == astiav.NoPtsValue && number <= 1 {
			continue // Matroska has no negative times for the pictures that lead a cut
		} else if packet.Pts() == astiav.NoPtsValue {
			return landed
		} else if last != nil && s.info.Clock == source.Broadcast && last.Dts() != astiav.NoPtsValue && packet.Dts() != astiav.NoPtsValue {
			if step := toDuration(packet.Dts()-last.Dts(), s.track.timeBase); step < 0 || step > maxStep {
				return landed
			}
		}
		if last = packet; entry >= 0 && packet.Pts() >= held[entry].Pts() {
			if !to.Reaches(number-1, toDuration(held[entry].Pts(), s.track.timeBase)-origin) {
				return landed
			} else if number > 1 {
				freeAll(held[:entry], held[entry+1:len(held)-1])
				held, landed = []*astiav.Packet{held[entry], packet}, number-1
				heldBytes = held[0].Size() + packet.Size()
			}
			entry = -1
		}
		shown := s.isShown(packet, origin)
		if entries.Next(packetBytes(packet), packet.Flags().Has(astiav.PacketFlagKey)) && shown && entry < 0 {
			entry = len(held) - 1
		} else if entry < 0 && !to.Reaches(number, toDuration(packet.Pts(), s.track.timeBase)-origin) {
			return landed
		}
		if shown {
			number++
		}
	}
	return landed
}
