//go:build libav

package decode

import (
	"context"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/libav"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// LibavVersion is the version of the FFmpeg libraries in this build, or "".
func LibavVersion() string { return libav.Version() }

// LimitArenas makes the C library share one heap among all threads, which saves the decoders
// hundreds of megabytes. It affects the whole process, so only a program's main should call it.
func LimitArenas() { libav.LimitArenas() }

func openLibav(ctx context.Context, in source.Input) (source.Source, error) {
	return libav.Open(ctx, in)
}
