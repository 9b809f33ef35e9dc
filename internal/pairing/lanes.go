package pairing

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
)

// Resources is what decoders may use.
type Resources struct {
	Cores int
	// Hardware has the settings for decoding each video on the card; its CUDA is nil if there is none.
	Hardware     [2]source.Settings
	Engines      int   // the card's video decoders
	DeviceMemory int64 // bytes that decoders may take there
}

const (
	// softwareMemory is the host memory that software decoders may take.
	softwareMemory = 1 << 30
	// What a decoder holds, counted in frames: references, output, and frames on their way to the passes.
	hardwareFrames, softwareFrames = 20, 10
)

// Lanes shares the resources out. wanted, if not 0, is the number of lanes.
func Lanes(splitters [2]source.Splitter, r Resources, wanted int) []Lane {
	var onCard [2]bool
	frameBytes := 1
	for side, s := range splitters {
		onCard[side] = r.Hardware[side].CUDA != nil && s.HardwareDecodes()
		frameBytes = max(frameBytes, s.Info().Format.Bytes())
	}
	lane := func(hardware [2]bool, threads int) (l Lane) {
		for side := range l {
			// One that cannot be on the card says so.
			if l[side] = r.Hardware[side]; onCard[side] && !hardware[side] {
				l[side].CUDA = nil
			}
			l[side].Threads = threads
		}
		return l
	}
	repeat := func(lanes []Lane, n int, l Lane) []Lane {
		for range n {
			lanes = append(lanes, l)
		}
		return lanes
	}
	sessions := min(2*r.Engines, int(r.DeviceMemory/int64(hardwareFrames*frameBytes)))
	decoders := softwareMemory / (softwareFrames * frameBytes)
	count := wanted
	switch {
	case count > 0:
	case onCard[Ref] && onCard[Dis]:
		count = sessions / 2
	case onCard[Ref] || onCard[Dis]:
		count = min(sessions/2, decoders, r.Cores/2)
	default:
		count = min(decoders/2, r.Cores/4)
	}
	count = max(count, 1)
	return repeat(nil, count, lane(onCard, (r.Cores+count-1)/count))
}
