package pairing

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// budget is the host memory that lanes share with the compressed data of their stretches.
type budget struct {
	free    *semaphore.Weighted
	room    int64  // what the lanes that have been started leave
	started int64  // their number
	lanes   []Lane // the others
}

func newBudget(lanes []Lane, bytes int64) *budget {
	return &budget{free: semaphore.NewWeighted(bytes), room: bytes, lanes: lanes}
}

// admit waits until an assignment fits, or would be alone, and sets its bytes to what it must release.
// It returns another lane to start, for as long as that leaves room for a stretch of this size in each.
func (b *budget) admit(ctx context.Context, a *assignment) (lane *Lane, err error) {
	const unassigned = 2 // stretches: one waits for a lane, and the next is being read
	var kept int64
	if len(b.lanes) > 0 && (b.started == 0 || b.lanes[0].Bytes+(b.started+1+unassigned)*a.bytes <= b.room) {
		lane, kept = &b.lanes[0], min(b.lanes[0].Bytes, b.room)
		b.lanes, b.room, b.started = b.lanes[1:], b.room-kept, b.started+1
	} else {
		b.lanes = nil
	}
	a.bytes = min(a.bytes, b.room)
	return lane, b.free.Acquire(ctx, kept+a.bytes)
}
