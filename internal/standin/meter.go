package standin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/graph"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// The filters that vmaf-pipe stands in for.
const (
	libvmaf     = "libvmaf"
	libvmafCUDA = "libvmaf_cuda"
	xpsnr       = "xpsnr"
)

var meterKinds = []string{libvmaf, libvmafCUDA, xpsnr}

func isMeter(f graph.Filter) bool { return slices.Contains(meterKinds, f.Kind()) }

// meter is one such filter, with its options.
type meter struct {
	graph.Filter
	graph *filterGraph
	place int

	sync               syncing
	models, features   []string // as Options has them
	log                vmafpipe.Log
	pool               string
	threads, subsample int
	statsFile          string
	// ignored describes what FFmpeg ignores in silence.
	ignored []string

	frames []vmafpipe.Frame // for xpsnr
	rgb    bool
}

// referencePad is the input whose pictures are the original. xpsnr takes its weights from its first.
func (m *meter) referencePad() int {
	if m.Kind() == xpsnr {
		return 0
	}
	return 1
}

// tag starts a line of the log, as the filter's would.
func (m *meter) tag() string {
	if m.Name != m.Kind() {
		return fmt.Sprintf("[%s @ vmaf-pipe]", m.Name)
	}
	return fmt.Sprintf("[Parsed_%s_%d @ vmaf-pipe]", m.Name, m.place)
}

var (
	// libvmafOptions are in the order in which they may be given without their names.
	libvmafOptions = []string{"log_path", "log_fmt", "pool", "n_threads", "n_subsample", "model", "feature"}
	syncOptions    = []string{"eof_action", "shortest", "repeatlast", "ts_sync_mode"}
	// oldFeatures are switches of FFmpeg before 6.1, which scripts still use.
	oldFeatures = map[string]string{"psnr": "psnr", "ssim": "float_ssim", "ms_ssim": "float_ms_ssim"}
)

func newMeter(g *filterGraph, place int) (*meter, error) {
	m := &meter{Filter: g.Filters[place], graph: g, place: place, log: vmafpipe.Log{Format: "xml"}, pool: "mean"}
	own, set := libvmafOptions, m.setLibvmaf
	if m.Kind() == xpsnr {
		own, set, m.features = []string{"stats_file"}, m.setXPSNR, []string{xpsnr}
	}
	options, err := m.Options(own...)
	if err != nil {
		return nil, fault.Usage("%w", err)
	} else if len(m.Inputs) > 2 {
		return nil, fault.Usage("it takes two inputs, and has %d labels", len(m.Inputs))
	}
	given := map[string]string{}
	for _, o := range options {
		if !slices.Contains(syncOptions, o.Key) {
			given[o.Key] = o.Value
		} else if err := m.sync.set(o); err != nil {
			return nil, err
		}
	}
	if err := set(given); err != nil {
		return nil, err
	}
	for _, o := range options {
		if _, left := given[o.Key]; left {
			return nil, fault.Usage("the option %q cannot be honoured%s", o.Key, fault.Suggestion(o.Key, slices.Concat(own, syncOptions)))
		}
	}
	_, err = plan.DefaultLibrary().Resolve(context.Background(), m.models, m.features)
	return m, err
}

// take removes an option from those that are still to be honoured.
func take(given map[string]string, key string) (value string, found bool) {
	value, found = given[key]
	delete(given, key)
	return value, found
}

func (m *meter) setXPSNR(given map[string]string) error {
	short, _ := take(given, "f")
	long, _ := take(given, "stats_file")
	m.statsFile = cmp.Or(long, short)
	return nil
}

func (m *meter) setLibvmaf(given map[string]string) error {
	m.log.Path, _ = take(given, "log_path")
	choose := func(key string, to *string, choices ...string) {
		if value, found := take(given, key); slices.Contains(choices, value) {
			*to = value
		} else if found {
			m.ignored = append(m.ignored, fmt.Sprintf("%s is %q, and so means %s; there are %s", key, value, *to, strings.Join(choices, ", ")))
		}
	}
	choose("log_fmt", &m.log.Format, "xml", "json", "csv", "sub")
	choose("pool", &m.pool, "mean", "min", "harmonic_mean")
	count := func(key string, to *int, least int) (err error) {
		if value, found := take(given, key); found {
			if *to, err = strconv.Atoi(value); err != nil || *to < least {
				return fault.Usage("%s is %q, but must be a whole number from %d", key, value, least)
			}
		}
		return nil
	}
	return cmp.Or(count("n_threads", &m.threads, 0), count("n_subsample", &m.subsample, 1), m.setModels(given), m.setFeatures(given))
}

// takeSwitch is take for an option that is off unless it is given.
func takeSwitch(given map[string]string, key string) (bool, error) {
	value, found := take(given, key)
	if !found {
		return false, nil
	}
	return parseSwitch(graph.Option{Key: key, Value: value})
}

