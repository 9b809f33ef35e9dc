package page

import (
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

var formats = template.FuncMap{
	"number": number, "clock": clock, "rate": rate, "count": count, "margin": margin, "name": fault.Name, "short": shortName,
	"text": text, "exact": func(value float64) string { return strconv.FormatFloat(value, 'g', 8, 64) },
	"colour": func(index int) int { return index % colours },
}

func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// finite is nil for a value that JSON cannot hold.
func finite(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

// colours is the number of those in page.css.
const colours = 8

// number gives four decimals to what lies near 1, such as SSIM, and two to a score. A small number is not shown as 0.
func number(value float64) string { return numberBeside(value, value) }

// numberBeside takes its decimals from another value, as a deviation does from its mean.
func numberBeside(value, other float64) string {
	switch size := math.Abs(value); {
	case math.IsInf(value, 0):
		return map[bool]string{true: "∞", false: "-∞"}[value > 0]
	case size >= 1e9 || size > 0 && size < 1e-4:
		return strconv.FormatFloat(value, 'e', 2, 64)
	case math.Abs(other) >= 10 && (size >= 0.01 || size == 0):
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
	return strconv.FormatFloat(value, 'f', 4, 64)
}

// margin is how far a gate's value is from its limit, or "" if that is no number.
func margin(g Gate) string {
	if distance := finite(math.Abs(g.Value - g.Limit)); distance != nil {
		return numberBeside(*distance, g.Limit)
	}
	return ""
}

func clock(t time.Duration) string {
	ms := t.Round(time.Millisecond).Milliseconds()
	if ms >= 3600e3 {
		return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3600e3, ms/60e3%60, ms/1e3%60, ms%1e3)
	}
	return fmt.Sprintf("%d:%02d.%03d", ms/60e3, ms/1e3%60, ms%1e3)
}

// rate is "" for one that is unknown.
func rate(bits float64) string {
	switch {
	case !(bits > 0) || math.IsInf(bits, 0):
		return ""
	case bits < 1e5:
		return fmt.Sprintf("%.1f kb/s", bits/1e3)
	case bits < 1e6:
		return fmt.Sprintf("%.0f kb/s", bits/1e3)
	}
	return fmt.Sprintf("%.2f Mb/s", bits/1e6)
}

func count(n int, noun string) string {
	if n != 1 && strings.HasSuffix(noun, "ch") {
		noun += "es"
	} else if n != 1 {
		noun += "s"
	}
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + noun
}
