package extractors_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/psnr"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// A metric is set up for a format, its passes run on a pair, and its residual turns their results into values.
func Example() {
	f := frame.Format{Width: 8, Height: 8, BitDepth: 8, Chroma: frame.Gray}
	options, err := psnr.Definition.Parse(map[string]string{"enable_mse": "true"})
	if err != nil {
		log.Fatal(err)
	}
	e, err := psnr.Definition.New(options, extractors.Setting{Format: f})
	if err != nil {
		log.Fatal(err)
	}

	in := kernels.Input{Ref: frame.Packed(f, bytes.Repeat([]byte{100}, 64)), Dis: frame.Packed(f, bytes.Repeat([]byte{102}, 64))}
	var results [][]byte
	for _, pass := range e.Passes {
		result := make([]byte, pass.ResultSize)
		pass.NewCPU()(&in, result)
		results = append(results, result)
	}

	features := psnr.Definition.Features(options, f.Planes())
	values := make([]float64, len(features))
	if err := e.NewResidual()(0, results, values); err != nil {
		log.Fatal(err)
	}
	for i, feature := range features {
		if feature.Key != "" {
			fmt.Printf("%s %.2f\n", feature.Key, values[i])
		}
	}
	// Output:
	// psnr_y 42.11
	// mse_y 4.00
}
