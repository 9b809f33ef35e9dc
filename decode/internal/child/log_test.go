package child

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// piece is one call of FFmpeg's logger.
type piece struct{ speaker, colour, text string }

// printed writes pieces as FFmpeg does: only one that starts a line is given its speaker's name.
func printed(pieces []piece) string {
	var out strings.Builder
	paint := func(colour, text string) {
		if colour != plainText {
			text = "\x1b[" + colour + "m" + text + "\x1b[0m"
		}
		out.WriteString(text)
	}
	fresh := true
	for _, p := range pieces {
		if fresh && p.speaker != "" {
			paint(filterName, "["+p.speaker+" @ 0x1] ")
		}
		paint(p.colour, p.text)
		fresh = strings.HasSuffix(p.text, "\n")
	}
	return out.String()
}

func said(speaker string, texts ...string) (pieces []piece) {
	for _, text := range texts {
		pieces = append(pieces, piece{speaker, plainText, text})
	}
	return pieces
}

func described(speaker string, n int) []piece {
	return said(speaker, fmt.Sprintf("n:%4d pts:%7d pts_time:0 fmt:yuv420p sar:1/1 s:96x64 i:P iskey:0 type:P ", n, 40*n), "\n",
		"color_range:pc", " color_space:bt709", " color_primaries:bt709", " color_trc:bt709", "\n")
}

func interleaved(random *rand.Rand, a, b []piece) (both []piece) {
	for len(a)+len(b) > 0 {
		if random.IntN(len(a)+len(b)) < len(a) {
			both, a = append(both, a[0]), a[1:]
		} else {
			both, b = append(both, b[0]), b[1:]
		}
	}
	return both
}

var opening = slices.Concat(
	said("", "Input #0, matroska,webm, from 'v.mkv':\n", "    title : "+described("", 7)[0].text+"\n", "  Stream #0:0", ": Video: h264", "\n", "Stream mapping:\n"),
	said(describer, "config in time_base: 1/1000, frame_rate: 25/1\n"))

func mustRead(t *testing.T, pieces []piece, frames int, complaint string) {
	t.Helper()
	text := printed(slices.Concat(opening, pieces))
	mustReadText(t, text, frames, complaint)
	mustReadText(t, asOnWindows.Replace(text), frames, complaint)
}

var asOnWindows = strings.NewReplacer("\n", "\r\n", "@ 0x1]", "@ 000001d4c8a0f3c0]",
	"["+filterName+"m", "[0;310m", "["+verboseText+"m", "[0;310m", "["+warningText+"m", "[0;314m", "["+errorText+"m", "[0;312m", "["+fatalText+"m", "[0;312m")

func mustReadText(t *testing.T, text string, frames int, complaint string) {
	t.Helper()
	l := newLog()
	l.read(t.Context(), strings.NewReader(text), "v.mkv")
	var got, want []time.Duration
	for f := range l.frames {
		got = append(got, f.time.Round(time.Microsecond))
	}
	for n := range frames {
		want = append(want, time.Duration(n)*40*time.Millisecond)
	}
	if !slices.Equal(got, want) || l.complaint+l.corruptPacket != complaint || l.info.Color != source.ColorOf("yuv420p", "pc", "bt709", "bt709", "bt709", "") {
		t.Fatalf("got times %v, colour %v and the complaint %q from\n%s", got, l.info.Color, l.complaint, text)
	}
}

func TestThreadsThatLogAtOnceLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	output := said("", "Output #0, yuv4mpegpipe, to 'pipe:1':\n", "  Stream #0:0", ": Video: rawvideo", ", 25 fps", "\n")
	for complaint, problem := range map[string]piece{
		"File ended prematurely":     {"matroska", errorText, "File ended prematurely\n"},
		"Conversion failed!":         {"", fatalText, "Conversion failed!\n"},
		"Packet corrupt (stream = 0": {"mpegts", warningText, "Packet corrupt (stream = 0"},
		"":                           {"swscaler", warningText, "deprecated pixel format used\n"},
	} {
		for range 100 {
			later := interleaved(random, slices.Concat(described(describer, 1), described(describer, 2)), output)
			mustRead(t, interleaved(random, append(described(describer, 0), later...), []piece{problem}), 3, complaint)
		}
	}
}

func TestVerboseTextNamesNoFilter(t *testing.T) {
	remark := piece{"", verboseText, "showinfo is in the graph\n"}
	mustRead(t, slices.Insert(described(describer, 0), 2, remark), 1, "")
}

func TestAUsersOwnShowinfoDescribesNoFrame(t *testing.T) {
	const other = "Parsed_showinfo_0"
	mustRead(t, slices.Concat(described(other, 5), described(describer, 0), described(other, 6), described(describer, 1)), 2, "")
}
