package pipeline

import (
	"cmp"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Estimate returns about how many bytes of host memory a long run takes, with the decoded frames that
// it holds but without the decoders' own. It allocates none of that. sources are the formats of the
// reference's and the distorted input's frames. A run of fewer pairs than Config.Threads takes less.
func Estimate(c Config, sources [2]frame.Format) int64 {
	// Each worker holds a pair, one waits for them, and passes look back at some more.
	workers, pairs := c.Threads, c.Threads+1
	if c.Device != nil {
		workers = c.uploaders()
		pairs = workers + 1
	}
	var perWorker, perPair, results, lag int
	type version struct {
		side    int
		derived frame.Conversion
	}
	onHost := map[version]frame.PlaneSet{}
	for _, p := range c.Plan.Passes {
		results, lag = results+p.ResultSize, max(lag, p.Lag)
		if c.Device == nil || p.GPU == nil {
			perWorker += p.Memory
			onHost[version{0, p.Derived[0]}] |= p.Ref
			onHost[version{1, p.Derived[1]}] |= p.Dis
		}
	}
	perPair = sources[0].Bytes() + sources[1].Bytes()
	for v, planes := range onHost {
		conversion := cmp.Or(v.derived, c.scored(v.side))
		unchanged := sources[v.side] == conversion.Format && conversion.View == frame.View{} && conversion.From == conversion.To
		for plane := range conversion.Format.Planes() {
			if planes.Has(plane) && !unchanged {
				perPair += conversion.Format.PlaneBytes(plane)
			}
		}
	}
	var held int64
	for side, holds := range c.Hold {
		if holds {
			held += int64(c.window()+c.Plan.Ahead) * int64(sources[side].Bytes())
		}
	}
	if c.Device == nil {
		return held + int64(workers)*int64(perWorker+results) + int64(pairs+lag)*int64(perPair)
	}
	if len(onHost) > 0 {
		pairs += (slots + 1) * c.Batch // frames in host memory are held until their batch is over
	}
	return held + int64(workers)*int64(perWorker+2*maxChunk) + int64(pairs+lag)*int64(perPair) + int64(slots*c.Batch)*int64(results)
}
