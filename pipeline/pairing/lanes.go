package pairing

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

// Lane is the settings of a decoder for the reference and for each rendition. A lane decodes one stretch at a time.
type Lane []decode.Settings

// ahead is how many frames the decoder at a place may hold ready. The card's wait in device memory, and keep
// its session busy while the lane's other decoders lag, as a software one does at each keyframe.
func (l Lane) ahead(place int, video decode.Splitter) int {
	switch {
	case l[place].CUDA == nil || !video.HardwareDecodes():
		return 1
	case slices.ContainsFunc(l, func(s decode.Settings) bool { return s.Spare }):
		return 12
	}
	return 4
}

// Resources is what decoders may use.
type Resources struct {
	Cores int
	// Hardware has the settings for decoding each video on the card; its CUDA is nil if there is none.
	Hardware     Lane
	Engines      int   // the card's video decoders
	DeviceMemory int64 // bytes that decoders may take there
}

// What decoders take, in frames, as measured with H.264. Those that a session holds ready come on top.
const (
	sessionHostFrames, sessionDeviceFrames = 8, 23
	softwareFrames, framesPerThread        = 14, 2

	// hostMemory is the most that all decoders may take on the host, for each rendition.
	hostMemory = 1280 << 20
)

// Lanes shares the resources out among at most limit lanes. With exact set, it makes just that many.
//
// One session more than the card has engines keeps them all busy. The cores
// add most by taking the lighter videos off the card in one or two further lanes.
func Lanes(splitters []decode.Splitter, r Resources, limit int, exact bool) []Lane {
	p, software := lanePlanner{Resources: r, videos: splitters}, 0
	for i, s := range splitters {
		p.onCard = append(p.onCard, r.Hardware[i].CUDA != nil && s.HardwareDecodes())
		if p.frameBytes = append(p.frameBytes, int64(s.Info().Format.Bytes())); !p.onCard[i] {
			software++
		}
	}
	plain := func(n int) []Lane { return p.lanes(n, p.onCard, divideUp(2*r.Cores, n*max(software, 2))) }
	if exact {
		return plain(limit)
	}
	var choices [][]Lane // from the fastest down
	most, renditions := p.most(software), len(splitters)-1
	if software == 0 {
		heavyOnCard := make([]bool, len(splitters))
		heavyOnCard[heaviest(splitters)] = true
		for mixed := min(r.Cores/4, divideUp(2, renditions)); mixed > 0; mixed-- {
			threads := min(divideUp(r.Cores/mixed-1, renditions), 7)
			choices = append(choices, slices.Concat(plain(most), p.lanes(mixed, heavyOnCard, threads)))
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

func divideUp(a, b int) int { return (a + b - 1) / b }

// heaviest returns the place of the video that costs most to decode.
func heaviest(splitters []decode.Splitter) (place int) {
	for i, s := range splitters {
		if s.BitRate() > splitters[place].BitRate() {
			place = i
		}
	}
	return place
}

type lanePlanner struct {
	Resources
	videos     []decode.Splitter
	onCard     []bool
	frameBytes []int64
}

// most is the number of plain lanes past which more do not help, where so many of a lane's decoders are software.
// One decoder's threads cannot also share out its scaling well, so there many narrow ones do best.
func (p *lanePlanner) most(software int) int {
	videos := len(p.onCard)
	switch {
	case videos == 2 && software == 0:
		return p.Engines/2 + 1
	case videos == 2:
		return max(p.Cores/2/software, 1)
	}
	// A lane's decoders wait for its slowest, so the wide lanes of a ladder need half as many again.
	onCard := func(share int) int { return divideUp(share*(p.Engines+1), 2*(videos-software)) }
	if software == 0 {
		return onCard(3)
	}
	most := max(min(divideUp(3*p.Cores, 4*software), p.Cores/2), 1)
	if software < videos {
		most = min(most, onCard(4))
	}
	return most
}

func (p *lanePlanner) lanes(n int, onCard []bool, threads int) []Lane {
	lane := slices.Clone(p.Hardware)
	for i := range lane {
		// A video that the card cannot decode keeps its settings, so that its decoder says why.
		if p.onCard[i] && !onCard[i] {
			lane[i].CUDA, lane[i].Spare = nil, true
		}
		lane[i].Threads = min(threads, 16)
	}
	return slices.Repeat([]Lane{lane}, n)
}

func (p *lanePlanner) fits(lanes []Lane) bool {
	var host, device int64
	for _, lane := range lanes {
		for i, settings := range lane {
			if p.onCard[i] && settings.CUDA != nil {
				host += sessionHostFrames * p.frameBytes[i]
				device += int64(sessionDeviceFrames+lane.ahead(i, p.videos[i])) * p.frameBytes[i]
			} else {
				host += int64(softwareFrames+framesPerThread*settings.Threads) * p.frameBytes[i]
			}
		}
	}
	return host <= hostMemory*int64(len(p.onCard)-1) && device <= p.DeviceMemory
}
