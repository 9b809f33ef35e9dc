//go:build libav && !linux

package libav

func withLowPriority(start func() error) error { return start() }
