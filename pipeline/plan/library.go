package plan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

// maxParsed bounds a Library whose callers bring ever new model files.
const maxParsed = 64

// Library resolves requests, and parses each model once. Any goroutine may call it.
type Library struct {
	store model.Store

	mu     sync.Mutex
	parsed map[string]*model.Model // by Model.Digest
}

// NewLibrary returns a library that finds published models in a store.
func NewLibrary(store model.Store) *Library {
	return &Library{store: store, parsed: map[string]*model.Model{}}
}

// load reads a model file each time, since it may have changed. A published model's checksum is known beforehand.
func (l *Library) load(ctx context.Context, spec modelSpec) (m Model, err error) {
	var data []byte
	var published model.Published
	var sum string
	if spec.path != "" {
		if data, err = model.ReadFile(spec.path); err != nil {
			return m, fault.InFile(spec.path, err)
		}
		m.Source, sum = spec.path, fmt.Sprintf("%x", sha256.Sum256(data))
	} else {
		if published, err = lookUp(spec.version); err != nil {
			return m, err
		}
		m.Source, sum = published.Version, published.SHA256
	}
	m.Digest = fmt.Sprintf("%.16s enable_transform=%t disable_clip=%t", sum, spec.enableTransform, spec.disableClip)
	l.mu.Lock()
	m.Model = l.parsed[m.Digest]
	l.mu.Unlock()
	if m.Model != nil {
		return m, nil
	}

	if spec.path == "" {
		if data, err = l.store.Get(ctx, published); err != nil {
			return m, err
		}
	}
	if m.Model, err = model.Parse(data); err != nil {
		return m, fault.InFile(m.Source, err)
	}
	if spec.enableTransform {
		m.EnableTransform()
	}
	if spec.disableClip {
		m.DisableClip()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.parsed) == maxParsed {
		clear(l.parsed)
	}
	l.parsed[m.Digest] = m.Model
	return m, nil
}

func lookUp(version string) (model.Published, error) {
	published, ok := model.Lookup(version)
	if ok {
		return published, nil
	}
	var names []string
	for _, p := range model.Catalog {
		names = append(names, p.Short, p.Version)
	}
	return published, fault.Usage("there is no model %q%s; `vmaf-pipe models` lists them, and path= names a file",
		version, fault.Suggestion(version, names))
}

// DefaultLibrary returns a library that looks for published models where the environment says.
func DefaultLibrary() *Library { return NewLibrary(model.DefaultStore()) }
