package ffmpeg

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// askVersion returns the program's path, and what it prints for -version.
func askVersion(ctx context.Context) (path, text string, err error) {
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
	return cmd.Path, string(output), nil
}

// IgnoresCrop reports whether the program is older than 7.1. It goes by libavformat, since a build from git has no version.
func IgnoresCrop(ctx context.Context) bool {
	_, text, _ := askVersion(ctx)
	_, text, _ = strings.Cut(text, "\nlibavformat")
	var major, minor int
	_, err := fmt.Sscanf(text, "%d.%d", &major, &minor)
	return err == nil && (major < 61 || major == 61 && minor < 7)
}

// Version asks the ffmpeg program for its version.
func Version(ctx context.Context) (path, version string, err error) {
	path, text, err := askVersion(ctx)
	if err != nil {
		return "", "", err
	}
	words := strings.Fields(text)
	if len(words) < 3 || words[1] != "version" {
		return "", "", fmt.Errorf("%s -version names no version", path)
	}
	return path, words[2], nil
}
