package backend

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/crosscheck"
)

// trusted holds the identities that have passed in this process, for machines with no cache folder.
var trusted sync.Map

// checked returns a back end once its device has given the known answers, since
// some drivers miscompile without an error. It closes a device that fails.
// identity must change with the card, the driver and the kernels.
func checked(name string, device gpu.Device, identity string) (*Backend, error) {
	b := newBackend(name, device)
	folder, noCache := os.UserCacheDir()
	stamp := filepath.Join(folder, "vmaf", "checked", fmt.Sprintf("%s-%.16x", name, sha256.Sum256([]byte(identity))))
	if _, ok := trusted.Load(identity); ok {
		return b, nil
	}
	if _, err := os.Stat(stamp); noCache == nil && err == nil {
		return b, nil
	}
	if err := crosscheck.KnownAnswers(device); err != nil {
		return nil, errors.Join(fmt.Errorf("%s fails the known-answer check: %w", b.DeviceName, err), device.Close())
	}
	trusted.Store(identity, true)
	if noCache == nil && os.MkdirAll(filepath.Dir(stamp), 0o700) == nil {
		_ = os.WriteFile(stamp, nil, 0o600) // without it, the next process checks again
	}
	return b, nil
}
