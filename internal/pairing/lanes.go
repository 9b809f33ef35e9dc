package pairing

import (
	"slices"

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

// What decoders take, in frames, as measured with H.264.
const (
	sessionHostFrames, sessionDeviceFrames = 8, 24
	softwareFrames, framesPerThread        = 14, 2

	// hostMemory is the most that all decoders may take on the host.
	hostMemory = 1280 << 20
)

// Lanes shares the resources out among at most limit lanes. With exact set, it makes just that many.
//
// One session more than the card has engines keeps them all busy. The cores
// add most by taking the lighter video off the card in one or two further lanes.
func Lanes(splitters [2]source.Splitter, r Resources, limit int, exact bool) []Lane {
	p := lanePlanner{Resources: r}
	for side, s := range splitters {
		p.onCard[side] = r.Hardware[side].CUDA != nil && s.HardwareDecodes()
		p.frameBytes[side] = int64(s.Info().Format.Bytes())
	}
	plain := func(n int) []Lane { return p.lanes(n, p.onCard, (r.Cores+n-1)/n) }
	if exact {
		return plain(limit)
	}
	var choices [][]Lane // from the fastest down
	most := max(r.Cores/4, 1)
	if p.onCard[Ref] != p.onCard[Dis] {
		// One decoder's threads cannot also share out its scaling well, so more and narrower lanes do better.
		most = max(r.Cores/2, 1)
	} else if p.onCard[Ref] {
		most = r.Engines/2 + 1
		var heavyOnCard [2]bool
		heavyOnCard[heavier(splitters)] = true
		for mixed := min(r.Cores/4, 2); mixed > 0; mixed-- {
			choices = append(choices, slices.Concat(plain(most), p.lanes(mixed, heavyOnCard, min(r.Cores/mixed-1, 7))))
		}
	}
	for n := most; n > 1; n-- {
		choices = append(choices, plain(n))
	}
	for _, lanes := range choices {
		if len(lanes) <= limit && p.fits(lanes) {
			return lanes
		}
	}
	return plain(1)
}

type lanePlanner struct {
	Resources
	onCard     [2]bool
	frameBytes [2]int64
}

func (p *lanePlanner) lanes(n int, onCard [2]bool, threads int) []Lane {
	var lane Lane
	for side := range lane {
		// A video that the card cannot decode keeps its settings, so that its decoder says why.
		if lane[side] = p.Hardware[side]; p.onCard[side] && !onCard[side] {
			lane[side].CUDA, lane[side].Spare = nil, true
		}
		lane[side].Threads = min(threads, 16)
	}
	return slices.Repeat([]Lane{lane}, n)
}

func (p *lanePlanner) fits(lanes []Lane) bool {
	var host, device int64
	for _, lane := range lanes {
		for side, settings := range lane {
			if p.onCard[side] && settings.CUDA != nil {
				host += sessionHostFrames * p.frameBytes[side]
				device += sessionDeviceFrames * p.frameBytes[side]
			} else {
				host += int64(softwareFrames+framesPerThread*settings.Threads) * p.frameBytes[side]
			}
		}
	}
	return host <= hostMemory && device <= p.DeviceMemory
}
