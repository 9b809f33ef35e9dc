//go:build libav

package libav

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// demuxer reads the packets of one video stream.
type demuxer struct {
	ctx         context.Context
	format      *astiav.FormatContext
	interrupter *astiav.IOInterrupter
	unwatch     func()
	pipe        *input.File
	pipeIO      *astiav.IOContext
	stream      *astiav.Stream
	peeked      []*astiav.Packet
	meter       meter
	// probed is damage that was found while the start was probed, and is not told again.
	probed string
}

func openDemuxer(ctx context.Context, request source.Request, pipe *input.File) (_ *demuxer, err error) {
	d := &demuxer{ctx: ctx, format: astiav.AllocFormatContext(), interrupter: astiav.NewIOInterrupter()}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		d.interrupter.Interrupt()
		close(interrupted)
	})
	d.unwatch = func() {
		if !stop() {
			<-interrupted
		}
	}
	d.format.SetIOInterrupter(d.interrupter)
	defer func() {
		if err != nil {
			_ = d.close()
		}
	}()

	options := astiav.NewDictionary()
	defer options.Free()
	url, protocols := input.Locate(request.Name, pipe != nil)
	if protocols != "" {
		_ = options.Set("protocol_whitelist", protocols, 0)
	}
	if pipe != nil {
		if d.pipeIO, err = astiav.AllocIOContext(1<<16, false, pipe.Read, nil, nil); err != nil {
			return nil, err
		}
		d.format.SetPb(d.pipeIO)
	}
	if err = explained(func() error { return d.format.OpenInput(url, nil, options) }); err == nil {
		if complaint := captureDemuxer(func() { err = d.format.FindStreamInfo(nil) }); source.TellsOfDamage(complaint) {
			d.probed = complaint
		}
	}
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as a video: %w", err)
	}
	if d.stream, err = chooseStream(d.format.Streams(), request); err != nil {
		return nil, err
	}
	for _, s := range d.format.Streams() {
		if s.Index() != d.stream.Index() {
			s.SetDiscard(astiav.DiscardAll)
		}
	}
	d.pipe = pipe
	return d, nil
}

func chooseStream(streams []*astiav.Stream, request source.Request) (*astiav.Stream, error) {
	streams = slices.DeleteFunc(streams, func(s *astiav.Stream) bool { return s.CodecParameters().MediaType() != astiav.MediaTypeVideo })
	var described []source.Stream
	for _, s := range streams {
		described = append(described, source.Stream{
			Codec: s.CodecParameters().CodecID().Name(), Attached: s.DispositionFlags().Has(astiav.DispositionFlagAttachedPic),
		})
	}
	i, err := request.ChooseStream(described)
	if err != nil {
		return nil, err
	}
	return streams[i], nil
}

// peek reads on like next, but next will return the packet again.
func (d *demuxer) peek() (*astiav.Packet, error) {
	packet, err := d.read()
	if err == nil {
		d.peeked = append(d.peeked, packet.Clone())
	}
	return packet, err
}

// next returns the stream's next packet, which the caller frees, or io.EOF.
func (d *demuxer) next() (*astiav.Packet, error) {
	if len(d.peeked) == 0 {
		return d.read()
	}
	packet := d.peeked[0]
	d.peeked = d.peeked[1:]
	return packet, nil
}

func (d *demuxer) read() (*astiav.Packet, error) {
	packet := astiav.AllocPacket()
	for {
		var err error
		// Some demuxers only log that a file is cut short or has holes.
		complaint := capture(func() { err = d.format.ReadFrame(packet) })
		switch {
		case d.ctx.Err() != nil:
			err = context.Cause(d.ctx)
		case complaint != "":
			err = fmt.Errorf("FFmpeg says %q", complaint)
		case errors.Is(err, astiav.ErrEof) && d.probed != "":
			err = fmt.Errorf("FFmpeg says %q", d.probed)
		case errors.Is(err, astiav.ErrEof):
			err = io.EOF
		case err != nil:
		case packet.StreamIndex() != d.stream.Index():
			packet.Unref()
			continue
		case packet.Flags().Has(astiav.PacketFlagCorrupt):
			err = errors.New("a packet is incomplete")
		default:
			d.meter.add(packet)
			return packet, nil
		}
		packet.Free()
		return nil, err
	}
}

func toDuration(ticks int64, timeBase astiav.Rational) time.Duration {
	return time.Duration(astiav.RescaleQ(ticks, timeBase, astiav.NewRational(1, int(time.Second))))
}

func (d *demuxer) close() error {
	d.unwatch()
	freeAll(d.peeked)
	d.format.CloseInput()
	d.interrupter.Free()
	if d.pipeIO != nil {
		d.pipeIO.Free()
	}
	if d.pipe != nil {
		return d.pipe.Close()
	}
	return nil
}
