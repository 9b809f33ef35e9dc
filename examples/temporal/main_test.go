//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	temporallog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_COMMAND") != "" {
		main()
		return
	}
	m.Run()
}

// cluster is Temporal's development server, on loopback.
type cluster struct {
	*testsuite.DevServer
	t   *testing.T
	ctx context.Context
}

func startCluster(t *testing.T) cluster {
	program, err := exec.LookPath("temporal")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("needs the temporal program, which conda-forge's temporalio-cli has")
	}
	testkit.Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	server, err := testsuite.StartDevServer(ctx, testsuite.DevServerOptions{
		ExistingPath: program, LogLevel: "never",
		ClientOptions: &client.Options{Logger: temporallog.NewStructuredLogger(slog.New(slog.DiscardHandler))},
		ExtraArgs:     []string{"--dynamic-config-value", "frontend.enableServerVersionCheck=false"},
	})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	return cluster{server, t, ctx}
}

// start runs this command in a process of its own. wait returns what it printed.
func (c cluster) start(args ...string) (_ *os.Process, wait func() (string, error)) {
	var output strings.Builder
	cmd := exec.CommandContext(c.ctx, os.Args[0], append([]string{"-address", c.FrontendHostPort()}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "BE_THE_COMMAND=1"), &output, &output
	testkit.Must(c.t, cmd.Start())
	c.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd.Process, func() (string, error) {
		err := cmd.Wait()
		return output.String(), err
	}
}

// killMidShard kills a worker that has finished one shard and has the log of another open.
func (c cluster) killMidShard(worker *os.Process, output string) {
	exists := func(pattern string) bool {
		names, _ := filepath.Glob(filepath.Join(output+".*.parts", pattern))
		return len(names) > 0
	}
	for ; c.ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if !exists("part*.json") {
			continue
		}
		// Stopped, it cannot finish the shard between the look and the kill.
		testkit.Must(c.t, worker.Signal(syscall.SIGSTOP))
		_, err := syscall.Wait4(worker.Pid, nil, syscall.WUNTRACED, nil)
		if testkit.Must(c.t, err); exists(".*.part") {
			testkit.Must(c.t, worker.Kill())
			return
		}
		testkit.Must(c.t, worker.Signal(syscall.SIGCONT))
	}
	c.t.Fatal("the worker was never seen in a shard")
}

// attempts has the last attempt of each activity that ended.
func (c cluster) attempts(workflowID string) (started []*history.ActivityTaskStartedEventAttributes) {
	events := c.Client().GetWorkflowHistory(c.ctx, workflowID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		testkit.Must(c.t, err)
		if attempt := event.GetActivityTaskStartedEventAttributes(); attempt != nil {
			started = append(started, attempt)
		}
	}
	return started
}

type scores struct {
	Frames []map[string]any
	Pooled map[string]any `json:"pooled_metrics"`
}

func readScores(t *testing.T, path string) (s scores) {
	data, err := os.ReadFile(path)
	testkit.Must(t, errors.Join(err, json.Unmarshal(data, &s)))
	return s
}

func TestWorkflow(t *testing.T) {
	const model, frames = "path=../../testdata/small.json", 100
	format, folder := frame.Format{Width: 320, Height: 180, BitDepth: 8, Chroma: frame.YUV420}, t.TempDir()
	ref := testkit.Y4M(t, format, frames, false)
	dis := testkit.FFmpeg(t, ref, "-c:v libx264 -preset veryfast -crf 35 -g 12", "dis.mp4")
	single, merged := filepath.Join(t.TempDir(), "single.json"), filepath.Join(folder, "all.json")
	summary, err := vmafpipe.Score(t.Context(), vmafpipe.Options{
		Reference: vmafpipe.Input{Path: ref}, Distorted: vmafpipe.Input{Path: dis}, Models: []string{model},
		Logs: []vmafpipe.Log{{Path: single, Format: "json", Precision: vmafpipe.MaxPrecision}},
	})
	testkit.Must(t, err)
	score, _ := summary.Score()

	c := startCluster(t)
	doomed, _ := c.start("worker")
	_, wait := c.start("-shards", "5", "-silence", "3s", "-model", model, "score", ref, dis, merged)
	c.killMidShard(doomed, merged)
	_, other := c.start("-model", model, "score", ref, ref, merged)
	if text, err := other(); err == nil || !strings.Contains(text, "other inputs") {
		t.Errorf("another job for the same output gave %v\n%s", err, text)
	}
	c.start("worker")
	if text, err := wait(); err != nil || !strings.HasSuffix(text, fmt.Sprintf("%d frames\nVMAF score: %.6f\n", frames, score)) {
		t.Fatalf("%v\n%s", err, text)
	}
	if got, want := readScores(t, merged), readScores(t, single); len(got.Frames) != frames || len(got.Pooled) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("the merged log differs from the single run's:\n%v\n%v", got.Pooled, want.Pooled)
	}
	var silent, kept int
	for _, attempt := range c.attempts(merged) {
		if attempt.GetLastFailure().GetTimeoutFailureInfo().GetTimeoutType() == enums.TIMEOUT_TYPE_HEARTBEAT {
			silent++
		} else if strings.HasPrefix(attempt.Identity, fmt.Sprint(doomed.Pid, "@")) {
			kept++
		}
	}
	if silent == 0 || kept == 0 {
		t.Errorf("%d shards were tried again for want of a heartbeat, and %d of the killed worker's were kept", silent, kept)
	}
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != 1 {
		t.Errorf("the parts are left: %v, %v", entries, err)
	}

	// A bad input is not tried again.
	failed := filepath.Join(folder, "failed.json")
	_, wait = c.start("-shards", "1", "-model", model, "score", ref, "missing.mp4", failed)
	if text, err := wait(); err == nil || !strings.Contains(text, "missing.mp4: no such file") {
		t.Errorf("%v\n%s", err, text)
	}
	if attempts := c.attempts(failed); len(attempts) != 1 || attempts[0].Attempt != 1 {
		t.Errorf("the attempts were %v", attempts)
	}
}
