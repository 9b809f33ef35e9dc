package standin

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/cmdline"
)

// collect keeps the frames' values if the filter's output is made of them.
func (m *meter) collect(frames []vmafpipe.Frame) error {
	if m.Kind() == xpsnr {
		m.frames = append(m.frames, frames...)
	}
	return nil
}

// conclude prints what the filter prints when its graph is freed.
func (m *meter) conclude(c *console, s *vmafpipe.Summary) error {
	if m.Kind() == xpsnr {
		return m.concludeXPSNR(c, s)
	}
	for _, model := range s.Models {
		pooled := s.Pooled[model.Key]
		score := map[string]float64{"mean": pooled.Mean, "min": pooled.Min, "harmonic_mean": pooled.HarmonicMean}[m.pool]
		c.print(cmdline.Info, "%s VMAF score: %f\n", m.tag(), score)
	}
	return nil
}

func (m *meter) concludeXPSNR(c *console, s *vmafpipe.Summary) error {
	format, names := frame.Format(s.Format), "yuv"
	if m.rgb {
		names = "rgb" // FFmpeg's names, though the planes are G, B and R
	}
	planes := make([][]float64, format.Planes())
	averages := make([]float64, len(planes))
	summary := ""
	for plane := range planes {
		key := s.Index([]string{"xpsnr_y", "xpsnr_cb", "xpsnr_cr"}[plane])
		for _, f := range m.frames {
			planes[plane] = append(planes[plane], f.Values[key])
		}
		averages[plane] = asFFmpegsXPSNR(planes[plane], format, plane)
		summary += fmt.Sprintf("  %c: %s", names[plane], decibels(averages[plane]))
	}
	if len(planes) > 1 {
		summary += fmt.Sprintf("  (minimum: %s)", decibels(slices.Min(averages)))
	}
	if m.statsFile != "" {
		var stats strings.Builder
		for n := range m.frames {
			fmt.Fprintf(&stats, "n: %4d", n+1)
			for plane, values := range planes {
				fmt.Fprintf(&stats, "  XPSNR %c: %s", names[plane], decibels(values[n]))
			}
			stats.WriteByte('\n')
		}
		fmt.Fprintf(&stats, "\nXPSNR average, %d frames%s\n", len(m.frames), summary)
		if err := writeStats(m.statsFile, stats.String()); err != nil {
			return fmt.Errorf("cannot write the stats_file: %w", err)
		}
	}
	c.print(cmdline.Info, "%s XPSNR%s\n", m.tag(), summary)
	return nil
}

func writeStats(path, text string) error {
	if path == "-" {
		_, err := os.Stdout.WriteString(text)
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}

// asFFmpegsXPSNR returns a plane's average. The extractor gives equal planes the value of
// the least possible error, since logs hold only finite numbers; those become infinite here.
func asFFmpegsXPSNR(values []float64, f frame.Format, plane int) float64 {
	width, height := f.StoredSize(plane)
	ceiling := 10*math.Log10(float64(width*height)) + 20*math.Log10(float64(int(1)<<f.BitDepth-1))
	distortion := 0.0 // in units of the least
	for i, value := range values {
		if value > ceiling-1e-6 {
			values[i] = math.Inf(1)
		}
		distortion += math.Pow(10, (ceiling-values[i])/20) / float64(len(values))
	}
	if distortion < 1 {
		return math.Inf(1)
	}
	return ceiling - 20*math.Log10(distortion)
}

func decibels(value float64) string {
	if math.IsInf(value, 1) {
		return "inf"
	}
	return fmt.Sprintf("%.4f", value)
}
