//go:build libav

package libav

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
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
	file, owned *input.File // file is nil if FFmpeg reads by name; owned is set once closing it is ours to do
	fileIO      *astiav.IOContext
	stream      *astiav.Stream
	peeked      []*astiav.Packet
	order       *order // nil unless packets are stamped
	meter       meter
	// probed is damage that was found while the start was probed, and is not told again.
	probed string
	err    error // that ended reading

	seekable bool
	// onlyRestarts reports whether packets that are marked corrupt are merely at the joins of an MPEG-TS.
	onlyRestarts func() bool
}

func openDemuxer(ctx context.Context, in source.Input) (_ *demuxer, err error) {
	d := &demuxer{ctx: ctx, file: in.File, format: astiav.AllocFormatContext(), interrupter: astiav.NewIOInterrupter()}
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
	url, protocols := input.Locate(in.Name, in.File != nil)
	if protocols != "" {
		_ = options.Set("protocol_whitelist", protocols, 0)
	}
	for name, value := range in.Options() {
		_ = options.Set(name, value, 0)
	}
	if in.File == nil {
		d.seekable, d.onlyRestarts = !input.IsURL(in.Name), sync.OnceValue(func() bool { return input.OnlyRestartsIn(ctx, in.Name) })
	} else if err := d.readThrough(in.File); err != nil {
		return nil, err
	}
	if err = explained(func() error { return d.format.OpenInput(url, nil, options) }); err == nil {
		if complaint := captureDemuxer(func() { err = d.format.FindStreamInfo(nil) }); source.TellsOfDamage(complaint) {
			d.probed = complaint
		}
	}
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as a video: %w", err)
	}
	if d.stream, err = chooseStream(d.format.Streams(), in.Request); err != nil {
		return nil, err
	}
	for _, s := range d.format.Streams() {
		if s.Index() != d.stream.Index() {
			s.SetDiscard(astiav.DiscardAll)
		}
	}
	return d, nil
}

// readThrough makes FFmpeg read a file that Go has opened.
func (d *demuxer) readThrough(file *input.File) (err error) {
	var seek astiav.IOContextSeekFunc
	if d.seekable, d.onlyRestarts = file.Seekable(), file.OnlyRestarts; d.seekable {
		const askSize, force = 0x10000, 0x20000 // AVSEEK_SIZE and AVSEEK_FORCE
		seek = func(offset int64, whence int) (int64, error) {
			if whence&askSize != 0 {
				return file.Size, nil
			}
			return file.Seek(offset, whence&^force)
		}
	}
	read := func(data []byte) (int, error) { return io.ReadAtLeast(file, data, 1) }
	if d.fileIO, err = astiav.AllocIOContext(1<<16, false, read, seek, nil); err == nil {
		d.format.SetPb(d.fileIO)
	}
	return err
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

// peeker returns a function that reads on like next, but leaves the packets for next to return again.
func (d *demuxer) peeker() func() (*astiav.Packet, error) {
	i := 0
	return func() (*astiav.Packet, error) {
		if i == len(d.peeked) {
			packet, err := d.read()
			if err != nil {
				return nil, err
			}
			d.peeked = append(d.peeked, packet)
		}
		i++
		return d.peeked[i-1].Clone(), nil
	}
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

// seek goes to the keyframe at or before a time, and forgets what has been read.
func (d *demuxer) seek(time int64) error {
	freeAll(d.peeked)
	if d.peeked, d.meter = nil, (meter{}); errors.Is(d.err, io.EOF) {
		d.err = nil
	}
	return explained(func() error {
		return d.format.SeekFrame(d.stream.Index(), time, astiav.NewSeekFlags(astiav.SeekFlagBackward))
	})
}

func (d *demuxer) read() (*astiav.Packet, error) {
	if d.err != nil {
		return nil, d.err
	}
	packet := astiav.AllocPacket()
	for {
		var err error
		// Some demuxers only log that a file is cut short or has holes.
		complaint := capture(func() { err = d.format.ReadFrame(packet) })
		switch {
		case d.ctx.Err() != nil:
			err = context.Cause(d.ctx)
		case (err != nil || complaint != "") && d.file.Failure() != nil:
			err = d.file.Failure()
		case complaint != "":
			err = fmt.Errorf("FFmpeg says %q", complaint)
		case errors.Is(err, astiav.ErrEof) && d.probed != "":
			err = fmt.Errorf("FFmpeg says %q", d.probed)
		case errors.Is(err, astiav.ErrEof):
			err = io.EOF
		case err != nil:
			err = sorted(err)
		case packet.StreamIndex() != d.stream.Index():
			packet.Unref()
			continue
		case packet.Flags().Has(astiav.PacketFlagCorrupt) && !d.onlyRestarts():
			err = errors.New("a packet is incomplete")
		default:
			if d.order != nil {
				d.order.stamp(packet)
			}
			d.meter.add(packet)
			return packet, nil
		}
		packet.Free()
		d.err = err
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
	if d.fileIO != nil {
		d.fileIO.Free()
	}
	if d.owned != nil {
		return d.owned.Close()
	}
	return nil
}
