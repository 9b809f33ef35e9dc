//go:build libav

package libav

import (
	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// warmFrames is about how many frames of device memory a session holds after one packet.
const warmFrames = 4

// keepKeyframe keeps the first packet for Warm, if the card may decode it.
func (s *Source) keepKeyframe() {
	if !s.info.NVDEC {
		return
	}
	if first, err := s.demuxer.peeker()(); err == nil && first.Flags().Has(astiav.PacketFlagKey) {
		s.keyframe = first
	} else if err == nil {
		first.Free()
	}
}

// Warm implements source.Warmer. The sessions are parked at once, so that a decoder waits for one rather than opens another.
func (s *Source) Warm(settings source.Settings, sessions int) {
	var decoders []*decoder
	var results []chan bool
	for s.keyframe != nil && len(decoders) < sessions {
		card, err := newSession(s.track, settings)
		if err != nil {
			break // a decoder meets it again
		}
		card.fed, card.warm = true, make(chan bool, 1)
		decoders, results = append(decoders, &decoder{track: s.track, card: card, codec: card.codec, replay: newReplay(s.track)}), append(results, card.warm)
		source.Park(settings.Sessions, sessionKind(s.track, settings.CUDA), card, warmFrames*int64(s.track.stored.Bytes()))
	}
	s.warming.Go(func() {
		for i, d := range decoders {
			opening <- struct{}{}
			s.warming.Go(func() {
				err := d.send(s.keyframe.Clone())
				<-opening
				d.reset()
				results[i] <- err == nil
			})
		}
	})
}
