package pool

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// spec is a metric and a way to pool it, as in "vmaf.p5".
type spec struct {
	name, metric string
	method       string // a plain name, "p" or "worst"
	percent      float64
	length       length
}

// length is that of a stretch, in one of two units.
type length struct {
	time   time.Duration
	frames int
}

// rule is a gate as it is asked for.
type rule struct {
	spec
	text, comparison string
	limit            float64
}

// Rules are the pools and gates that a run is asked for.
type Rules struct {
	pools []spec
	gates []rule
}

// Both a metric's name and a pool's may hold dots.
var (
	specSyntax = regexp.MustCompile(`(?s)^(.+)\.(?:(mean|harmonic_mean|min|max|median|stddev)|p(\d+(?:\.\d+)?)|worst(?:(\d+(?:\.\d+)?)s|(\d+)f))$`)
	gateSyntax = regexp.MustCompile(`(?s)^(.*?)\s*([<>]=?)\s*([^<>=]*)$`)
)

func parseSpec(text string) (spec, error) {
	m := specSyntax.FindStringSubmatch(text)
	if m == nil {
		return spec{}, errors.New("it needs METRIC.POOL, such as vmaf.mean; the pools are mean, harmonic_mean, min, max, median, stddev, " +
			"a percentile such as p5, and the worst stretch of some seconds or frames, such as worst2s or worst48f")
	}
	s := spec{name: text, metric: m[1], method: m[2]}
	number, _ := strconv.ParseFloat(m[3]+m[4]+m[5], 64)
	number = min(number, 1e9)
	switch {
	case m[2] == "median":
		s.method, s.percent = "p", 50
	case m[2] != "":
	case m[3] != "":
		if s.method, s.percent = "p", number; number > 100 {
			return s, errors.New("a percentile is from 0 to 100")
		}
	case number == 0:
		return s, errors.New("a stretch must be longer than 0")
	case m[4] != "":
		s.method, s.length.time = "worst", time.Duration(number*float64(time.Second))
	default:
		s.method, s.length.frames = "worst", int(number)
	}
	return s, nil
}

func parseGate(text string) (g rule, err error) {
	m := gateSyntax.FindStringSubmatch(text)
	if m == nil {
		return g, errors.New("it needs one of >=, >, <= and <, as in 'vmaf.p5>=80'; a shell takes these unless they are quoted")
	}
	g = rule{text: text, comparison: m[2]}
	if g.limit, err = strconv.ParseFloat(m[3], 64); err != nil || math.IsNaN(g.limit) || math.IsInf(g.limit, 0) {
		return g, fmt.Errorf("%q is not a number", m[3])
	}
	g.spec, err = parseSpec(m[1])
	return g, err
}

// Parse reads pools such as "vmaf.p5" and gates such as "vmaf.p5>=80".
func Parse(pools, gates []string) (r Rules, err error) {
	for _, text := range pools {
		s, err := parseSpec(strings.TrimSpace(text))
		if err != nil {
			return r, fault.Usage("--pool %q: %w", text, err)
		}
		r.pools = append(r.pools, s)
	}
	for _, text := range gates {
		g, err := parseGate(strings.TrimSpace(text))
		if err != nil {
			return r, fault.Usage("--gate %q: %w", text, err)
		}
		r.gates = append(r.gates, g)
	}
	return r, nil
}

// Empty reports whether nothing was asked for.
func (r Rules) Empty() bool { return len(r.pools)+len(r.gates) == 0 }

// Check fails unless every metric is among a run's keys.
func (r Rules) Check(keys []string) error {
	check := func(flag, text, metric string) error {
		if slices.Contains(keys, metric) {
			return nil
		}
		// A metric such as psnr has a key for each plane.
		if i := slices.IndexFunc(keys, func(key string) bool { return strings.HasPrefix(key, metric+"_") }); i >= 0 {
			return fault.Usage("%s %q: there is no key %s; did you mean %s?", flag, text, fault.Name(metric), fault.Name(keys[i]))
		}
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i] = fault.Name(key)
		}
		return fault.Usage("%s %q: %s is not computed; --feature and --model add to these: %s", flag, text, fault.Name(metric), strings.Join(names, ", "))
	}
	for _, s := range r.pools {
		if err := check("--pool", s.name, s.metric); err != nil {
			return err
		}
	}
	for _, g := range r.gates {
		if err := check("--gate", g.text, g.metric); err != nil {
			return err
		}
	}
	return nil
}

// Limit is what a gate asks of the frames.
type Limit struct {
	// Rule is the gate as it was written, Metric the key in it, and Pool the name of its pool, such as "vmaf.p5".
	Rule, Metric, Pool string
	Value              float64
	// Highest says that the worst frames have the highest values.
	Highest bool
	// Misses reports whether a frame's value misses the limit. It is nil for a gate on the deviation, which no frame misses.
	Misses func(value float64) bool
}

// Limits has one for each gate, in their order.
func (r Rules) Limits() (limits []Limit) {
	for _, g := range r.gates {
		l := Limit{Rule: g.text, Metric: g.metric, Pool: g.name, Value: g.limit, Highest: HigherIsWorse(g.metric)}
		if g.method != "stddev" {
			l.Highest, l.Misses = g.isCeiling(), func(value float64) bool { return !g.admits(value) }
		}
		limits = append(limits, l)
	}
	return limits
}

// HigherIsWorse reports whether a key measures a fault rather than a quality.
func HigherIsWorse(key string) bool {
	return strings.HasPrefix(key, "cambi") || strings.HasPrefix(key, "mse_")
}

func (g *rule) isCeiling() bool { return g.comparison[0] == '<' }

func (g *rule) admits(value float64) bool {
	switch g.comparison {
	case ">=":
		return value >= g.limit
	case ">":
		return value > g.limit
	case "<=":
		return value <= g.limit
	}
	return value < g.limit
}
