package search

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const mostValues = 10_000

// Range is an encoder's option, and the values that it may have, in rising order.
type Range struct {
	Option string
	Values []string
}

const number = `(-?\d+(?:\.\d+)?)([kM]?)`

var rangeSyntax = regexp.MustCompile(`^-?([A-Za-z][\w:-]*)=` + number + `\.\.` + number + `(?:/` + number + `)?$`)

// Parse reads "crf=18..45", "crf=18..45/0.25" or "b:v=500k..4000k/100k". Unless it is stated, the step is one in the last decimal.
func Parse(text string) (r Range, _ error) {
	m := rangeSyntax.FindStringSubmatch(text)
	if m == nil || m[3] != m[5] || m[6] != "" && m[7] != m[3] {
		return r, fault.Usage("--search is %q, but must be like crf=18..45, crf=18..45/0.5 or b:v=500k..4000k/100k", text)
	}
	var numbers [3]float64
	decimals := 0
	for i, digits := range []string{m[2], m[4], m[6]} {
		_, fraction, _ := strings.Cut(digits, ".")
		numbers[i], _ = strconv.ParseFloat(digits, 64)
		decimals = max(decimals, len(fraction))
	}
	from, to, step := min(numbers[0], numbers[1]), max(numbers[0], numbers[1]), numbers[2]
	if m[6] == "" {
		step = math.Pow10(-decimals)
	}
	steps := math.Floor((to-from)/step + 1e-9)
	if !(steps >= 1 && steps < mostValues) {
		return r, fault.Usage("--search %s must have from 2 to %d values; a step follows a slash, as in crf=18..45/0.5", text, mostValues)
	}
	r.Option = m[1]
	for i := range int(steps) + 1 {
		r.Values = append(r.Values, strconv.FormatFloat(from+float64(i)*step, 'f', decimals, 64)+m[3])
	}
	return r, nil
}

// Apply returns FFmpeg's arguments with one of the values: wherever they have {OPTION}, and else as a last option.
func (r Range) Apply(args []string, index int) []string {
	set := slices.Clone(args)
	for i, arg := range set {
		set[i] = strings.ReplaceAll(arg, "{"+r.Option+"}", r.Values[index])
	}
	if slices.Equal(set, args) {
		set = append(set, "-"+r.Option, r.Values[index])
	}
	return set
}
