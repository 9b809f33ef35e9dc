package plan

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// CheckRange fails the run at a sample that is too large for the bit depth.
// That is how an uncompressed file with a wrongly stated format shows itself.
// names are those of the reference and the distorted input.
func (p *Plan) CheckRange(names [2]string) {
	depth := p.Format.BitDepth
	if depth == 8 || depth == 16 {
		return
	}
	residual := func(index int, results [][]byte, _ []float64) error {
		for side, bits := range kernels.Result[sample.UsedBits](results[0]) {
			if bits>>depth != 0 {
				return fault.InFile(names[side],
					fmt.Errorf("frame %d has samples that are too large for its bit depth; is that, or -b, right?", index))
			}
		}
		return nil
	}
	ref, dis := p.Planes(true)
	p.Add(&extractors.Extractor{
		Passes:      []kernels.Pass{sample.NewUsedBitsPass(p.Format, ref, dis)},
		NewResidual: func() extractors.Residual { return residual },
	})
}
