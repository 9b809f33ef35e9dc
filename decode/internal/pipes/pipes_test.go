package pipes

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestASpoolIsAQueueWithOrWithoutItsFile(t *testing.T) {
	data := noise(3 * memoryBlocks * blockSize / 2)
	for _, folder := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		t.Setenv("TMPDIR", folder)
		r, s, buffer := rand.New(rand.NewPCG(1, 2)), &spool{}, make([]byte, 2*blockSize)
		for written, read := 0, 0; read < len(data); {
			if n := min(r.IntN(len(buffer)), len(data)-written); n > 0 && s.size < (memoryBlocks+4)*blockSize {
				s.write(data[written:][:n])
				written += n
				continue
			}
			n, err := s.read(buffer[:1+r.IntN(len(buffer))])
			if err != nil || !bytes.Equal(buffer[:n], data[read:][:n]) {
				t.Fatalf("at %d: %v", read, err)
			}
			read += n
		}
		left, missing := os.ReadDir(folder)
		if (s.diskErr != nil) != (missing != nil) || missing == nil && (s.fileSize == 0 || s.fileSize > 10*blockSize) {
			t.Errorf("the file has %d bytes: %v", s.fileSize, s.diskErr)
		}
		if s.close(); len(left) > 0 && os.PathSeparator == '/' {
			t.Errorf("a crash would leave %v", left)
		}
	}
}

// two starts a set of two pipes, and returns their ends and a context that ends with the set's failure.
func two(t *testing.T, limit int64, copyOfSecond io.Writer) (ctx context.Context, s *Set, writers [2]*io.PipeWriter, readers [2]io.Reader) {
	ctx, fail := context.WithCancelCause(t.Context())
	specs := []Spec{{Name: "first"}, {Name: "second", Copy: copyOfSecond}}
	for i := range specs {
		specs[i].Reader, writers[i] = io.Pipe()
		t.Cleanup(func() { _ = writers[i].Close() })
	}
	s, started := Start(t.Context(), specs, limit, fail)
	return ctx, s, writers, [2]io.Reader{started[0].Open(ctx), started[1].Open(ctx)}
}

func TestOneWriterMayRunAheadUpToTheLimit(t *testing.T) {
	const limit = 20 << 20
	data := noise(limit + 2*blockSize)
	for _, ahead := range []int{limit, len(data)} {
		synctest.Test(t, func(t *testing.T) {
			var copied bytes.Buffer
			_, s, writers, readers := two(t, limit, &copied)
			go func() {
				_, _ = writers[0].Write(data[:ahead])
				_, _ = writers[1].Write([]byte("late"))
				_, _ = writers[0].Close(), writers[1].Close()
			}()
			_, err := io.ReadAll(readers[1])
			got, _ := io.ReadAll(readers[0])
			if ahead == limit && (err != nil || !bytes.Equal(got, data[:ahead])) ||
				ahead > limit && (!errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "first is 20.0 MiB ahead of second")) {
				t.Errorf("%d ahead gives %d bytes and %v", ahead, len(got), err)
			}
			if err := s.Close(); err != nil || copied.String() != "late" {
				t.Errorf("the copy is %q, %v", &copied, err)
			}
		})
	}
}

// slowWriter stands for the next program of a pipeline.
type slowWriter struct{}

func (slowWriter) Write(data []byte) (int, error) {
	time.Sleep(time.Minute)
	return len(data), nil
}

func TestWhatIsOnlySlowIsNoDeadlock(t *testing.T) {
	for name, c := range map[string]struct {
		pause, work time.Duration // of the second writer, and of the run
		copy        io.Writer
		most        int64
	}{
		"run":    {work: time.Minute, most: 4 << 20},
		"copy":   {copy: slowWriter{}, most: 4 << 20},
		"writer": {pause: patience / 2, most: 8 << 20},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, s, writers, readers := two(t, 8<<20, c.copy)
			go func() { _, _ = io.Copy(writers[0], rand.NewChaCha8([32]byte{})) }()
			go func() {
				for range 5 {
					time.Sleep(c.pause)
					_, _ = writers[1].Write([]byte{1})
				}
				_ = writers[1].Close()
			}()
			for range 5 {
				_, _ = readers[1].Read(make([]byte, 1))
				_, _ = readers[0].Read(make([]byte, 1000))
				time.Sleep(c.work)
			}
			if synctest.Wait(); ctx.Err() != nil || s.pipes[0].spool.size > c.most {
				t.Errorf("a slow %s spools %d bytes: %v", name, s.pipes[0].spool.size, context.Cause(ctx))
			}
			_ = writers[0].Close()
			if err := s.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
