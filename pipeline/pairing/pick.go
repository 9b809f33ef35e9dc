package pairing

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Show is lent a frame that was picked.
type Show func(index int, f *frame.Frame) error

// Pick decodes a started video up to each of some frames, whose indices rise.
func Pick(ctx context.Context, video *decode.Video, indices []int, show Show) error {
	for index := 0; len(indices) > 0 && ctx.Err() == nil; index++ {
		f, err := video.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("it has no frame %d now", indices[0])
		} else if err == nil && index == indices[0] {
			err, indices = show(index, f), indices[1:]
		}
		if f.Release(); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// PickFromGroups is Pick for a video that is not started, of which it decodes only the groups that it must.
// It fails with decode.ErrSerial if that cannot be done.
func PickFromGroups(video *decode.Video, settings decode.Settings, indices []int, show Show) error {
	splitter, ok := video.Source.(decode.Splitter)
	if !ok || !splitter.CanSplit() {
		return decode.ErrSerial
	}
	decoder, err := splitter.NewDecoder(settings)
	if err != nil {
		return err
	}
	defer decoder.Close()
	t := timeline{splitter: splitter}
	defer func() { release(t.groups) }()
	// The first frame is decoded too, for the reason that checkStart gives.
	for i, index := range append([]int{0}, indices...) {
		if err := t.extend(index, index); err != nil {
			return err
		} else if t.end <= index {
			return decode.ErrSerial
		}
		err := decoder.Decode(t.groups[:1], index-t.start, 1, func(f *frame.Frame) error {
			defer f.Release()
			if i == 0 {
				return nil
			}
			return show(index, f)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
