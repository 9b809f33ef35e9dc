//go:build libav

package decode

import (
	"context"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/libav"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// LibavVersion is the version of the FFmpeg libraries in this build, or "".
func LibavVersion() string { return libav.Version() }

func openLibav(ctx context.Context, in source.Input) (source.Source, error) {
	return libav.Open(ctx, in)
}
