//go:build !libav

package decode

import (
	"context"
	"errors"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// LibavVersion is the version of the FFmpeg libraries in this build, or "".
func LibavVersion() string { return "" }

func openLibav(context.Context, source.Input) (source.Source, error) {
	return nil, errors.ErrUnsupported
}
