package pipeline

import (
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// slot is the memory and the queue of one batch.
type slot struct {
	*program
	capacity int
	items    []*item
	readers  atomic.Int32 // residuals that have yet to read the results

	queue                 gpu.Queue
	hostJobs, hostResults []byte
	jobsAt, resultAt      gpu.Ptr // the zeroed memory follows the results
	zeroedAt, scratchAt   gpu.Ptr
	args                  []byte
	lists                 []jobList // for each pass
}

func (s *slot) allocate() error {
	var arena kernels.Arena
	jobsSize := (1 + len(s.passes)) * s.capacity * kernels.SizeOf[kernels.Job]() // a pass may have a list of its own
	arena.Reserve(jobsSize)
	result := arena.Reserve(s.capacity * int(s.result))
	zeroed := arena.Reserve(s.capacity * int(s.zeroed))
	host, err := s.device.AllocPinned(int(zeroed))
	if err != nil {
		return err
	}
	scratch := arena.Reserve(s.capacity * int(s.scratch))
	if s.jobsAt, err = s.device.Alloc(int(arena)); err != nil {
		return err
	}
	s.hostJobs, s.hostResults = host[:jobsSize], host[result:]
	s.resultAt, s.zeroedAt, s.scratchAt = s.jobsAt+gpu.Ptr(result), s.jobsAt+gpu.Ptr(zeroed), s.jobsAt+gpu.Ptr(scratch)
	s.queue, err = s.device.NewQueue()
	return err
}

// start queues all work for the items, of which the sampled ones come first.
func (s *slot) start() error {
	if s.queue == nil {
		if err := s.allocate(); err != nil {
			return err
		}
	}
	jobs, sampled := frame.As[kernels.Job](s.hostJobs)[:len(s.items)], 0
	for i, it := range s.items {
		jobs[i] = kernels.Job{
			Ref: it.ref.devicePlanes(), Dis: it.dis.devicePlanes(),
			Result:  s.resultAt + gpu.Ptr(i*int(s.result)),
			Zeroed:  s.zeroedAt + gpu.Ptr(i*int(s.zeroed)),
			Scratch: s.scratchAt + gpu.Ptr(i*int(s.scratch)),
		}
		for back, past := range it.past {
			jobs[i].Past[back], jobs[i].PastDis[back] = past.ref.devicePlanes()[0], past.dis.devicePlanes()[0]
		}
		sampled += int(kernels.Flag(it.sampled))
	}
	s.lists = s.lists[:0]
	shared := s.items[0].ref != nil && s.items[0].ref.shared != nil
	for i := range s.passes {
		list := jobList{count: sampled}
		if p := &s.passes[i]; shared && p.Dis == 0 && p.GPU != nil {
			jobs, list = s.claimJobs(jobs, i)
		} else if p.EveryFrame {
			list.count = len(s.items)
		}
		s.lists = append(s.lists, list)
	}
	s.queue.Upload(s.jobsAt, frame.BytesOf(jobs))
	s.queue.Clear(s.resultAt, int(s.scratchAt-s.resultAt))
	for i := range s.passes {
		p, frames := &s.passes[i], s.lists[i].count
		header := [1]kernels.Header{p.header}
		header[0].Jobs = s.jobsAt + gpu.Ptr(s.lists[i].first*kernels.SizeOf[kernels.Job]())
		for j := 0; j < len(p.launches) && frames > 0; j++ {
			launch := &p.launches[j]
			s.args = append(append(s.args[:0], frame.BytesOf(header[:])...), launch.Params...)
			s.queue.Launch(p.kernels[j], [3]int{launch.X, launch.Y, frames}, s.args)
		}
	}
	s.queue.Download(s.hostResults[:len(s.items)*int(s.result)], s.resultAt)
	return nil
}

func (s *slot) wait() error {
	if s.queue == nil {
		return nil
	}
	return s.queue.Wait()
}

// results points out at the result of each pass for one job.
func (s *slot) results(job int, out [][]byte) {
	for i := range s.passes {
		out[i] = s.resultOf(job, i)
	}
}

func (s *slot) resultOf(job, place int) []byte {
	p := &s.passes[place]
	return s.hostResults[job*int(s.result)+int(p.header.Result):][:p.ResultSize]
}
