package extractors

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Option is a setting of a metric. The type of Default, which is bool, int,
// float64 or string, is the option's type.
type Option struct {
	Name    string
	Default any
	// Tag, if not empty, marks log keys when the option is not at its default.
	Tag      string
	Min, Max float64
	Choices  []string // of a string; nil allows any
	// Adds is set for an option that adds outputs and changes none.
	Adds bool
	// WritesFiles is set for an option that names where the metric writes files of its own.
	WritesFiles bool
}

// Debug is the option that adds a metric's intermediate values to the log.
var Debug = Option{Name: "debug", Default: false, Adds: true}

// Options holds a value for every option of a metric.
type Options struct {
	list   []Option
	values map[string]any
}

// Bool returns an option's value.
func (o Options) Bool(name string) bool { return o.values[name].(bool) }

// Int returns an option's value.
func (o Options) Int(name string) int { return o.values[name].(int) }

// Float returns an option's value.
func (o Options) Float(name string) float64 { return o.values[name].(float64) }

// Text returns an option's value.
func (o Options) Text(name string) string { return o.values[name].(string) }

// Parse checks the given settings and fills in the defaults.
func (d *Definition) Parse(given map[string]string) (Options, error) {
	o := Options{list: slices.Clone(d.Options), values: map[string]any{}}
	slices.SortFunc(o.list, func(a, b Option) int { return strings.Compare(a.Name, b.Name) })
	for _, option := range o.list {
		o.values[option.Name] = option.Default
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(o.list, func(option Option) bool { return option.Name == name })
		if i < 0 {
			return o, fmt.Errorf("%s has no option %q%s; it has %s", d.Name, name, fault.Suggestion(name, slices.Sorted(maps.Keys(o.values))), o.names())
		}
		value, err := o.list[i].parse(given[name])
		if err != nil {
			return o, fmt.Errorf("%s: option %s is %q, but must be %w", d.Name, name, given[name], err)
		}
		o.values[name] = value
	}
	if d.Check != nil {
		if err := d.Check(o); err != nil {
			return o, fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return o, nil
}

func (o Options) names() string {
	if len(o.list) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(o.values)), ", ")
}

func formatFloat(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }

func (option Option) parse(text string) (any, error) {
	switch option.Default.(type) {
	case bool:
		if text != "true" && text != "false" {
			return nil, errors.New("true or false")
		}
		return text == "true", nil
	case string:
		if option.Choices != nil && !slices.Contains(option.Choices, text) {
			return nil, fmt.Errorf("one of %s", strings.Join(option.Choices, ", "))
		}
		return text, nil
	}
	// libvmaf keeps six digits of a number, by way of a float32.
	value, err := strconv.ParseFloat(text, 32)
	value, _ = strconv.ParseFloat(formatFloat(value), 64)
	valid := err == nil && value >= option.Min && value <= option.Max
	if _, whole := option.Default.(int); whole {
		if !valid || value != math.Trunc(value) {
			return nil, fmt.Errorf("a whole number from %g to %g", option.Min, option.Max)
		}
		return int(value), nil
	}
	if !valid {
		return nil, fmt.Errorf("a number from %g to %g", option.Min, option.Max)
	}
	return value, nil
}

// Given returns the options that are not at their defaults, as Parse takes them.
func (o Options) Given() map[string]string {
	given := map[string]string{}
	for _, option := range o.list {
		if value := o.values[option.Name]; value != option.Default {
			given[option.Name] = fmt.Sprint(value)
		}
	}
	return given
}

// FileOption returns the name of a given option that makes the metric write files, or "".
func (o Options) FileOption() string {
	for _, option := range o.list {
		if option.WritesFiles && o.values[option.Name] != option.Default {
			return option.Name
		}
	}
	return ""
}

// Suffix is what the options add to log keys.
func (o Options) Suffix() string {
	var suffix strings.Builder
	for _, option := range o.list {
		value := o.values[option.Name]
		if option.Tag == "" || value == option.Default {
			continue
		}
		suffix.WriteString("_" + option.Tag)
		switch value := value.(type) {
		case float64:
			suffix.WriteString("_" + formatFloat(value))
		case int, string:
			fmt.Fprint(&suffix, "_", value)
		}
	}
	return suffix.String()
}

// Features returns features whose keys are the names with the options' suffix.
func (o Options) Features(names ...string) (features []Feature) {
	for _, name := range names {
		features = append(features, Feature{Key: name + o.Suffix()})
	}
	return features
}

// Merge takes in another request for the same log keys. It fails if the two would give different values.
func (o Options) Merge(other Options) error {
	for _, option := range o.list {
		own, theirs := o.values[option.Name], other.values[option.Name]
		switch {
		case own == theirs || option.Adds && theirs == option.Default:
		case option.Adds && own == option.Default:
			o.values[option.Name] = theirs
		default:
			return fmt.Errorf("option %s is wanted both as %v and as %v, under the same log keys", option.Name, own, theirs)
		}
	}
	return nil
}

// SelfNamed is the Provides of features that have the same name in models and logs.
func SelfNamed(names ...string) map[string]string {
	provides := map[string]string{}
	for _, name := range names {
		provides[name] = name
	}
	return provides
}
