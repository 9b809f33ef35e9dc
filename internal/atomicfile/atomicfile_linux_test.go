package atomicfile_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/atomicfile"
)

func TestAFIFOBlocksNoLongerThanItsContext(t *testing.T) {
	name := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Fatal(err)
	}
	soon := func() context.Context {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		t.Cleanup(cancel)
		return ctx
	}
	if _, err := atomicfile.CreateContext(soon(), name); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no reader: got %v", err)
	}
	reader, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	file, err := atomicfile.CreateContext(soon(), name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Discard()
	if _, err := file.Write(make([]byte, 8<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("with a reader that stalls: got %v", err)
	}
}
