package pipeline

import "github.com/vmaf-pipe/vmaf-pipe/frame"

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
	var onHost [2]frame.PlaneSet
	for _, p := range c.Plan.Passes {
		results, lag = results+p.ResultSize, max(lag, p.Lag)
		if c.Device == nil || p.GPU == nil {
			perWorker, onHost = perWorker+p.Memory, [2]frame.PlaneSet{onHost[0] | p.Ref, onHost[1] | p.Dis}
		}
	}
	for side, source := range sources {
		perPair += source.Bytes()
		unchanged := source == c.Plan.Format && c.Convert[side].View == frame.View{} && c.Convert[side].From == c.Convert[side].To
		for plane := range c.Plan.Format.Planes() {
			if onHost[side].Has(plane) && !unchanged {
				perPair += c.Plan.Format.PlaneBytes(plane)
			}
		}
	}
	if c.Device == nil {
		return int64(workers)*int64(perWorker+results) + int64(pairs+lag)*int64(perPair)
	}
	if onHost != [2]frame.PlaneSet{} {
		pairs += (slots + 1) * c.Batch // frames in host memory are held until their batch is over
	}
	return int64(workers)*int64(perWorker+2*maxChunk) + int64(pairs+lag)*int64(perPair) + int64(slots*c.Batch)*int64(results)
}
