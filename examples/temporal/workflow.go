package main

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Job is a pair of videos to score in shards.
type Job struct {
	Reference, Distorted string
	Models               []string
	Shards               int
	// Output is the path of the merged JSON log.
	Output string
	// Silence is how long a worker may miss its heartbeats.
	Silence time.Duration
}

// Result is small, since Temporal keeps it. The frames' scores are in Job.Output.
type Result struct {
	Frames int
	Score  float64
}

// Score is the workflow: every shard at once, then the merge.
func Score(ctx workflow.Context, job Job) (result Result, err error) {
	if job.Shards < 1 || job.Shards > 1000 { // Temporal bounds a workflow's pending activities
		return result, errors.New("the shards must number from 1 to 1000")
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 6 * time.Hour,
		HeartbeatTimeout:    job.Silence,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 5},
	})
	folder := job.Output + "." + workflow.GetInfo(ctx).WorkflowExecution.RunID + ".parts"
	var shards []workflow.Future
	for index := 1; index <= job.Shards; index++ {
		shards = append(shards, workflow.ExecuteActivity(ctx, ScoreShard, job, index, folder))
	}
	parts := make([]string, job.Shards)
	for i, shard := range shards {
		if err := shard.Get(ctx, &parts[i]); err != nil {
			return result, err // the other shards learn of it with their next heartbeat
		}
	}
	if err := workflow.ExecuteActivity(ctx, MergeShards, job, parts).Get(ctx, &result); err != nil {
		return result, err
	}
	// A step of its own, since a merge that is tried again needs the parts.
	return result, workflow.ExecuteActivity(ctx, RemoveShards, folder).Get(ctx, nil)
}
