//go:build libav

package libav

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
)

// exactOnCards lists the codecs whose standards fix every sample.
var exactOnCards = map[string]bool{"h264": true, "hevc": true, "vp8": true, "vp9": true, "av1": true}

// opening is held while a session on the card opens, which its first packet does. The driver opens
// one at a time anyway, but left to itself takes turns among them, and none can start until all can.
var opening sync.Mutex

// decoder turns packets into FFmpeg's frames, on the card or in software.
type decoder struct {
	track    *track
	settings source.Settings
	codec    *astiav.CodecContext
	queue    gpu.Queue // orders the card's frames; nil in software

	// Only its first frame shows whether the card can decode a video. Until
	// then the packets are kept, to be decoded again in software.
	proven       bool
	sent, unsent []*astiav.Packet
	// started is set by the first keyframe. What comes before it cannot be decoded, and is no damage.
	started bool
	fed     bool // any packet has been sent
}

func newDecoder(t *track, settings source.Settings) (*decoder, error) {
	d := &decoder{track: t, settings: settings}
	if settings.CUDA == nil {
		return d, d.openSoftware()
	}
	if reason := t.unfitForCards(); reason != nil {
		return d, d.fallBack(reason)
	}
	if err := d.openOnCard(); err != nil {
		return d, d.fallBack(err)
	}
	return d, nil
}

func (d *decoder) open(codec *astiav.Codec, threads int, prepare func() error) error {
	if codec == nil {
		return fmt.Errorf("this build has no decoder for %s; try --decoder ffmpeg", d.track.codecName())
	}
	d.codec = astiav.AllocCodecContext(codec)
	err := explained(func() error {
		if err := d.track.parameters.ToCodecContext(d.codec); err != nil {
			return err
		}
		prepareCodec(d.codec, d.track, threads)
		if err := prepare(); err != nil {
			return err
		}
		return d.codec.Open(codec, nil)
	})
	if err != nil {
		d.closeCodec()
	}
	return err
}

func (d *decoder) openSoftware() error {
	d.queue, d.proven = nil, true
	open := func() error {
		return d.open(astiav.FindDecoder(d.track.parameters.CodecID()), d.settings.Threads, func() error { return nil })
	}
	if d.settings.Spare {
		return withLowPriority(open)
	}
	return open()
}

func (d *decoder) openOnCard() (err error) {
	if d.queue, err = d.settings.CUDA.NewQueue(); err != nil {
		return err
	}
	// FFmpeg's own decoders, which bear the codec's name, are those that can drive a card.
	return d.open(astiav.FindDecoderByName(d.track.codecName()), 1, func() error {
		return useCUDA(d.codec, d.settings.CUDA.Context(), d.queue.(*cuda.Queue).Stream())
	})
}

func (d *decoder) fallBack(reason error) error {
	if d.settings.Software != nil {
		d.settings.Software(reason.Error())
	}
	d.closeCodec()
	d.sent, d.unsent = nil, append(d.sent, d.unsent...)
	return d.openSoftware()
}

// next returns the next frame, which the caller frees, or io.EOF. read returns packets, which next frees.
func (d *decoder) next(read func() (*astiav.Packet, error)) (*astiav.Frame, error) {
	f := astiav.AllocFrame()
	for {
		err := explained(func() error { return d.codec.ReceiveFrame(f) })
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
			if err = d.accept(f); err == nil {
				return f, nil
			}
			f.Unref()
		}
		switch {
		case !d.started && !errors.Is(err, astiav.ErrEof):
			continue
		case !d.proven:
			if err = d.fallBack(fmt.Errorf("the card cannot decode it: %w", err)); err == nil {
				continue
			}
		case errors.Is(err, astiav.ErrEof):
			err = io.EOF
		}
		f.Free()
		return nil, err
	}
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
	if packet != nil && d.proven {
		defer packet.Free()
	} else if packet != nil {
		d.sent = append(d.sent, packet)
	}
	if packet != nil && packet.Size() == 0 {
		return nil // FFmpeg would take it for the end
	}
	if !d.proven && len(d.sent) == 1 {
		opening.Lock()
		defer opening.Unlock()
	}
	return explained(func() error { return d.codec.SendPacket(packet) })
}

func (d *decoder) accept(f *astiav.Frame) error {
	if d.started = true; isDamaged(f) {
		return errors.New("a frame has errors")
	}
	if d.queue == nil {
		return nil
	}
	v, err := view(f)
	if err == nil && !d.proven && (v.Format.BitDepth != d.track.native.BitDepth || v.Format.Chroma != d.track.native.Chroma) {
		err = fmt.Errorf("it gives %v for %v", v.Format, d.track.native)
	}
	if err = errors.Join(err, d.queue.Wait()); err == nil && !d.proven {
		freeAll(d.sent)
		d.sent, d.proven = nil, true
	}
	return err
}

// reset makes the decoder ready to start at another keyframe.
func (d *decoder) reset() {
	capture(func() {
		flushCodec(d.codec)
		// The HEVC decoder keeps the frames that were ready but not yet taken.
		f := astiav.AllocFrame()
		defer f.Free()
		for d.codec.ReceiveFrame(f) == nil {
			f.Unref()
		}
	})
	freeAll(d.sent, d.unsent)
	d.sent, d.unsent = nil, nil
}

func freeAll(lists ...[]*astiav.Packet) {
	for _, packets := range lists {
		for _, packet := range packets {
			packet.Free()
		}
	}
}

func (d *decoder) closeCodec() {
	if d.codec != nil {
		capture(d.codec.Free)
		d.codec = nil
	}
}

func (d *decoder) close() {
	d.closeCodec()
	freeAll(d.sent, d.unsent)
}
