// Command temporal scores one video on many machines, as a Temporal workflow.
// The videos and the output must have the same paths on all of them.
//
//	temporal server start-dev
//	go run . worker
//	go run . -shards 16 score ref.mp4 dis.mp4 all.json
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"go.temporal.io/sdk/client"
	temporallog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
)

const taskQueue = "vmaf-pipe"

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var job Job
	address := flag.String("address", client.DefaultHostPort, "the Temporal server")
	flag.IntVar(&job.Shards, "shards", 8, "the number of parts")
	flag.DurationVar(&job.Silence, "silence", time.Minute, "how long a worker may be silent before its shard goes to another")
	flag.Func("model", "a model, as for vmaf-pipe; repeatable", func(model string) error {
		job.Models = append(job.Models, model)
		return nil
	})
	flag.Parse()
	working := flag.Arg(0) == "worker" && flag.NArg() == 1
	if !working && (flag.Arg(0) != "score" || flag.NArg() != 4) {
		return errors.New("usage: temporal [FLAGS] worker, or temporal [FLAGS] score REFERENCE DISTORTED OUTPUT.json")
	}
	c, err := client.Dial(client.Options{HostPort: *address, Logger: temporallog.NewStructuredLogger(slog.Default())})
	if err != nil {
		return err
	}
	defer c.Close()
	if working {
		return work(c)
	}
	for i, path := range []*string{&job.Reference, &job.Distorted, &job.Output} {
		if *path, err = filepath.Abs(flag.Arg(i + 1)); err != nil {
			return err
		}
	}
	return submit(context.Background(), c, job)
}

func work(c client.Client) error {
	// One shard fills a machine.
	w := worker.New(c, taskQueue, worker.Options{MaxConcurrentActivityExecutionSize: 1})
	w.RegisterWorkflow(Score)
	w.RegisterActivity(ScoreShard)
	w.RegisterActivity(MergeShards)
	w.RegisterActivity(RemoveShards)
	return w.Run(worker.InterruptCh())
}

// submit runs a job and waits for it. It is named for its output, so that no two jobs write one file.
// Submitting the same job again joins the one that runs, and another job for that output is refused.
func submit(ctx context.Context, c client.Client, job Job) error {
	options := client.StartWorkflowOptions{ID: job.Output, TaskQueue: taskQueue, Memo: map[string]any{"job": job}}
	running, err := c.ExecuteWorkflow(ctx, options, Score, job)
	if err != nil {
		return err
	}
	described, err := c.DescribeWorkflow(ctx, running.GetID(), running.GetRunID())
	if err != nil {
		return err
	}
	var other Job
	if err := described.GetMemoValue("job", &other); err != nil {
		return err
	} else if other.Reference != job.Reference || other.Distorted != job.Distorted || !slices.Equal(other.Models, job.Models) {
		return fmt.Errorf("a job with other inputs or models is writing %s", job.Output)
	}
	var result Result
	if err := running.Get(ctx, &result); err != nil {
		return err
	}
	_, err = fmt.Printf("%d frames\nVMAF score: %.6f\n", result.Frames, result.Score)
	return err
}
