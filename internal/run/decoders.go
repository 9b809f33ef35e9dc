package run

import (
	"errors"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

const (
	// Opening a session on the card takes as long as one core takes to decode
	// corePixels, and another lane repays that only if it gets lanePixels to decode.
	lanePixels, corePixels = 200e6, 4e6
	// What decoders may take for each rendition, of device memory and of the host's.
	deviceMemory, hostMemory = 4 << 30, 1280 << 20

	// What decoders take, in frames, as measured with H.264. Those that a session holds ready come on top.
	sessionHostFrames, sessionDeviceFrames = 8, 23
	softwareFrames, framesPerThread        = 14, 2
)

// workload is what an attempt has to decode, and with what.
type workload struct {
	Hardware
	// videos are the reference and then each rendition.
	videos []stream
	// pixels estimates the work of decoding the longest video; it is infinite if unknown.
	pixels float64
	// serial rules pieces out. passes says that frames are passed over, which one lane does without decoding them.
	serial, passes bool

	gpu bool // a GPU scores
	// card has the settings for decoding on it; its CUDA is nil unless it is NVIDIA's.
	card       decode.Settings
	engines    int
	freeMemory int64
}

// stream is what the choice of a decoder depends on.
type stream struct {
	decode.Info
	splits  bool
	bitRate int64
}

// decoding is the decoders of an attempt.
type decoding struct {
	// lanes is nil if each video is decoded in one piece, with the settings of serial.
	lanes  []pairing.Lane
	serial pairing.Lane
	// whyNotCard says, for each video, why the card does not decode it though it might have been expected to, or is "".
	whyNotCard []string
}

// chooseDecoders is the part of Negotiate that concerns an attempt's videos together.
func chooseDecoders(w workload) (d decoding, _ error) {
	d.whyNotCard = make([]string, len(w.videos))
	p := lanePlanner{workload: w, onCard: make([]bool, len(w.videos))}
	short := w.HWAccel == "auto" && w.pixels <= float64(w.Threads)*corePixels
	for i, video := range w.videos {
		switch {
		case w.card.CUDA == nil || w.HWAccel == "none" || short || video.Decoder != decode.Libav:
		case w.engines == 0:
			if d.whyNotCard[i] = "the card's video decoders cannot be used: is libnvcuvid.so.1 installed?"; w.HWAccel == "cuda" {
				return d, errors.New(d.whyNotCard[i])
			}
		case !video.NVDEC:
			d.whyNotCard[i] = video.WhyNotNVDEC
		default:
			p.onCard[i] = true
		}
	}
	d.serial = p.lanes(1, p.onCard, w.Threads)[0]
	if w.serial || w.Decoders == 1 || slices.ContainsFunc(w.videos, func(s stream) bool { return !s.splits }) {
		return d, nil
	}
	limit := 1
	if w.Decoders > 0 {
		d.lanes = p.plain(w.Decoders)
		return d, nil
	} else if w.gpu { // decoding holds up only a GPU
		limit = mostLanes(w.pixels)
	}
	if lanes := p.best(limit); len(lanes) > 1 || w.passes {
		d.lanes = lanes
	}
	return d, nil
}

// mostLanes is how many repay their opening.
func mostLanes(pixels float64) int { return int(min(1+pixels/lanePixels, 64)) }

type lanePlanner struct {
	workload
	onCard []bool
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// software is the number of a plain lane's decoders that run on the cores.
func (p *lanePlanner) software() (n int) {
	for _, onCard := range p.onCard {
		if !onCard {
			n++
		}
	}
	return n
}

// plain returns lanes that decode on the card all that it can.
func (p *lanePlanner) plain(n int) []pairing.Lane {
	return p.lanes(n, p.onCard, divideUp(2*p.Threads, n*max(p.software(), 2)))
}

// best shares the engines and the cores out among at most limit lanes. Each lane takes the next stretch when it is free,
// so the work follows the rates that they reach.
//
// One session more than the card has engines keeps them all busy. The cores
// add most by taking the lighter videos off the card in one or two further lanes.
func (p *lanePlanner) best(limit int) []pairing.Lane {
	var choices [][]pairing.Lane // from the fastest down
	most, renditions := p.most(), len(p.videos)-1
	if p.software() == 0 {
		heavyOnCard := make([]bool, len(p.videos))
		heavyOnCard[p.heaviest()] = true
		for mixed := min(p.Threads/4, divideUp(2, renditions)); mixed > 0; mixed-- {
			threads := min(divideUp(p.Threads/mixed-1, renditions), 7)
			choices = append(choices, slices.Concat(p.plain(most), p.lanes(mixed, heavyOnCard, threads)))
		}
	}
	for n := most; n > 1; n-- {
		choices = append(choices, p.plain(n))
	}
	for _, lanes := range choices {
		if len(lanes) <= limit && p.fits(lanes) {
			return lanes
		}
	}
	return p.plain(1)
}

// heaviest returns the place of the video that costs most to decode.
func (p *lanePlanner) heaviest() (place int) {
	for i, video := range p.videos {
		if video.bitRate > p.videos[place].bitRate {
			place = i
		}
	}
	return place
}

// most is the number of plain lanes past which more do not help.
// One decoder's threads cannot also share out FFmpeg's filters well, so many narrow ones do best in software.
func (p *lanePlanner) most() int {
	videos, software := len(p.videos), p.software()
	switch {
	case videos == 2 && software == 0:
		return p.engines/2 + 1
	case videos == 2:
		return max(p.Threads/2/software, 1)
	}
	// A lane's decoders wait for its slowest, so the wide lanes of a ladder need half as many again.
	onCard := func(share int) int { return divideUp(share*(p.engines+1), 2*(videos-software)) }
	if software == 0 {
		return onCard(3)
	}
	most := max(min(divideUp(3*p.Threads, 4*software), p.Threads/2), 1)
	if software < videos {
		most = min(most, onCard(4))
	}
	return most
}

func (p *lanePlanner) lanes(n int, onCard []bool, threads int) []pairing.Lane {
	lane := make(pairing.Lane, len(onCard))
	for i := range lane {
		if onCard[i] {
			lane[i] = p.card
		}
		lane[i].Threads, lane[i].Spare = decoderThreads(threads), p.onCard[i] && !onCard[i]
	}
	return slices.Repeat([]pairing.Lane{lane}, n)
}

func (p *lanePlanner) fits(lanes []pairing.Lane) bool {
	var host, device int64
	for _, lane := range lanes {
		for i, settings := range lane {
			if bytes := int64(p.videos[i].Format.Bytes()); settings.CUDA != nil {
				host, device = host+sessionHostFrames*bytes, device+int64(sessionDeviceFrames+lane.Ahead(i))*bytes
			} else {
				host += int64(softwareFrames+framesPerThread*settings.Threads) * bytes
			}
		}
	}
	// Half of the device's memory is left for the passes, and for other jobs.
	renditions := int64(len(p.videos) - 1)
	return host <= hostMemory*renditions && device <= min(p.freeMemory/2, deviceMemory*renditions)
}
