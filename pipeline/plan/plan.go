package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Plan is a request bound to one picture format, for one run.
//
// A frame's values are a row of Width numbers: each extractor's features in
// turn, then the models' scores. The log shows those that Columns lists.
type Plan struct {
	Format  frame.Format
	Passes  []kernels.Pass
	Width   int
	Keys    []string
	Columns []int // the place in a row of each key's value
	// Ahead is how many later frames Complete needs.
	Ahead int
	// Watch, if not nil, is shown every row that Complete has completed.
	Watch func(index int, row []float64)

	places     map[string]resultPlace // by the key of a pass that an extractor needs
	steps      []step
	predictors []predictor
	rows       func(index int) []float64 // as Complete was given them
}

// step is an extractor with its places in a row and in Passes.
type step struct {
	*extractors.Extractor
	feature    string // as --feature takes it
	metric     string
	display    int // as in wanted
	first      int
	results    []resultPlace
	everyFrame bool
	neighbours extractors.Neighbours
}

func (s *step) values(row []float64) []float64 { return row[s.first:][:len(s.Features)] }

// placeOf returns the place of a feature among the step's, or -1.
func (s *step) placeOf(key string) int {
	return slices.IndexFunc(s.Features, func(f extractors.Feature) bool { return f.Key == key })
}

// Bind sets the request up. The plan must be closed.
func (r *Request) Bind(setting extractors.Setting) (_ *Plan, err error) {
	p := &Plan{Format: setting.Format}
	defer func() {
		if err != nil {
			_ = p.Close()
		}
	}()
	for _, w := range r.wanted {
		e, err := w.bind(setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.definition.Name, err)
		}
		p.Add(e)
		last := &p.steps[len(p.steps)-1]
		last.metric, last.feature, last.display = w.definition.Name, w.feature(), w.display
	}
	if err := p.addKeys(r.Models); err != nil {
		return nil, err
	}
	return p, nil
}

// addKeys names the extractors' features, and adds the models' scores.
func (p *Plan) addKeys(models []Model) error {
	// The order of the keys is libvmaf's, which matters to readers of CSV.
	for _, temporal := range []bool{false, true} {
		for _, s := range p.steps {
			for i, feature := range s.Features {
				if feature.Key != "" && feature.Temporal == temporal {
					p.Keys, p.Columns = append(p.Keys, p.logKey(&s, feature.Key)), append(p.Columns, s.first+i)
				}
			}
		}
	}
	p.addModels(models)
	for i, key := range p.Keys {
		if slices.Index(p.Keys, key) != i {
			return fault.Usage("two values would have the log key %q", key)
		}
	}
	return nil
}

// Add adds an extractor whose features stay out of the log.
func (p *Plan) Add(e *extractors.Extractor) {
	s := step{Extractor: e, first: p.Width, everyFrame: true}
	s.neighbours = func(index int) []float64 {
		if row := p.rows(index); row != nil {
			return s.values(row)
		}
		return nil
	}
	for _, needed := range e.Passes {
		s.results, s.everyFrame = append(s.results, p.need(needed)), s.everyFrame && needed.EveryFrame
	}
	p.steps, p.Width, p.Ahead = append(p.steps, s), p.Width+len(e.Features), max(p.Ahead, e.Ahead)
}

// resultPlace is a part of the result of one of Passes.
type resultPlace struct{ pass, from, to int }

// need adds a pass, unless it is there or can be joined to one that is.
func (p *Plan) need(needed kernels.Pass) resultPlace {
	if place, known := p.places[needed.Key]; known {
		return place
	}
	place := resultPlace{len(p.Passes), 0, needed.ResultSize}
	for i, other := range p.Passes {
		if other.Join == nil || other.Derived != needed.Derived {
			continue
		}
		if both, ok := other.Join(needed); ok {
			p.Passes[i], place = both, resultPlace{i, other.ResultSize, both.ResultSize}
			break
		}
	}
	if place.pass == len(p.Passes) {
		p.Passes = append(p.Passes, needed)
	}
	if p.places == nil {
		p.places = map[string]resultPlace{}
	}
	p.places[needed.Key] = place
	return place
}

// Planes returns the planes that the passes read of a frame that subsampling keeps, or of one that it does not.
func (p *Plan) Planes(sampled bool) (ref, dis frame.PlaneSet) {
	for _, each := range p.Passes {
		if sampled || each.EveryFrame {
			ref, dis = ref|each.Ref, dis|each.Dis
		}
	}
	return ref, dis
}

// Fit leaves to the CPU the passes that need a kernel among those that a device lacks.
func (p *Plan) Fit(lacks []string) {
	fit := func(passes []kernels.Pass) {
		for i := range passes {
			if !passes[i].RunsWithout(lacks) {
				passes[i].GPU = nil
			}
		}
	}
	fit(p.Passes)
	for _, s := range p.steps {
		fit(s.Passes)
	}
}

// WithoutKernel names the metrics of which the CPU runs a pass even beside a device.
func (p *Plan) WithoutKernel() (names []string) {
	for _, s := range p.steps {
		if slices.ContainsFunc(s.Passes, func(each kernels.Pass) bool { return each.GPU == nil }) && !slices.Contains(names, s.metric) {
			names = append(names, s.metric)
		}
	}
	return names
}

// Residual fills a frame's row from the results of the passes that ran on it.
type Residual func(index int, sampled bool, results [][]byte, row []float64) error

// NewResidual allocates what one goroutine needs for all host residuals.
func (p *Plan) NewResidual() Residual {
	residuals := make([]extractors.Residual, len(p.steps))
	for i, s := range p.steps {
		residuals[i] = s.NewResidual()
	}
	var own [][]byte
	return func(index int, sampled bool, results [][]byte, row []float64) error {
		for i, s := range p.steps {
			if !sampled && !s.everyFrame {
				continue
			}
			own = own[:0]
			for _, place := range s.results {
				own = append(own, results[place.pass][place.from:place.to])
			}
			if err := residuals[i](index, own, s.values(row)); err != nil {
				return err
			}
		}
		return nil
	}
}

// Complete adds a frame's temporal features and, if it is sampled, its scores.
// It must see every frame in order. rows returns the rows from extractors.Reach
// before the frame to Ahead after it, and nil past either end of the run.
func (p *Plan) Complete(index int, sampled bool, rows func(index int) []float64) {
	p.rows = rows
	for i := range p.steps {
		if s := &p.steps[i]; s.Temporal != nil {
			s.Temporal(index, s.neighbours)
		}
	}
	if sampled {
		for i := range p.predictors {
			p.predictors[i].predict(rows(index))
		}
	}
	if p.Watch != nil {
		p.Watch(index, rows(index))
	}
}

// Aggregates returns the values of the whole run.
func (p *Plan) Aggregates() (aggregates []extractors.Aggregate) {
	for _, s := range p.steps {
		if s.Aggregates != nil {
			aggregates = append(aggregates, s.Aggregates()...)
		}
	}
	return aggregates
}

// Close closes the files that extractors write.
func (p *Plan) Close() (err error) {
	for _, s := range p.steps {
		if s.Close != nil {
			err = errors.Join(err, s.Close())
		}
	}
	return err
}
