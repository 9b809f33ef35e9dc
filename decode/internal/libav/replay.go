//go:build libav

package libav

import (
	"slices"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/bitstream"
)

// maxKeptBytes is the most packets that are kept of a stream whose entry points are far apart.
const maxKeptBytes = 256 << 20

// replay keeps the packets that the card has had since the entry point of its last frame. If the card
// meets any trouble, software decodes them again, so that neither samples nor errors depend on the card.
type replay struct {
	entries *bitstream.Entries
	kept    []keptPacket
	bytes   int
	// incomplete is set while packets that a replay would need have been dropped.
	incomplete bool
	repeats
}

type keptPacket struct {
	*astiav.Packet
	entry bool
}

// repeats are the frames that a replay gives although the card has given them:
// any before the one at the time from, and then so many.
type repeats struct {
	from  int64 // or NoPtsValue
	count int
}

// has reports whether the next frame of a replay is one of them.
func (r *repeats) has(time int64) bool {
	if r.count == 0 {
		return false
	} else if r.from == astiav.NoPtsValue || time >= r.from {
		r.from, r.count = astiav.NoPtsValue, r.count-1
	}
	return true
}

func newReplay(t *track) replay {
	return replay{entries: bitstream.NewEntries(t.codecName(), t.parameters.ExtraData()), repeats: repeats{from: astiav.NoPtsValue}}
}

// keep takes over a packet.
func (r *replay) keep(packet *astiav.Packet) {
	if r.bytes > maxKeptBytes {
		r.drop(len(r.kept))
		r.incomplete = true
	}
	entry := r.entries.Next(packetBytes(packet), packet.Flags().Has(astiav.PacketFlagKey))
	r.kept, r.bytes = append(r.kept, keptPacket{packet, entry}), r.bytes+packet.Size()
}

// gave notes that the card has given the frame of a time.
func (r *replay) gave(time int64) {
	if i := slices.IndexFunc(r.kept, func(p keptPacket) bool { return p.entry && p.Pts() == time }); i > 0 && time != astiav.NoPtsValue {
		r.drop(i)
		r.incomplete, r.repeats = false, repeats{from: time}
	}
	r.count++
}

func (r *replay) drop(n int) {
	for _, p := range r.kept[:n] {
		r.bytes -= p.Size()
		p.Free()
	}
	r.kept = slices.Delete(r.kept, 0, n)
}

// take hands the packets over.
func (r *replay) take() (packets []*astiav.Packet) {
	for _, p := range r.kept {
		packets = append(packets, p.Packet)
	}
	r.kept, r.bytes = nil, 0
	return packets
}
