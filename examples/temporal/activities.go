package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

// ScoreShard scores one part, and returns the path of its log.
func ScoreShard(ctx context.Context, job Job, index int, folder string) (string, error) {
	count, stop := heartbeat(ctx)
	defer stop()
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	// A worker that was given up for dead may yet write its log, so each attempt has its own.
	part := filepath.Join(folder, fmt.Sprintf("part%d-attempt%d.json", index, activity.GetInfo(ctx).Attempt))
	_, err := vmafpipe.Score(ctx, vmafpipe.Options{
		Reference: vmafpipe.Input{Path: job.Reference},
		Distorted: vmafpipe.Input{Path: job.Distorted},
		Models:    job.Models,
		Shard:     vmafpipe.Shard{Index: index, Count: job.Shards},
		Logs:      []vmafpipe.Log{{Path: part, Format: "json"}},
		OnFrames:  count,
	})
	return part, forTemporal(err)
}

// MergeShards writes the log that a single run would have.
func MergeShards(ctx context.Context, job Job, parts []string) (Result, error) {
	count, stop := heartbeat(ctx)
	defer stop()
	summary, err := vmafpipe.Merge(ctx, vmafpipe.MergeOptions{
		Parts:    parts,
		Logs:     []vmafpipe.Log{{Path: job.Output, Format: "json", Precision: vmafpipe.MaxPrecision}},
		OnFrames: count,
	})
	if err != nil {
		return Result{}, forTemporal(err)
	}
	score, _ := summary.Score()
	return Result{summary.Frames, score}, nil
}

// RemoveShards removes the logs of all attempts.
func RemoveShards(_ context.Context, folder string) error { return os.RemoveAll(folder) }

// heartbeat reports the frames that count has seen. It goes by the clock,
// since a late shard of some inputs reads for long before its first frame.
func heartbeat(ctx context.Context) (count func([]vmafpipe.Frame) error, stop func()) {
	var frames atomic.Int64
	var beating sync.WaitGroup
	done := make(chan struct{})
	beating.Go(func() {
		for {
			activity.RecordHeartbeat(ctx, frames.Load()) // which the SDK thins out
			select {
			case <-done:
				return
			case <-time.After(200 * time.Millisecond):
			}
		}
	})
	count = func(batch []vmafpipe.Frame) error {
		frames.Add(int64(len(batch)))
		return nil
	}
	return count, func() {
		close(done)
		beating.Wait()
	}
}

// forTemporal marks the errors that every attempt would meet.
func forTemporal(err error) error {
	if errors.Is(err, vmafpipe.ErrUsage) || errors.Is(err, vmafpipe.ErrInput) {
		return temporal.NewNonRetryableApplicationError(err.Error(), "BadJob", nil)
	}
	return err
}
