//go:build libav

package libav

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/bitstream"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// splitter is the state of NextGroup.
type splitter struct {
	entries *bitstream.Entries
	ahead   []*astiav.Packet // the start of the next group
	leading int              // how many of those are shown before the first
	ended   bool

	peeked      *astiav.Packet // read, and in no group yet
	peekedEntry bool

	last   time.Duration // the time of the last frame of the last group
	groups int
}

// group holds the packets from one entry point to the next.
type group struct {
	packets []*astiav.Packet
	// closing is, in an open GOP, the next entry point and the packets after it that are shown before it.
	closing []*astiav.Packet
	leading int // how many packets after the first are shown before it, by the last group
	times   []time.Duration
	stamps  []time.Duration // what the packets say of those frames: their times, unless the stream is stamped
	bytes   int
	holders atomic.Int32
}

func (g *group) Times() []time.Duration { return g.times }
func (g *group) Bytes() int             { return g.bytes }

func (g *group) has(stamp time.Duration) bool {
	_, found := slices.BinarySearch(g.stamps, stamp)
	return found
}

func (g *group) Share() source.Group {
	g.holders.Add(1)
	return g
}

func (g *group) Release() {
	if g.holders.Add(-1) == 0 {
		freeAll(g.packets, g.closing)
	}
}

// CanSplit implements source.Splitter.
func (s *Source) CanSplit() bool { return s.rereadable && s.CanResume() }

// CanResume implements source.Splitter.
func (s *Source) CanResume() bool {
	return s.track.hasEntries() && (!s.track.stamped || !s.info.Interlaced) // whose packets may be single fields
}

// Resume implements source.Splitter.
func (s *Source) Resume(groups []source.Group, skip int) error {
	var packets []*astiav.Packet
	for _, g := range groups {
		for _, packet := range g.(*group).packets {
			packets = append(packets, packet.Clone())
		}
		s.count -= len(g.Times())
	}
	if packets = append(packets, s.ahead...); s.peeked != nil {
		packets = append(packets, s.peeked)
	}
	// The frames that are shown before an entry point were the last group's.
	leading := s.leading
	if len(groups) > 0 {
		leading = groups[0].(*group).leading
	}
	if leading > 0 {
		freeAll(packets[1 : 1+leading])
		packets = slices.Delete(packets, 1, 1+leading)
	}
	s.demuxer.peeked, s.splitter, s.skip = append(packets, s.demuxer.peeked...), splitter{}, skip
	return nil
}

// BitRate implements source.Splitter.
func (s *Source) BitRate() int64 {
	if rate := s.track.parameters.BitRate(); rate > 0 {
		return rate
	}
	return s.demuxer.format.BitRate()
}

func doubt(format string, args ...any) error {
	return fmt.Errorf("%w: %w", source.ErrSerial, fmt.Errorf(format, args...))
}

// nextPacket also reports whether decoding can start at the packet. It returns nil at the end.
func (s *Source) nextPacket() (packet *astiav.Packet, entry bool, err error) {
	if s.ended {
		return nil, false, nil
	}
	if packet, err = s.demuxer.next(); errors.Is(err, io.EOF) {
		s.ended = true
		return nil, false, nil
	} else if err != nil {
		return nil, false, doubt("%w", err)
	}
	if packet.Pts() == astiav.NoPtsValue {
		s.demuxer.peeked = slices.Insert(s.demuxer.peeked, 0, packet)
		return nil, false, doubt("a packet has no time")
	}
	entry = s.entries.Next(packetBytes(packet), packet.Flags().Has(astiav.PacketFlagKey))
	return packet, entry && !packet.Flags().Has(astiav.PacketFlagDiscard), nil
}

// NextGroup implements source.Splitter.
func (s *Source) NextGroup(maxFrames, maxBytes int) (source.Group, error) {
	if s.entries == nil {
		s.entries = bitstream.NewEntries(s.track.codecName(), s.track.parameters.ExtraData())
	}
	g := &group{packets: s.ahead, leading: s.leading}
	g.holders.Store(1)
	s.ahead = nil
	err := s.fill(g, maxFrames, maxBytes)
	if err == nil {
		err = s.listTimes(g)
	}
	if err != nil {
		// Resume needs the packets.
		s.ahead, s.leading, g.packets = append(g.packets, s.ahead...), g.leading, nil
		g.Release()
		return nil, err
	}
	s.groups, s.count = s.groups+1, s.count+len(g.times)
	return g, nil
}

