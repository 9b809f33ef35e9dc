package pipeline_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// The distorted frames are half the reference's size, and the pipeline scales them.
func Example() {
	ctx := context.Background()
	large := frame.Format{Width: 64, Height: 36, BitDepth: 8, Chroma: frame.Gray}
	small := frame.Format{Width: 32, Height: 18, BitDepth: 8, Chroma: frame.Gray}
	flat := func(f frame.Format, value byte) *frame.Frame {
		return &frame.Frame{Format: f, Planes: frame.Packed(f, bytes.Repeat([]byte{value}, f.Bytes()))}
	}

	request, err := plan.DefaultLibrary().Resolve(ctx, nil, []string{"psnr"})
	if err != nil {
		log.Fatal(err)
	}
	p, err := request.Bind(extractors.Setting{Format: large})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	config := pipeline.Config{Plan: p, Batch: 8, Threads: 2, Subsample: 1, Emit: func(batch []pipeline.Scored) error {
		for _, s := range batch {
			fmt.Printf("frame %d: %s %.2f\n", s.Index, p.Keys[0], s.Row[p.Columns[0]])
		}
		return nil
	}}
	err = pipeline.Run(ctx, config, func(_ context.Context, intake *pipeline.Intake) (err error) {
		stretch := intake.All()
		defer stretch.Close()
		for i := byte(1); i <= 2 && err == nil; i++ {
			err = stretch.Add(pipeline.Pair{Ref: flat(large, 100), Dis: flat(small, 100+i)})
		}
		return err
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// frame 0: psnr_y 48.13
	// frame 1: psnr_y 42.11
}
