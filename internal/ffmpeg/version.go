package ffmpeg

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Version asks the ffmpeg program for its version.
func Version(ctx context.Context) (path, version string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd, err := newCommand(ctx, []string{"-version"})
	if err != nil {
		return "", "", err
	}
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return "", "", fmt.Errorf("%s -version failed: %w", cmd.Path, err)
	}
	words := strings.Fields(string(output))
	if len(words) < 3 || words[1] != "version" {
		return "", "", fmt.Errorf("%s -version names no version", cmd.Path)
	}
	return cmd.Path, words[2], nil
}
