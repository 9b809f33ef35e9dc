//go:build libav

package libav

import (
	"time"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/bitstream"
)

// order stamps the packets of a raw H.264 or HEVC stream, which have no times, so that the stream can be cut like others.
// The stamps are not times. They only put every frame on the right side of each keyframe; frames are then timed by their number.
type order struct {
	entries      *bitstream.Entries
	count, since int64 // packets, in all and since the last keyframe
}

// stampStep leaves room before a keyframe for the pictures that lead it.
const stampStep = 1 << 12

func (o *order) stamp(packet *astiav.Packet) {
	if o.count, o.since = o.count+1, o.since+1; packet.Flags().Has(astiav.PacketFlagKey) {
		o.since = 0
	}
	stamp := o.count * stampStep
	if o.entries.Leads(packetBytes(packet)) {
		stamp = (o.count-o.since-1)*stampStep + min(o.since, stampStep-1)
	}
	packet.SetPts(stamp)
	packet.SetDts(astiav.NoPtsValue)
}

// timeOf is the time of a frame of a stamped stream.
func (t *track) timeOf(frame int) time.Duration { return toDuration(int64(frame), t.rate.Invert()) }
