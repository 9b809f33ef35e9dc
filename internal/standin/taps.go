package standin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/graph"
)

// In a run by pipe, each meter is replaced by filters that pair the frames under its options, and that give these streams.
// The first three have a frame for each pair.
const (
	firstTap = iota
	secondTap
	// A frame of markTap numbers the pair's frames: the first input's in its Cb plane, and the second's in its Y plane.
	markTap
	// rateTap is there only for its header, which has the frame rate that xpsnr goes by: its second input's.
	rateTap
	taps
)

// A mark is leastMark plus the frame's number modulo markPeriod. A lower one says that the pair has no second frame.
const leastMark, markPeriod = 64, 128

// roundingMicroseconds is how far two containers that count milliseconds can put the same frame apart.
const roundingMicroseconds = 1100

func tapLabel(meter, tap int) string { return fmt.Sprintf("vmaf_pipe_%d_tap%d", meter, tap) }

// pixelFormats are those that the filter takes.
func (m *meter) pixelFormats() string {
	var names []string
	layouts := []string{"yuv420p", "yuv422p", "yuv444p"}
	if m.Kind() == xpsnr {
		layouts = append(layouts, "gray", "gbrp")
	}
	for _, layout := range layouts {
		names = append(names, layout, layout+"10le", layout+"12le", layout+"16le")
	}
	return strings.Join(names, "|")
}

// pairingGraph is a meter's replacement from its pads, which are labelled in0 and in1, to the label out.
// "@" stands for the start of a label.
//
// A disabled psnr passes on its first input's frame of each pair, and a blend of opacity 0 the second's. Both come
// first, so that FFmpeg settles on one pixel format for all, and converts before the pads as it would for the meter.
func (m *meter) pairingGraph(l limits, shortest bool) string {
	sync := ""
	for _, o := range m.sync.ends {
		sync += ":" + o.Key + "=" + o.Value
	}
	if shortest {
		sync += ":shortest=1"
	}
	// FFmpeg pairs with the second input's last frame that is not later. Moving that input earlier makes it reach forward.
	early, padPicture, padMark := "", "", ""
	switch {
	case m.sync.mode == "":
		early = fmt.Sprintf(",setpts=PTS-%d", roundingMicroseconds)
	case m.sync.mode == "default":
	case realHasOption("psnr", "ts_sync_mode"):
		sync += ":ts_sync_mode=nearest"
	default: // FFmpeg 5.1
		early = fmt.Sprintf(",setpts='PTS-if(isnan(FR),%d,500000/FR-2)'", roundingMicroseconds)
	}
	if early != "" && (shortest || m.sync.stops()) {
		// A second input that ended that much earlier would lose its last pair. The frame that prolongs it has no mark.
		padPicture, padMark = ",tpad=stop=1:stop_mode=clone", ",tpad=stop=1"
	}
	limit := "null"
	if l.frames > 0 {
		limit += fmt.Sprintf(",trim=end_frame=%d", l.frames)
	}
	if l.length > 0 {
		limit += fmt.Sprintf(",trim=duration=%f", l.length.Seconds())
	} else if l.end > 0 {
		limit += fmt.Sprintf(",trim=end=%f", l.end.Seconds())
	}
	const tiny = "crop=2:2:0:0,scale,format=yuv444p"
	mark := fmt.Sprintf("'%d+mod(N,%d)'", leastMark, markPeriod)
	// Only xpsnr goes by the rate. The tap that shows it ends at once, and FFmpeg's last status line has the time of that end.
	marks, branches := ",split[@tap2][@tap3]", "[@whole][@b2]"
	if m.Kind() == xpsnr {
		marks, branches = "[@tap2];[@b3]trim=end_frame=1,"+tiny+"[@tap3]", "=3[@whole][@b2][@b3]"
	}
	return strings.Join([]string{
		"[@a0][@b0]psnr=enable=0" + sync + ",split[@out][@first]",
		"[@a1][@b1]blend=all_opacity=0" + sync + "," + limit + "[@tap1]",
		"[@first]" + limit + "[@tap0]",
		"[@in0]settb=AVTB,split=3[@a0][@a1][@a2]",
		"[@in1]settb=AVTB,split" + branches,
		"[@whole]null" + padPicture + early + ",split[@b0][@b1]",
		"[@a2]" + tiny + ",geq=lum=0:cb=" + mark + ":cr=0[@am]",
		"[@b2]" + tiny + ",geq=lum=" + mark + ":cb=0:cr=0" + padMark + early + "[@bm]",
		"[@am][@bm]blend=c0_opacity=0" + sync + "," + limit + marks,
	}, ";")
}

