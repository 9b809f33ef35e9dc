package worst

import (
	"cmp"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// Shortlist keeps something, such as their pictures, of the few frames that a Choice is likely to want when the run is over.
type Shortlist[T any] struct{ lists []*ranking[T] }

// ranking has the worst frame of each of the worst few groups of frames.
type ranking[T any] struct {
	measure
	column int
	// group is the number of a frame's group, or negative for a frame that is of no interest.
	group   func(f report.Frame, value float64) int
	entries []entry[T] // the worst first
}

type entry[T any] struct {
	pair, group int
	badness     float64
	kept        T
}

// MostKept is the most frames that a shortlist keeps in a run with so many gates.
func MostKept(gates int) int { return scenesShown * (2 + gates) }

// NewShortlist ranks the scenes, the stretches of time within long ones, and the stretches that miss each gate.
func NewShortlist[T any](info report.Info, limits []pool.Limit, scenes *Scenes) *Shortlist[T] {
	s := &Shortlist[T]{}
	rank := func(m measure, group func(report.Frame, float64) int) {
		s.lists = append(s.lists, &ranking[T]{measure: m, column: info.Index(m.key), group: group})
	}
	rank(leadOf(info), func(f report.Frame, _ float64) int { return scenes.Of(f.Index) })
	rank(leadOf(info), func(f report.Frame, _ float64) int { return int(max(f.Time, 0) / dipsApart) })
	for _, l := range limits {
		stretch, missed := 0, time.Duration(0)
		rank(measure{l.Metric, l.Highest}, func(f report.Frame, value float64) int {
			if l.Misses == nil {
				return 0
			} else if !l.Misses(value) {
				return -1
			} else if f.Time-missed >= stretchesApart {
				stretch++
			}
			missed = f.Time
			return stretch
		})
	}
	return s
}

// Offer takes the next frame, which the scenes have seen. It calls keep, once, only if the frame gets onto the list.
func (s *Shortlist[T]) Offer(f report.Frame, keep func() (T, error)) (err error) {
	for _, r := range s.lists {
		value := f.Values[r.column]
		e := entry[T]{pair: f.Index, group: r.group(f, value), badness: r.badness(value)}
		// It must beat the frame of its own group or, if that has none and the ranking is full, the mildest.
		rival := slices.IndexFunc(r.entries, func(other entry[T]) bool { return other.group == e.group })
		if rival < 0 && len(r.entries) == scenesShown {
			rival = scenesShown - 1
		}
		if e.group < 0 || rival >= 0 && e.badness <= r.entries[rival].badness {
			continue
		}
		var has bool
		if e.kept, has = s.Of(f.Index); !has {
			if e.kept, err = keep(); err != nil {
				return err
			}
		}
		if rival >= 0 {
			r.entries = slices.Delete(r.entries, rival, rival+1)
		}
		r.entries = append(r.entries, e)
		slices.SortStableFunc(r.entries, func(a, b entry[T]) int { return cmp.Compare(b.badness, a.badness) })
	}
	return nil
}

// Of returns what is kept of a pair.
func (s *Shortlist[T]) Of(pair int) (kept T, ok bool) {
	for _, r := range s.lists {
		for _, e := range r.entries {
			if e.pair == pair {
				return e.kept, true
			}
		}
	}
	return kept, false
}

// Has is for Choice.Has.
func (s *Shortlist[T]) Has(pair int) bool {
	_, ok := s.Of(pair)
	return ok
}
