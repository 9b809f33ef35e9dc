//go:build libav

package libav

import (
	"time"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// meter adds up a stream's packets. Containers state no bit rate, or one that includes the sound.
type meter struct {
	bytes, packets, timed int64
	earliest, latest      int64
	lastDuration          int64 // of the frame that is shown last
}

func (m *meter) add(packet *astiav.Packet) {
	m.bytes, m.packets = m.bytes+int64(packet.Size()), m.packets+1
	at := packet.Pts()
	if at == astiav.NoPtsValue {
		return
	}
	if m.timed++; m.timed == 1 {
		m.earliest, m.latest = at, at
	}
	if at >= m.latest && !packet.Flags().Has(astiav.PacketFlagDiscard) {
		m.lastDuration = packet.Duration()
	}
	m.earliest, m.latest = min(m.earliest, at), max(m.latest, at)
}

// LastDuration implements source.Meter.
func (s *Source) LastDuration() time.Duration {
	if s.track.request.Filter != "" {
		return 0
	}
	return toDuration(s.demuxer.meter.lastDuration, s.track.timeBase)
}

// MeasuredBitRate implements source.Meter.
func (s *Source) MeasuredBitRate() int64 {
	m, rate := s.demuxer.meter, s.track.rate.Float64()
	if span := toDuration(m.latest-m.earliest, s.track.timeBase).Seconds(); m.timed == m.packets && span > 0 && s.info.Clock == source.Timed {
		rate = float64(m.packets-1) / span
	}
	return int64(8 * float64(m.bytes) * rate / float64(max(m.packets, 1)))
}
