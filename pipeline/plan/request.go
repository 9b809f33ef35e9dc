// Package plan turns the models and features that a run asks for into passes,
// and the passes' results into each frame's values.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

// Request is what a run asks for, checked as far as it can be before the pictures are known.
type Request struct {
	Models []Model
	wanted []wanted
}

// Model is a model of a run.
type Model struct {
	Name   string // its key in logs
	Source string // its version or path
	// Digest is equal for models that predict alike, wherever their files are.
	Digest string
	*model.Model
	inputs [][]string // the log keys of each member's features
}

type wanted struct {
	definition *extractors.Definition
	options    extractors.Options
}

// Resolve is Library.Resolve for a single run.
func Resolve(ctx context.Context, store model.Store, models, features []string) (*Request, error) {
	return NewLibrary(store).Resolve(ctx, models, features)
}

// Resolve loads models and checks options, both written as for libvmaf's command line.
func (l *Library) Resolve(ctx context.Context, models, features []string) (*Request, error) {
	r := &Request{}
	for _, text := range models {
		spec, err := parseModel(text)
		if err != nil {
			return nil, fault.Usage("model %q: %w", text, err)
		}
		m, err := l.load(ctx, spec)
		if err != nil {
			return nil, err
		}
		if err := r.addModel(m, spec); err != nil {
			return nil, fault.Usage("model %s: %w", fault.Name(m.Source), err)
		}
	}
	for _, text := range features {
		if err := r.addFeature(text); err != nil {
			return nil, fault.Usage("--feature: %w", err)
		}
	}
	if len(r.wanted) == 0 {
		return nil, fault.Usage("there is nothing to compute: name a feature with --feature, or leave out -n")
	}
	return r, nil
}

func (r *Request) addModel(m Model, spec modelSpec) error {
	taken := func(name string) bool {
		return slices.ContainsFunc(r.Models, func(other Model) bool { return other.Name == name })
	}
	if m.Name = cmp.Or(spec.name, "vmaf"); spec.name == "" && taken(m.Name) {
		m.Name = m.Source
	}
	if taken(m.Name) {
		return fmt.Errorf("another model is named %q too: give each its own name=", m.Name)
	}
	overrides := map[*extractors.Definition]map[string]string{}
	for name, options := range spec.overrides {
		d, err := definitionNamed(name)
		if err != nil {
			return err
		}
		if _, err := (&extractors.Definition{Name: d.Name, Options: d.Options}).Parse(options); err != nil {
			return err
		}
		overrides[d] = options
	}
	for _, member := range m.Members() {
		var keys []string
		for _, feature := range member.Features {
			i := slices.IndexFunc(Definitions, func(d *extractors.Definition) bool { return d.Provides[feature.Name] != "" })
			if i < 0 {
				return fmt.Errorf("it needs the feature %q, which vmaf-pipe does not compute", feature.Name)
			}
			d, given := Definitions[i], maps.Clone(feature.Options)
			maps.Copy(given, overrides[d])
			options, err := r.want(d, given)
			if err != nil {
				return err
			}
			keys = append(keys, d.Provides[feature.Name]+options.Suffix())
		}
		m.inputs = append(m.inputs, keys)
	}
	r.Models = append(r.Models, m)
	return nil
}

func (r *Request) addFeature(text string) error {
	name, given, err := parseFeature(text)
	if err != nil {
		return err
	}
	d, err := definitionNamed(name)
	if err != nil {
		return err
	}
	_, err = r.want(d, given)
	return err
}

// want adds an extractor, unless one with the same log keys is there.
func (r *Request) want(d *extractors.Definition, given map[string]string) (extractors.Options, error) {
	options, err := d.Parse(given)
	if err != nil {
		return options, err
	}
	for _, w := range r.wanted {
		if w.definition == d && w.options.Suffix() == options.Suffix() {
			if err := w.options.Merge(options); err != nil {
				return options, fmt.Errorf("%s: %w", d.Name, err)
			}
			return options, nil
		}
	}
	r.wanted = append(r.wanted, wanted{d, options})
	return options, nil
}
