//go:build libav

package libav

import (
	"errors"
	"fmt"
	"io"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// decoder turns packets into FFmpeg's frames, on the card or in software.
type decoder struct {
	track    *track
	settings source.Settings
	codec    *astiav.CodecContext
	card     *session // nil in software
	replay   replay

	// unsent are packets that the card has had and software has not, and repeats their frames that were given already.
	unsent  []*astiav.Packet
	repeats repeats
	// started is set by the first keyframe. What comes before it cannot be decoded, and is no damage.
	started bool
	fed     bool // any packet has been sent
}

func newDecoder(t *track, settings source.Settings) (_ *decoder, err error) {
	d := &decoder{track: t, settings: settings, replay: newReplay(t)}
	switch {
	case settings.CUDA == nil:
		return d, d.openSoftware()
	case t.whyNotNVDEC != "":
		return d, d.fallBack(errors.New(t.whyNotNVDEC))
	}
	card, err := openSession(t, settings)
	if err != nil {
		return d, d.fallBack(err)
	}
	d.card, d.codec = card, card.codec
	return d, nil
}

func openCodec(t *track, codec *astiav.Codec, threads int, prepare func(*astiav.CodecContext) error) (*astiav.CodecContext, error) {
	if codec == nil {
		return nil, fmt.Errorf("this build has no decoder for %s; try --decoder ffmpeg", t.codecName())
	}
	c := astiav.AllocCodecContext(codec)
	err := explained(func() error {
		if err := t.parameters.ToCodecContext(c); err != nil {
			return err
		}
		prepareCodec(c, t, threads)
		if err := prepare(c); err != nil {
			return err
		}
		return c.Open(codec, nil)
	})
	if err != nil {
		capture(c.Free)
		return nil, err
	}
	return c, nil
}

func (d *decoder) openSoftware() error {
	open := func() (err error) {
		d.codec, err = openCodec(d.track, astiav.FindDecoder(d.track.parameters.CodecID()), d.settings.Threads, func(c *astiav.CodecContext) error {
			if d.settings.LumaOnly && d.track.canSkipChroma() {
				c.SetFlags(c.Flags().Add(astiav.CodecContextFlagGray))
			}
			return nil
		})
		return err
	}
	if d.settings.Spare {
		return withLowPriority(open)
	}
	return open()
}

// fallBack goes on in software from where the card has got to.
func (d *decoder) fallBack(reason error) error {
	if d.replay.incomplete {
		return fault.Environment(fmt.Errorf("%w, too far from a keyframe to go on in software; use --hwaccel none", reason))
	} else if d.settings.Software != nil {
		d.settings.Software(reason.Error())
	}
	d.closeCodec()
	d.unsent, d.repeats, d.started, d.fed = d.replay.take(), d.replay.repeats, false, false
	return d.openSoftware()
}

// next returns the next frame, which the caller frees, or io.EOF. read returns packets, which next frees.
func (d *decoder) next(read func() (*astiav.Packet, error)) (*astiav.Frame, error) {
	f := astiav.AllocFrame()
	for {
		err := explained(func() error { return d.receive(f) })
		if errors.Is(err, astiav.ErrEagain) {
			packet, readErr := d.nextPacket(read)
			if readErr != nil && !errors.Is(readErr, io.EOF) {
				f.Free()
				return nil, readErr
			}
			if err = d.send(packet); err == nil {
				continue
			}
		} else if err == nil {
			if err = d.accept(f); err == nil && !d.repeats.has(f.Pts()) {
				return f, nil
			}
			f.Unref()
		}
		switch ended := errors.Is(err, astiav.ErrEof); {
		case err == nil || !d.started && !ended:
			continue
		case d.card != nil && (!ended || !d.card.proven):
			if err = d.fallBack(fmt.Errorf("the card cannot decode it: %w", err)); err == nil {
				continue
			}
		case ended:
			err = io.EOF
		}
		f.Free()
		return nil, err
	}
}

func (d *decoder) receive(f *astiav.Frame) error {
	err := d.codec.ReceiveFrame(f)
	if err == nil && d.card != nil {
		if err = d.card.received(f); err != nil {
			f.Unref()
		}
	}
	return err
}

func (d *decoder) nextPacket(read func() (*astiav.Packet, error)) (*astiav.Packet, error) {
	if len(d.unsent) == 0 {
		return read()
	}
	packet := d.unsent[0]
	d.unsent = d.unsent[1:]
	return packet, nil
}

// send takes over a packet. nil asks for the frames that the decoder holds back.
func (d *decoder) send(packet *astiav.Packet) error {
	key := packet != nil && packet.Flags().Has(astiav.PacketFlagKey)
	if key && !d.started && d.fed && d.track.codecName() == "hevc" {
		// Or it would try the pictures that lead the keyframe, which refer to what it has not decoded.
		capture(func() { flushCodec(d.codec) })
	}
	d.started, d.fed = d.started || packet == nil || key, true
	if packet != nil && d.card != nil {
		d.replay.keep(packet)
	} else if packet != nil {
		defer packet.Free()
	}
	switch {
	case packet != nil && packet.Size() == 0:
		return nil // FFmpeg would take it for the end
	case d.card != nil:
		return d.card.send(d.track, packet)
	}
	return explained(func() error { return d.codec.SendPacket(packet) })
}

func (d *decoder) accept(f *astiav.Frame) error {
	if d.started = true; isDamaged(d.codec, f) {
		return errors.New("a frame has errors")
	} else if m, ok := frameMatrix(f); ok && d.track.oriented && m != d.track.matrix {
		return errors.New("its rotation changes midway, which only --decoder ffmpeg follows")
	}
	if d.card == nil {
		return nil
	}
	err := d.card.check(d.track, f)
	if err == nil {
		d.replay.gave(f.Pts())
	}
	return err
}

// reset makes the decoder ready to start at another keyframe.
func (d *decoder) reset() {
	if d.codec != nil {
		capture(func() {
			flushCodec(d.codec)
			// The HEVC decoder keeps the frames that were ready but not yet taken.
			f := astiav.AllocFrame()
			defer f.Free()
			for d.receive(f) == nil {
				f.Unref()
			}
		})
	}
	freeAll(d.replay.take(), d.unsent)
	d.replay, d.unsent, d.repeats = newReplay(d.track), nil, repeats{}
}

func freeAll(lists ...[]*astiav.Packet) {
	for _, packets := range lists {
		for _, packet := range packets {
			packet.Free()
		}
	}
}

func (d *decoder) closeCodec() {
	if d.card != nil {
		d.card.Close()
	} else if d.codec != nil {
		capture(d.codec.Free)
	}
	d.codec, d.card = nil, nil
}

func (d *decoder) close() {
	if t := d.track; d.card != nil && d.card.proven && d.settings.Sessions != nil {
		d.reset()
		if d.settings.Last {
			source.Retire(d.settings.Sessions, d.card)
		} else {
			source.Park(d.settings.Sessions, sessionKind(t, d.settings.CUDA), d.card, sessionFrames*int64(t.stored.Bytes()))
		}
		d.codec, d.card = nil, nil
	}
	d.closeCodec()
	freeAll(d.replay.take(), d.unsent)
}
