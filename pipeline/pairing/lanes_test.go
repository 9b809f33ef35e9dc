package pairing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
)

// described is a video of 2160p. Its kind is R for the reference, d for a rendition, or s for one that must be scaled.
type described struct {
	decode.Splitter
	kind rune
}

func (d described) HardwareDecodes() bool { return d.kind != 's' }

func (d described) BitRate() int64 { return map[rune]int64{'R': 85e6}[d.kind] }

func (d described) Info() decode.Info {
	return decode.Info{Format: frame.Format{Width: 3840, Height: 2160, BitDepth: 8, Chroma: frame.YUV420}}
}

// A lane is written with C for each video on the card, and else its number of threads.
func TestLanesOfSevenEnginesAndSixteenCores(t *testing.T) {
	for _, c := range []struct {
		videos    string
		gibibytes int64
		want      string
	}{
		{"Rd", 4, "CC CC CC CC C7"},
		{"Rs", 4, "C6 C6 C6"},
		{"Rdd", 8, "CCC CCC CCC CCC C77"},
		{"Rddd", 12, "CCCC CCCC CCCC C555"},
		{"Rddd", 3, "CCCC CCCC"},
		{"Rdss", 12, "CC44 CC44 CC44 CC44 CC44"},
		{"Rddddddd", 28, "CCCCCCCC CCCCCCCC C3333333"},
	} {
		r := Resources{Cores: 16, Engines: 7, DeviceMemory: c.gibibytes << 30}
		var splitters []decode.Splitter
		for _, kind := range c.videos {
			splitters, r.Hardware = append(splitters, described{kind: kind}), append(r.Hardware, decode.Settings{CUDA: &cuda.Device{}})
		}
		var got strings.Builder
		for _, lane := range Lanes(splitters, r, 64, false) {
			for i, settings := range lane {
				if settings.CUDA != nil && splitters[i].HardwareDecodes() {
					got.WriteString("C")
				} else {
					fmt.Fprint(&got, settings.Threads)
				}
			}
			got.WriteString(" ")
		}
		if strings.TrimSpace(got.String()) != c.want {
			t.Errorf("%s in %d GiB gives %s, want %s", c.videos, c.gibibytes, &got, c.want)
		}
	}
}
