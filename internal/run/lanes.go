package run

import (
	"cmp"
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// These costs were measured on an H200 and its Xeon cores. They choose only the kinds and the number of lanes:
// each lane takes the next stretch when it is free, so the work follows the rates that they really reach.
const (
	// Seconds of one of the card's engines for a pixel and for a coded bit of H.264. Newer codecs take a share of that.
	cardPixelTime, cardBitTime, newerShare = 0.59e-9, 0.9e-9, 0.55
	// Seconds of a core for a decoded byte and for a coded bit, while all cores are busy.
	coreByteTime, coreBitTime = 2e-9, 26e-9
	// sessionTime is what a session adds to a run, since they open and close in turn.
	sessionTime = 0.04
	// A lane idles at the start and the end of each stretch, and lanes that are all on the card need some cores to feed it.
	workingShare, decodingShare = 0.8, 0.8
	// A software decoder keeps about two thirds of its threads busy, and gains little from more than laneThreads.
	busyShare, laneThreads = 2.0 / 3, 8

	// packetMemory is the least that compressed data gets of the host's memory.
	packetMemory = 256 << 20
	// What a session takes: bytes for each pixel on the host, and frames on the device, besides those that it holds ready.
	sessionHostBytes, sessionDeviceFrames = 15, 23
)

// hostMemory is what the decoders of a reference and some renditions may take.
// With packetMemory and the rest of the process, a pair stays under 2 GB and a ladder of five under 3 GB.
func hostMemory(renditions int) int64 { return (1280 + 192*int64(renditions-1)) << 20 }

// deviceMemory is what they may take of the card's. With the passes of each rendition, a run stays under 8 GB.
func deviceMemory(renditions int) int64 { return max(6912-320*int64(renditions-1), 4096) << 20 }

// softwareMemory is what a video's decoder on the cores takes of the host's memory.
func softwareMemory(video decode.Info, threads int) int64 {
	// A reference has its motion vectors beside it. VP9 and AV1 keep eight, and HEVC seldom more.
	const referenceSize, usualReferences, framesPerThread, framesInFlight = 1.4, 8, 2, 4
	frames := referenceSize*float64(cmp.Or(video.References, usualReferences)) + float64(framesPerThread*threads+framesInFlight)
	return int64(frames * float64(video.Format.Bytes()))
}

func (s stream) pixels() float64 { return float64(s.Format.Width * s.Format.Height) }

// bits is the mean size of a coded frame.
func (s stream) bits() float64 {
	if s.bitRate == 0 || s.Rate == 0 {
		return s.pixels() / 10 // a usual encode's
	}
	return float64(s.bitRate) / s.Rate
}

// cardTime is the seconds that a frame takes one engine.
func (s stream) cardTime() float64 {
	seconds := cardPixelTime*s.pixels() + cardBitTime*s.bits()
	if s.Codec != "h264" {
		seconds *= newerShare
	}
	return seconds
}

// coreTime is the seconds that a frame takes one core.
func (s stream) coreTime() float64 {
	return coreByteTime*float64(s.Format.Bytes()) + coreBitTime*s.bits()
}

// lanePlanner shares the card's engines and the cores out among lanes.
type lanePlanner struct {
	workload
	onCard []bool // the videos that the card can decode
}

func (p *lanePlanner) lane(onCard []bool, threads func(stream) int) pairing.Lane {
	decoders, ahead := make([]decode.Settings, len(onCard)), make([]int, len(onCard))
	for i, video := range p.videos {
		if onCard[i] {
			decoders[i] = p.card
		}
		decoders[i].Threads, decoders[i].Spare = decoderThreads(threads(video)), p.onCard[i] && !onCard[i]
		ahead[i] = framesAhead(video, i, onCard)
	}
	return pairing.Lane{Decoders: decoders, Ahead: ahead}
}

// framesAhead is how many a video's decoder may hold ready. The card's wait in device memory, and keep its session busy while
// the lane's other decoders lag: a software one does at each keyframe, and a session opens later than the reference's.
func framesAhead(video stream, place int, onCard []bool) int {
	const headStartBytes = 192 << 20
	switch {
	case !onCard[place]:
		return 1
	case slices.Contains(onCard, false):
		return 12
	case place == ref:
		return min(max(headStartBytes/video.Format.Bytes(), 4), 64)
	}
	return 4
}

// even returns n lanes that decode on the card all that it can, and have equal shares of the cores.
func (p *lanePlanner) even(n int) []pairing.Lane {
	return slices.Repeat([]pairing.Lane{p.lane(p.onCard, func(stream) int { return divideUp(p.Threads, n) })}, n)
}

// laneKind is one way to set a lane up, with what it gives and takes when nothing else runs.
type laneKind struct {
	pairing.Lane
	rate, engines, cores float64
	sessions             int
	device               int64
}

// kind gives each software decoder the threads that keep up with the lane's slowest.
func (p *lanePlanner) kind(onCard []bool) (k laneKind) {
	var period float64
	for i, video := range p.videos {
		if onCard[i] {
			period = max(period, video.cardTime())
		} else {
			period = max(period, video.coreTime()/busyShare/float64(min(laneThreads, p.Threads)))
		}
	}
	k.rate = workingShare / period
	k.Lane = p.lane(onCard, func(video stream) int { return max(int(math.Round(video.coreTime()/busyShare/period)), 1) })
	for i, video := range p.videos {
		if onCard[i] {
			k.engines, k.sessions = k.engines+video.cardTime()*k.rate, k.sessions+1
			k.Bytes, k.device = k.Bytes+int64(sessionHostBytes*video.pixels()), k.device+int64(sessionDeviceFrames+k.Ahead[i])*int64(video.Format.Bytes())
		} else {
			k.cores += video.coreTime() * k.rate
			k.Bytes += softwareMemory(video.Info, k.Decoders[i].Threads)
		}
	}
	return k
}

// helped lists the kinds of lane in which the cores take the lightest video off the card, then the two lightest, and so on.
func (p *lanePlanner) helped() (kinds []laneKind) {
	var places []int
	for i, onCard := range slices.Backward(p.onCard) {
		if onCard {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(p.videos[a].coreTime(), p.videos[b].coreTime()) })
	onCard := slices.Clone(p.onCard)
	for ; len(places) > 1 && p.Threads >= 4; places = places[1:] {
		onCard[places[0]] = false
		kinds = append(kinds, p.kind(onCard))
	}
	return kinds
}

// best returns the lanes that are expected to finish first, or nil if decoding in one piece is.
func (p *lanePlanner) best() (lanes []pairing.Lane) {
	plain, limit := p.kind(p.onCard), mostLanes(p.pixels)
	least := p.duration(plain, 1, plain, 0)
	for _, helped := range append([]laneKind{plain}, p.helped()...) {
		for total := 2; total <= limit; total++ {
			for m := range total + 1 {
				// More lanes must gain more than the estimate's noise.
				if d := p.duration(plain, total-m, helped, m); d < 0.99*least {
					least = d
					lanes = slices.Concat(slices.Repeat([]pairing.Lane{helped.Lane}, m), slices.Repeat([]pairing.Lane{plain.Lane}, total-m))
					if helped.rate < plain.rate { // the first lanes may be all that a short video uses
						slices.Reverse(lanes)
					}
				}
			}
		}
	}
	return lanes
}

// duration estimates the seconds that n lanes of one kind and m of another take. It is infinite if they do not fit in memory.
func (p *lanePlanner) duration(a laneKind, n int, b laneKind, m int) float64 {
	// Half of the device's memory is left for the passes, and for other jobs.
	host, device := hostMemory(len(p.videos)-1), min(p.freeMemory/2, deviceMemory(len(p.videos)-1))
	if int64(n)*a.Bytes+int64(m)*b.Bytes > host || int64(n)*a.device+int64(m)*b.device > device {
		return math.Inf(1)
	}
	// Lanes that wait for the cores count as fewer.
	counts := [2]float64{float64(n), float64(m)}
	cores := float64(p.Threads)
	if a.cores == 0 {
		cores *= decodingShare
	}
	share := min(1, cores/(counts[0]*a.cores+counts[1]*b.cores))
	if counts[1] *= share; a.cores > 0 {
		counts[0] *= share
	}
	// It takes a little more than a session for each engine to keep them all busy.
	rate := (counts[0]*a.rate + counts[1]*b.rate) * min(1, (float64(p.engines)+0.5)/(counts[0]*a.engines+counts[1]*b.engines))
	const long = 1e5 // frames
	return min(p.pixels/p.videos[ref].pixels(), long)/rate + sessionTime*float64(n*a.sessions+m*b.sessions)
}

func divideUp(a, b int) int { return (a + b - 1) / b }
