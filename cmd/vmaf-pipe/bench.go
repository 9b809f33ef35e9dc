package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	benchmark "github.com/vmaf-pipe/vmaf-pipe/internal/bench"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

func bench(ctx context.Context, args []string, stdout, _ io.Writer) error {
	c := benchmark.Config{Format: frame.Format{Chroma: frame.YUV420}}
	f := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.SortFlags = false
	f.StringArrayVarP(&c.Models, "model", "m", nil, "a `MODEL`; repeatable (default: v0, v0 with neg, and v1, in turn)")
	f.StringArrayVar(&c.Features, "feature", nil, "a `FEATURE`; repeatable")
	f.IntVarP(&c.Format.Width, "width", "w", 3840, "the frames are `N` wide")
	f.IntVarP(&c.Format.Height, "height", "h", 2160, "the frames are `N` high")
	f.IntVarP(&c.Format.BitDepth, "bitdepth", "b", 10, "`N` bits a sample")
	name := f.String("backend", backend.Auto, "the `NAME` of what scores")
	device := f.Int("device", 0, "use the back end's device `N`")
	f.IntVar(&c.Batch, "batch", 8, "`N` frames in a batch")
	residual := f.String("cambi-residual", "device", "the `PLACE` where CAMBI is pooled")
	f.DurationVar(&c.Duration, "time", time.Second, "the `DURATION` of each measurement")
	help := f.Bool("help", false, "print this help")
	if err := f.Parse(args); err != nil {
		return fault.Usage("%w%s; see bench --help", err, suggestFlag(err, f))
	}
	if *help {
		fmt.Fprint(stdout, "vmaf-pipe bench scores generated frames, without decoding or start-up.\n\n", usages(f))
		return nil
	}
	if err := c.Format.Check(); err != nil || c.Batch < 1 || c.Batch > 256 || f.NArg() > 0 {
		return fault.Usage("bench takes sides up to %d, 8 to 16 bits, batches of 1 to 256 and no other arguments", frame.MaxSide)
	}
	if c.PoolOnHost = *residual == "host"; !c.PoolOnHost && *residual != "device" {
		return fault.Usage("--cambi-residual is %q, but must be one of device, host", *residual)
	}
	if !slices.Contains(backend.Names, *name) || *device < 0 {
		return fault.Usage("--backend must be one of %s, and --device counts from 0", strings.Join(backend.Names, ", "))
	}

	b, err := backend.Open(*name, *device)
	if err != nil {
		return err
	}
	defer b.Close()
	clip, err := benchmark.NewClip(c.Format, b.Device)
	if err != nil {
		return err
	}
	runs := [][]string{c.Models}
	if len(c.Models)+len(c.Features) == 0 {
		runs = [][]string{{"v0"}, {"v0", "neg"}, {"v1"}}
	}
	fmt.Fprintf(stdout, "%v on %s (%s), batches of %d, pairs a second with the frames in:\n", c.Format, b.Name, b.DeviceName, c.Batch)
	for _, c.Models = range runs {
		rates, err := clip.Measure(ctx, c)
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "%-12s", strings.Join(append(c.Models, c.Features...), "+"))
		for _, rate := range rates {
			fmt.Fprintf(stdout, "  %s %6.0f", rate.Place, rate.PairsPerSecond)
		}
		fmt.Fprintln(stdout)
	}
	return nil
}
