//go:build !linux

package hip

import "errors"

func loadErrorString(string) (func(int32) string, error) {
	return nil, errors.New("GPUs are supported on Linux only")
}