func parseSwitch(o graph.Option) (bool, error) {
	switch strings.ToLower(o.Value) {
	case "1", "true", "y", "yes", "on", "enable", "enabled":
		return true, nil
	case "0", "false", "n", "no", "off", "disable", "disabled":
		return false, nil
	}
	return false, fault.Usage("%s is %q, but must be 0 or 1", o.Key, o.Value)
}

// dictionaries reads the value of model or feature.
func dictionaries(text string) (all [][]graph.Option, _ error) {
	for part := range strings.SplitSeq(text, "|") {
		options, err := graph.Dictionary(part)
		if err != nil {
			return nil, fault.Usage("%w", err)
		} else if len(options) > 0 {
			all = append(all, options)
		}
	}
	return all, nil
}

// spec writes options as --model and --feature take them.
func spec(options []graph.Option) string {
	var parts []string
	for _, o := range options {
		parts = append(parts, o.Key+"="+strings.ReplaceAll(o.Value, ":", `\:`))
	}
	return strings.Join(parts, ":")
}

func (m *meter) setModels(given map[string]string) error {
	text, found := take(given, "model")
	models, err := dictionaries(text)
	if !found {
		models = [][]graph.Option{{{Key: "version", Value: model.Default}}}
		// These three are from FFmpeg before 6.1.
		if path, found := take(given, "model_path"); found {
			models[0][0] = graph.Option{Key: "path", Value: path}
		}
		phone, phoneErr := takeSwitch(given, "phone_model")
		transform, transformErr := takeSwitch(given, "enable_transform")
		if err = cmp.Or(phoneErr, transformErr); phone || transform {
			models[0] = append(models[0], graph.Option{Key: "enable_transform", Value: "true"})
		}
	}
	for _, options := range models {
		hasVersion := slices.ContainsFunc(options, func(o graph.Option) bool { return o.Key == "version" })
		m.models = append(m.models, spec(slices.DeleteFunc(options, func(o graph.Option) bool {
			ignored := !strings.Contains(o.Key, ".")
			switch o.Key {
			case "version", "name":
				ignored = false
			case "path":
				ignored = hasVersion
			case "enable_transform", "disable_clip":
				ignored = o.Value != "true" && o.Value != "false"
			}
			if ignored {
				m.ignored = append(m.ignored, fmt.Sprintf("the model's %s=%s has no effect, as in FFmpeg", o.Key, o.Value))
			}
			return ignored
		})))
	}
	return err
}

func (m *meter) setFeatures(given map[string]string) error {
	text, _ := take(given, "feature")
	features, err := dictionaries(text)
	for _, options := range features {
		i := slices.IndexFunc(options, func(o graph.Option) bool { return o.Key == "name" })
		if i < 0 {
			return fault.Usage("the feature %q lacks name=", spec(options))
		}
		feature := options[i].Value
		if len(options) > 1 {
			feature += "=" + spec(slices.Delete(options, i, i+1))
		}
		m.features = append(m.features, feature)
	}
	for _, key := range []string{"psnr", "ssim", "ms_ssim"} {
		on, switchErr := takeSwitch(given, key)
		if err = cmp.Or(err, switchErr); on {
			m.features = append(m.features, oldFeatures[key])
		}
	}
	return err
}

// syncing is what a filter's options state about pairing.
type syncing struct {
	// ends are those about the videos' ends, as they were given.
	ends []graph.Option
	// action is eof_action, and mode is ts_sync_mode, by their names; "" if they are not stated.
	action, mode         string
	shortest, repeatLast *bool
}

func (s *syncing) set(o graph.Option) (err error) {
	choose := func(names ...string) (string, error) {
		if i, err := strconv.Atoi(o.Value); err == nil && i >= 0 && i < len(names) {
			return names[i], nil
		} else if !slices.Contains(names, o.Value) {
			return "", fault.Usage("%s is %q, but must be one of %s", o.Key, o.Value, strings.Join(names, ", "))
		}
		return o.Value, nil
	}
	switch o.Key {
	case "ts_sync_mode":
		s.mode, err = choose("default", "nearest")
		return err
	case "eof_action":
		s.action, err = choose("repeat", "endall", "pass")
	case "shortest":
		s.shortest = new(bool)
		*s.shortest, err = parseSwitch(o)
	case "repeatlast":
		s.repeatLast = new(bool)
		*s.repeatLast, err = parseSwitch(o)
	}
	s.ends = append(s.ends, o)
	return err
}

// stops reports whether scoring is to stop with the shorter video.
func (s *syncing) stops() bool {
	return s.action == "endall" || s.action == "pass" || s.shortest != nil && *s.shortest || s.repeatLast != nil && !*s.repeatLast
}

// repeats reports whether the shorter video's last frame is asked to stand in for those that it lacks.
func (s *syncing) repeats() bool { return !s.stops() && (s.action != "" || s.repeatLast != nil) }
