package pipeline

import (
	"context"
	"sync"
)

// JointFeed hands several runs their pairs. An intake is nil if its run failed to start.
// The context ends when all runs have stopped, and an error fails them all.
type JointFeed func(ctx context.Context, intakes []*Intake) error

// RunTogether is Run for runs that one feed serves. One may fail while the others go on.
func RunTogether(ctx context.Context, configs []Config, feed JointFeed) []error {
	var runs, starting, running sync.WaitGroup
	var feedErr error
	errs, intakes, fed := make([]error, len(configs)), make([]*Intake, len(configs)), make(chan struct{})
	for i, c := range configs {
		starting.Add(1)
		started := sync.OnceFunc(starting.Done)
		runs.Go(func() {
			defer started()
			errs[i] = Run(ctx, c, func(ctx context.Context, intake *Intake) error {
				intakes[i] = intake
				running.Go(func() { <-ctx.Done() })
				started()
				<-fed
				return feedErr
			})
		})
	}
	starting.Wait()
	feedCtx, cancel := context.WithCancelCause(ctx)
	runs.Go(func() {
		running.Wait()
		cancel(nil)
	})
	feedErr = feed(feedCtx, intakes)
	close(fed)
	runs.Wait()
	return errs
}
