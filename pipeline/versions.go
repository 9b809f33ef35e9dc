package pipeline

import (
	"fmt"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// reading is the version that a pass reads of the reference and of the distorted input.
type reading [2]int

// scored is the conversion of a side's frames to the plan's format.
func (c *Config) scored(side int) frame.Conversion {
	conversion := c.Convert[side]
	conversion.Format = c.Plan.Format
	return conversion
}

// ReadsChroma reports whether the run needs more than the luma of a side's frames.
func (c *Config) ReadsChroma(side int) bool {
	ref, dis := c.Plan.Planes(true)
	return c.Hold[side] || [2]frame.PlaneSet{ref, dis}[side]&frame.ChromaPlanes != 0 ||
		slices.ContainsFunc(c.Plan.Passes, func(p kernels.Pass) bool { return p.Derived[side] != frame.Conversion{} })
}

// addLoaders gives each side a loader of the scored picture, and one of each picture that passes derive.
func (r *run) addLoaders() error {
	var device *transfers
	if r.scope != nil {
		device = newTransfers(r.scope, r.Plan.Format)
	}
	r.readings = make([]reading, len(r.Plan.Passes))
	for side := range r.loaders {
		loaders := []*loader{{conversion: r.scored(side), sets: r.CPU, device: device}}
		for i, p := range r.Plan.Passes {
			planes, version := [2]frame.PlaneSet{p.Ref, p.Dis}[side], &r.readings[i][side]
			if derived := p.Derived[side]; derived != (frame.Conversion{}) {
				if *version = slices.IndexFunc(loaders, func(l *loader) bool { return l.conversion == derived }); *version < 0 {
					*version, loaders = len(loaders), append(loaders, &loader{conversion: derived, sets: r.CPU, device: device})
				}
			}
			l := loaders[*version]
			if p.EveryFrame {
				l.everyFrame |= planes
			}
			if device == nil || p.GPU == nil {
				l.onHost |= planes
			} else {
				l.onDevice |= planes
			}
		}
		if len(loaders) > kernels.MaxVersions {
			return fmt.Errorf("the models and features need each frame in %d forms, past the limit of %d", len(loaders), kernels.MaxVersions)
		}
		for _, l := range loaders[1:] {
			if l.conversion.To.Matrix == frame.ICtCp {
				l.ictcp = &ictcpLoader{to: l}
			}
		}
		r.loaders[side] = loaders
	}
	return nil
}
