package ffmpeg

import (
	"context"
	"os"
	"os/exec"
	"slices"

	ffmpeggo "github.com/u2takey/ffmpeg-go"
)

// Call is a run of ffmpeg with one input and one output. Both are FFmpeg's URLs, and the output's is not s3://.
type Call struct {
	InputArgs []string // and the global ones
	Input     string
	Args      []string
	Output    string
}

// Command prepares the run, which the end of ctx kills. It fails with ErrMissing.
func (c Call) Command(ctx context.Context) (*exec.Cmd, error) {
	// ffmpeg-go would sort options by name, and their order matters to FFmpeg.
	args := ffmpeggo.Input(c.Input).Output(c.Output).GetArgs()
	return newCommand(ctx, slices.Concat(c.InputArgs, slices.Insert(args, len(args)-1, c.Args...)))
}

func newCommand(ctx context.Context, args []string) (*exec.Cmd, error) {
	path, err := program()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, append([]string{"-hide_banner", "-nostdin", "-nostats"}, args...)...)
	cmd.Env = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	detach(cmd)
	return cmd, nil
}