// fill reads to the first packet that is shown after the next entry point.
func (s *Source) fill(g *group, maxFrames, maxBytes int) error {
	for _, packet := range g.packets {
		g.bytes += packet.Size()
	}
	for {
		packet, entry, err := s.peekPacket()
		if packet == nil {
			return err
		}
		switch {
		case len(s.ahead) > 0 && packet.Pts() >= s.ahead[0].Pts():
			return nil
		case len(s.ahead) > 0 || entry && len(g.packets) > 0:
			s.ahead = append(s.ahead, packet)
		default:
			g.packets = append(g.packets, packet)
		}
		s.peeked = nil
		if g.bytes += packet.Size(); g.bytes > maxBytes || len(g.packets)+len(s.ahead) > maxFrames {
			return doubt("its keyframes are too far apart")
		}
	}
}

func (s *Source) peekPacket() (_ *astiav.Packet, _ bool, err error) {
	if s.peeked == nil {
		s.peeked, s.peekedEntry, err = s.nextPacket()
	}
	return s.peeked, s.peekedEntry, err
}

// listTimes works out which frames the group will give.
func (s *Source) listTimes(g *group) error {
	if len(g.packets) == 0 {
		return io.EOF
	}
	shown := g.packets
	if s.groups > 0 {
		// Those that are shown before the entry point were the last group's.
		shown = slices.DeleteFunc(slices.Clone(shown), func(p *astiav.Packet) bool { return p.Pts() < g.packets[0].Pts() })
		if len(g.packets)-len(shown) != s.leading {
			return doubt("frames are shown far out of order")
		}
	}
	if s.leading = max(len(s.ahead)-1, 0); s.leading > 0 {
		for _, packet := range s.ahead {
			g.closing = append(g.closing, packet.Clone())
		}
		shown = slices.Concat(shown, s.ahead[1:])
	}
	for _, packet := range shown {
		if !packet.Flags().Has(astiav.PacketFlagDiscard) {
			g.times = append(g.times, toDuration(packet.Pts(), s.track.timeBase))
		}
	}
	slices.Sort(g.times)
	for i, t := range g.times {
		if (i > 0 || s.groups > 0) && t <= s.last {
			return doubt("its times do not rise")
		}
		s.last = t
	}
	if g.stamps = g.times; s.track.stamped {
		g.times = make([]time.Duration, len(g.stamps))
		for i := range g.times {
			g.times[i] = s.track.timeOf(s.count + i)
		}
	}
	return nil
}

// NewDecoder implements source.Splitter.
func (s *Source) NewDecoder(settings source.Settings) (source.GroupDecoder, error) {
	d, err := newDecoder(s.track, settings)
	if err != nil {
		return nil, doubt("%w", err)
	}
	return &groupDecoder{reader{decoder: d}}, nil
}

type groupDecoder struct{ reader }

func (d *groupDecoder) Close() { d.close() }

func (d *groupDecoder) Decode(groups []source.Group, skip, count int, yield func(*frame.Frame) error) error {
	var packets []*astiav.Packet
	var times []time.Duration
	var owners []*group // of each frame
	for _, g := range groups {
		packets, times = append(packets, g.(*group).packets...), append(times, g.Times()...)
		owners = append(owners, slices.Repeat([]*group{g.(*group)}, len(g.Times()))...)
	}
	packets = append(packets, groups[len(groups)-1].(*group).closing...)
	read := func() (*astiav.Packet, error) {
		if len(packets) == 0 {
			return nil, io.EOF
		}
		packet := packets[0].Clone()
		packets = packets[1:]
		return packet, nil
	}
	defer d.reset()
	defer d.resetFilters()

	entry := toDuration(packets[0].Pts(), d.track.timeBase)
	for i := 0; i < skip+count; {
		f, err := d.next(read)
		switch {
		case err != nil:
			return doubt("%w", err)
		case i == 0 && f.time < min(entry, owners[0].stamps[0]): // the last group's
			f.Free()
			continue
		case d.track.codecName() == "hevc" && !d.track.request.NoFilmGrain && hasGrain(d.codec):
			f.Free()
			return doubt("it has film grain")
		case d.track.stamped && owners[i].has(f.time):
			f.time = times[i]
		case d.track.stamped || f.time != times[i]:
			f.Free()
			return doubt("the decoder's frames are not those of the packets")
		}
		if i++; i <= skip {
			f.Free()
			continue
		}
		delivered, err := d.deliver(f)
		if err != nil {
			return doubt("%w", err)
		}
		if err := yield(delivered); err != nil {
			return err
		}
	}
	return nil
}
