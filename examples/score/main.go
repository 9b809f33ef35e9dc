// Command score shows the Go API: it scores two videos, prints the frames that
// fall below 60 as they are found, and ends with the mean.
//
//	go run ./examples/score ref.mp4 dis.mp4 [MODEL]
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: score REFERENCE DISTORTED [MODEL]")
	}
	var vmaf int
	summary, err := vmafpipe.Score(context.Background(), vmafpipe.Options{
		Reference: vmafpipe.Input{Path: os.Args[1]},
		Distorted: vmafpipe.Input{Path: os.Args[2]},
		Models:    os.Args[3:],
		OnStart:   func(info vmafpipe.Info) { vmaf = info.Index("vmaf") },
		OnFrames: func(frames []vmafpipe.Frame) error {
			for _, f := range frames {
				if f.Values[vmaf] < 60 {
					fmt.Printf("frame %d at %v: %.2f\n", f.Index, f.Time, f.Values[vmaf])
				}
			}
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	mean, _ := summary.Score()
	fmt.Printf("mean of %d frames on %s: %.2f\n", summary.Frames, summary.Backend, mean)
}
