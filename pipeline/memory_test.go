package pipeline_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// ledger counts what a device hands out, and what it has not got back.
type ledger struct {
	gpu.Device
	taken, held atomic.Int64
}

type ledgerQueue struct {
	gpu.Queue
	ledger *ledger
}

func (l *ledger) take() { l.taken.Add(1); l.held.Add(1) }

func (l *ledger) Alloc(size int) (gpu.Ptr, error)      { l.take(); return l.Device.Alloc(size) }
func (l *ledger) AllocPinned(size int) ([]byte, error) { l.take(); return l.Device.AllocPinned(size) }
func (l *ledger) Free(memory gpu.Ptr) error            { l.held.Add(-1); return l.Device.Free(memory) }
func (l *ledger) FreePinned(memory []byte) error       { l.held.Add(-1); return l.Device.FreePinned(memory) }
func (q ledgerQueue) Close() error                     { q.ledger.held.Add(-1); return q.Queue.Close() }

func (l *ledger) NewQueue() (gpu.Queue, error) {
	l.held.Add(1)
	q, err := l.Device.NewQueue()
	return ledgerQueue{q, l}, err
}

func TestConcurrentRunsGiveTheDeviceItsMemoryBack(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		driver := &ledger{Device: testkit.Open(t, backend).(*gpu.Cache).Device}
		runs := &ledger{Device: gpu.NewCache(driver)}
		var wg sync.WaitGroup
		for range 2 {
			wg.Go(func() {
				for range 20 {
					var v video
					if err := pipeline.Run(t.Context(), config(t, runs, func([]pipeline.Scored) error { return nil }), v.serial(3)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		if runs.held.Load() != 0 || driver.taken.Load() > runs.taken.Load()/5 {
			t.Errorf("the runs kept %d things, and %d of their %d allocations reached the driver", runs.held.Load(), driver.taken.Load(), runs.taken.Load())
		}
	})
}