// tapped returns a graph with its meters replaced. A meter's number is its place among all.
func (s *scoring) tapped(g *filterGraph) (graph.Graph, error) {
	filters := make([][]graph.Filter, len(g.Filters))
	for place, f := range g.Filters {
		f.Outputs = slices.Clone(f.Outputs)
		filters[place] = []graph.Filter{f}
	}
	// From the last, since a meter may give a label to the filter before it.
	for number, m := range slices.Backward(s.meters) {
		if m.graph != g {
			continue
		}
		prefix := fmt.Sprintf("vmaf_pipe_%d_", number)
		pairing, err := graph.Parse(strings.ReplaceAll(m.pairingGraph(s.limits, s.base.Shortest), "@", prefix))
		if err != nil {
			return graph.Graph{}, err
		}
		for i, f := range pairing.Filters {
			if f.Name == "psnr" || f.Name == "blend" { // FFmpeg's complaints about the inputs then name the meter
				pairing.Filters[i].Name += fmt.Sprintf("@%s_%d_%d", m.Kind(), number, i)
			}
		}
		own, sources := filters[m.place][0], g.Sources(m.place)
		for pad := range 2 {
			entry := []graph.Filter{{Name: "format", Args: m.pixelFormats(), Outputs: []string{fmt.Sprint(prefix, "in", pad)}}}
			if pad < len(sources) && m.Kind() == libvmafCUDA {
				if from := sources[pad].Filter; from >= 0 && strings.HasPrefix(g.Filters[from].Name, "hwupload") {
					filters[from][0].Name, filters[from][0].Args = "null", ""
				} else {
					entry = slices.Insert(entry, 0, graph.Filter{Name: "hwdownload", Chained: true}, graph.Filter{Name: "format", Args: "yuv420p", Chained: true})
				}
			}
			if pad < len(m.Inputs) {
				entry[0].Inputs = m.Inputs[pad : pad+1]
			} else if pad < len(sources) {
				before := &filters[m.place-1][0]
				entry[0].Inputs = []string{fmt.Sprint(prefix, "chained", pad)}
				before.Outputs = append(before.Outputs, entry[0].Inputs[0])
			}
			pairing.Filters = append(pairing.Filters, entry...)
		}
		if m.place > 0 {
			filters[m.place-1][0].Chained = false
		}
		filters[m.place] = append(pairing.Filters, graph.Filter{Name: "null", Inputs: []string{prefix + "out"}, Outputs: own.Outputs, Chained: own.Chained})
	}
	return graph.Graph{ScalerFlags: g.ScalerFlags, Filters: slices.Concat(filters...)}, nil
}

// tappedArgs is the command line with the meters replaced, and with one more output for their taps.
func (s *scoring) tappedArgs(url string) ([]string, error) {
	args := slices.Clone(s.line.Args)
	for _, g := range s.graphs {
		tapped, err := s.tapped(g)
		if err != nil {
			return nil, err
		}
		args[g.option.At], args[g.option.At+1] = "-filter_complex", tapped.String()
	}
	var output []string
	for number := range s.meters {
		for tap := range taps {
			output = append(output, "-map", "["+tapLabel(number, tap)+"]")
		}
	}
	// The muxer is to pass each frame on at once. It refuses times that are equal or negative.
	output = append(output, "-c:v", "rawvideo", "-fps_mode", "passthrough", "-enc_time_base", "1:1000000", "-output_ts_offset", "1000000",
		"-map_metadata", "-1", "-map_chapters", "-1", "-max_interleave_delta", "1", "-write_index", "0", "-f", "nut", url)
	// The child has a process group of its own, and so must not read the terminal.
	return slices.Concat([]string{"-nostdin"}, slices.Insert(args, s.line.Outputs[len(s.line.Outputs)-1].At+1, output...)), nil
}

// origin names the input from which a pad's frames come, or returns "" if the graph does not show it.
func (s *scoring) origin(m *meter, pad int) string {
	g, number := m.graph, pad
	sources := g.Sources(m.place)
	if len(g.Filters) > 1 || len(sources) > 0 {
		for steps := 0; pad < len(sources) && sources[pad].Filter >= 0 && steps < len(g.Filters); steps++ {
			from := sources[pad]
			if sources, pad = g.Sources(from.Filter), 0; g.Filters[from.Filter].Kind() == "scale2ref" {
				pad = from.Output
			}
		}
		if pad >= len(sources) {
			return ""
		} else if _, err := fmt.Sscanf(sources[pad].Stream, "%d", &number); err != nil {
			return ""
		}
	}
	if number < 0 || number >= len(s.line.Inputs) {
		return ""
	}
	return s.line.Inputs[number].URL
}
