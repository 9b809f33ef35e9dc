package pipeline

import "github.com/vmaf-pipe/vmaf-pipe/extractors"

// predict puts the items in order, and completes each once the frames that it looks ahead to are there.
func (r *run) predict(measured <-chan *item, scored chan<- Scored, intake *Intake) {
	early := map[int]*item{}
	var recent [2*extractors.Reach + 1]*item
	arrived, completed := 0, 0
	rows := func(index int) []float64 {
		if index < 0 || index >= arrived {
			return nil
		}
		return recent[index%len(recent)].Row
	}
	completeUpTo := func(end int) {
		for ; completed < end && r.ctx.Err() == nil; completed++ {
			it := recent[completed%len(recent)]
			if r.Plan.Complete(completed, it.sampled, rows); it.sampled {
				r.held.review(it)
				scored <- it.Scored
			}
		}
	}
	for it := range measured {
		early[it.Index] = it
		for early[arrived] != nil {
			if old := recent[arrived%len(recent)]; old != nil {
				r.spent.Put(old)
			}
			recent[arrived%len(recent)] = early[arrived]
			delete(early, arrived)
			arrived++
			intake.window.Release(1)
			completeUpTo(arrived - r.Plan.Ahead)
		}
	}
	completeUpTo(arrived)
}
