package osfile

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWindowsReplacesAFileOnceItIsClosed(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "new"), filepath.Join(t.TempDir(), "old")
	if err := os.WriteFile(from, []byte("new"), 0o666); err != nil {
		t.Fatal(err)
	}
	held, err := os.Create(to)
	if err != nil {
		t.Fatal(err)
	}
	if Rename(from, to) == nil {
		t.Fatal("a file that stays open was replaced")
	}
	time.AfterFunc(200*time.Millisecond, func() { _ = held.Close() })
	if err := Rename(from, to); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(to); string(got) != "new" {
		t.Errorf("the file holds %q: %v", got, err)
	}
}
