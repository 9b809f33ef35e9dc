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

// Pick decodes a started video, whose next frame is first, up to each of some frames, whose indices rise.
func Pick(ctx context.Context, video *decode.Video, first int, indices []int, show Show) error {
	for index := first; len(indices) > 0 && ctx.Err() == nil; index++ {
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
