package run

import (
	"cmp"
	"context"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/semaphore"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report/worst"
)

// machineMemory is that of the container, or else of the machine.
func machineMemory() int64 {
	limit, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return math.MaxInt64
	}
	return int64(min(limit, math.MaxInt64))
}

func (j *job) estimateMemory(p *plan.Plan) int64 {
	c := j.config(p, 1)
	c.Threads = min(c.Threads, cmp.Or(j.facts.pairs, c.Threads))
	bytes := pipeline.Estimate(c, [2]frame.Format{j.facts.infos[ref].Format, j.facts.infos[dis].Format})
	for side, holds := range c.Hold {
		if holds {
			bytes += int64(worst.MostKept(len(j.call.Rules.Limits()))) * int64(j.facts.infos[side].Format.Bytes())
		}
	}
	return bytes
}

// checkMemory refuses a run that the machine cannot hold.
func (j *job) checkMemory() error {
	if j.memory < 1<<30 || j.memory <= machineMemory() {
		return nil
	}
	return fault.Input("scoring %s as %v needs about %.1f GiB of memory, and the machine has %.1f; fewer --threads or a smaller --scale need less",
		fault.Name(j.facts.names[dis]), j.terms.format, float64(j.memory)/(1<<30), float64(machineMemory())/(1<<30))
}

// decoderMemory estimates what a job's decoders take of the host's memory.
func (j *job) decoderMemory() (bytes int64) {
	for _, info := range j.facts.infos {
		bytes += softwareMemory(info, decoderThreads(j.call.Threads))
	}
	if j.machine.Device == nil {
		return bytes
	}
	pixels := float64(cmp.Or(j.expectedPairs(), math.MaxInt32)) * float64(j.terms.format.Width*j.terms.format.Height)
	return max(bytes, min(bytes*int64(mostLanes(pixels)), hostMemory(1)+packetMemory))
}

// budget is the memory that the calls of a batch share.
type budget struct {
	bytes int64
	free  *semaphore.Weighted
}

func newBudget(bytes int64) *budget { return &budget{bytes, semaphore.NewWeighted(bytes)} }

// reserve waits until some jobs fit, or would be alone, or the context ends. A nil budget has no limit.
func (b *budget) reserve(ctx context.Context, jobs []*job) (release func()) {
	if b == nil {
		return func() {}
	}
	var needed int64
	for _, j := range jobs {
		needed = min(needed+j.memory+j.decoderMemory(), b.bytes)
	}
	if b.free.Acquire(ctx, needed) != nil {
		needed = 0
	}
	return func() { b.free.Release(needed) }
}
