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
	jobsSize := len(s.passes) * s.capacity * kernels.SizeOf[kernels.Job]() // a pass may have a list of its own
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
	jobs, sampled := frame.As[kernels.Job](s.hostJobs)[:0], 0
	for _, it := range s.items {
		sampled += int(kernels.Flag(it.sampled))
	}
	s.lists = s.lists[:0]
	var firsts [kernels.MaxVersions][kernels.MaxVersions]int // where each reading's jobs start, counted from 1
	for i := range s.passes {
		p, list := &s.passes[i], jobList{}
		switch first := &firsts[p.reading[0]][p.reading[1]]; {
		case p.GPU == nil:
		case s.items[0].shares(&p.Pass, p.reading):
			jobs, list = s.claimJobs(jobs, i)
		default:
			if *first == 0 {
				*first = 1 + len(jobs)
				for job := range s.items {
					jobs = append(jobs, s.job(job, p.reading))
				}
			}
			if list = (jobList{*first - 1, sampled}); p.EveryFrame {
				list.count = len(s.items)
			}
		}
		s.lists = append(s.lists, list)
	}
	if s.result == 0 { // every pass runs on the host
		return nil
	} else if len(jobs) > 0 {
		s.queue.Upload(s.jobsAt, frame.BytesOf(jobs))
	}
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

// job describes an item to the passes that read some versions of its pictures.
func (s *slot) job(i int, r reading) kernels.Job {
	ref, dis := s.items[i].read(r)
	job := kernels.Job{
		Ref: ref.devicePlanes(), Dis: dis.devicePlanes(),
		Result:  s.resultAt + gpu.Ptr(i*int(s.result)),
		Zeroed:  s.zeroedAt + gpu.Ptr(i*int(s.zeroed)),
		Scratch: s.scratchAt + gpu.Ptr(i*int(s.scratch)),
	}
	for back := range job.Past {
		ref, dis = s.items[i].past[back].read(r)
		job.Past[back], job.PastDis[back] = ref.devicePlanes()[0], dis.devicePlanes()[0]
	}
	return job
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
