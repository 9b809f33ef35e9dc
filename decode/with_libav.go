//go:build libav

package decode

import (
	"context"

	"github.com/vmaf-pipe/vmaf-pipe/decode/input"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/libav"
	"github.com/vmaf-pipe/vmaf-pipe/decode/source"
)

// LibavVersion is the version of the FFmpeg libraries in this build, or "".
func LibavVersion() string { return libav.Version() }

func openLibav(ctx context.Context, spec Spec, pipe *input.File) (source.Source, error) {
	return libav.Open(ctx, spec.Request, pipe)
}
