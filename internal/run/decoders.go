package run

import (
	"errors"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// Opening a session on the card takes as long as one core takes to decode
// corePixels, and another lane repays that only if it gets lanePixels to decode.
const lanePixels, corePixels = 200e6, 4e6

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

func streamsOf(videos []*feeding) (streams []stream) {
	for _, video := range videos {
		s := stream{Info: video.Info()}
		if splitter, ok := video.Source.(decode.Splitter); ok {
			s.splits, s.bitRate = splitter.CanSplit() || splitter.CanResume(), splitter.BitRate()
		}
		streams = append(streams, s)
	}
	return streams
}

// use fills in what a machine offers to the videos.
func (w *workload) use(m *machine) (err error) {
	w.gpu = m.Device != nil
	if m.CUDA != nil && w.HWAccel != "none" && slices.ContainsFunc(w.videos, func(s stream) bool { return s.Decoder == decode.Libav }) {
		w.card, w.engines = decode.Settings{CUDA: m.CUDA, Sessions: m.decoders}, m.engines()
		w.freeMemory, err = m.CUDA.FreeMemory()
	}
	return err
}

// decoding is the decoders of an attempt.
type decoding struct {
	// lanes is nil if each video is decoded in one piece, with the settings of serial.
	lanes  []pairing.Lane
	serial pairing.Lane
	// whyNotCard says, for each video, why the card does not decode it though it might have been expected to, or is "".
	whyNotCard []string
}

func (d decoding) all() []pairing.Lane { return append(slices.Clip(d.lanes), d.serial) }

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
	d.serial = p.lane(p.onCard, func(stream) int { return w.Threads })
	if w.serial || w.Decoders == 1 || slices.ContainsFunc(w.videos, func(s stream) bool { return !s.splits }) {
		return d, nil
	}
	if w.Decoders > 0 {
		d.lanes = p.even(w.Decoders)
	} else if w.gpu { // decoding holds up only a GPU
		d.lanes = p.best()
	}
	if d.lanes == nil && w.passes {
		d.lanes = p.even(1)
	}
	return d, nil
}

// mostLanes is how many repay their opening.
func mostLanes(pixels float64) int { return int(min(1+pixels/lanePixels, 64)) }
