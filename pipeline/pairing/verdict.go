package pairing

import (
	"errors"
	"fmt"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// A sighting is what one distorted frame shows. It is a byte of flags and, with
// hinted, two bits for each shift. Shard files hold sightings, so the layout is fixed.
type sighting []byte

const (
	differs   = 1 << iota // from its partner at all
	unlike                // it shows another thing
	confirmed             // its partner fits better than the neighbours
	hinted
	idle   // it is blank or stands still, and so says nothing of what the video shows
	unsure // it is neither like its partner nor unlike
	frozen // it stands still while the reference moves

	against, towards = 1, 2 // a shift
	shifts           = 2*shiftReach + 1
	hintedSize       = 1 + (shifts+3)/4
)

func (s sighting) set(flag byte, holds bool) {
	if holds {
		s[0] |= flag
	}
}

func (s sighting) hint(shift int) byte { return s[1+shift/4] >> (shift % 4 * 2) & 3 }

func (s sighting) setHint(shift int, hint byte) { s[1+shift/4] |= hint << (shift % 4 * 2) }

// Shift is a stretch in which the distorted frames show other reference frames than their partners.
type Shift struct {
	Pair  int  // the first that showed it
	Pairs int  // how much later the true partner is; negative if it is earlier
	Early bool // no pair before it was seen to be right
}

// Evidence adds up the sightings of consecutive pairs.
type Evidence struct {
	pairs, confirmed, differences int
	like, unlike, unsure          int // of the pairs that are not idle
	frozen                        []int
	runs                          [shifts]struct{ first, length int }
	shift                         *Shift
}

func (e *Evidence) add(s sighting) {
	pair := e.pairs
	if e.pairs++; s[0]&differs != 0 {
		e.differences++
	}
	if s[0]&frozen != 0 {
		e.frozen = append(e.frozen, pair)
	}
	switch {
	case s[0]&idle != 0:
	case s[0]&unlike != 0:
		e.unlike++
	case s[0]&unsure != 0:
		e.unsure++
	default:
		e.like++
	}
	switch {
	case e.shift != nil:
	case s[0]&confirmed != 0:
		e.confirmed++
		clear(e.runs[:])
	case s[0]&hinted != 0:
		for i := range e.runs {
			switch run := &e.runs[i]; s.hint(i) {
			case against:
				run.length = 0
			case towards:
				if run.length++; run.length == 1 {
					run.first = pair
				}
			}
		}
		e.conclude(shiftRun)
	}
}

// Replay adds what a Check has recorded of the next pairs.
func (e *Evidence) Replay(record []byte, pairs int) error {
	end := e.pairs + pairs
	for len(record) > 0 {
		size := 1
		if record[0]&hinted != 0 {
			size = hintedSize
		}
		if size > len(record) {
			break
		}
		e.add(record[:size])
		record = record[size:]
	}
	if len(record) > 0 || e.pairs != end {
		return errors.New("its record of the pictures does not cover its frames")
	}
	return nil
}

// conclude names the shift with the longest run, if that is long enough. Of equals it takes the smallest.
func (e *Evidence) conclude(needed int) {
	for size := 1; size <= shiftReach; size++ {
		for _, shift := range []int{size, -size} {
			if run := e.runs[shift+shiftReach]; run.length >= needed {
				e.shift, needed = &Shift{run.first, shift, e.confirmed == 0}, run.length+1
			}
		}
	}
}

// Verdict is what the pictures of a run show.
type Verdict struct {
	Shift *Shift // the first, if any
	// Identical says that no difference was seen; Unrelated, that most pairs show different things.
	Identical, Unrelated bool
	// Frozen lists the pairs whose distorted picture stood still while the reference moved.
	Frozen []int
}

// Certain returns the shift that these pairs show, whatever pairs surround them, or nil.
func (e *Evidence) Certain() *Shift { return e.shift }

// Verdict judges a whole run. surplus is by how many frames the reference outlasts a distorted video of its rate.
func (e *Evidence) Verdict(surplus int) Verdict {
	// A short clip cannot give a long run.
	if e.shift == nil && e.confirmed == 0 {
		e.conclude(min(max(e.pairs/2, 3), shiftRun))
	}
	// Nor can a slip near the end. A poor encode lags but never leads, and a slip shows in the lengths.
	for shift := shiftReach; shift >= -ToleratedLeftOver && e.shift == nil; shift-- {
		run := e.runs[shift+shiftReach]
		if shift > 0 && run.length >= 3 && run.first >= e.pairs-shiftRun || shift == surplus && run.length >= 1+int(kernels.Flag(shift < 0)) {
			e.shift = &Shift{run.first, shift, e.confirmed == 0}
		}
	}
	// Unsure pairs count for less once the unlike ones are as many as a shift takes.
	others := e.like + e.unsure
	unrelated := e.unlike > others || e.unlike >= shiftRun && e.unlike > e.like && 4*e.unlike > others
	return Verdict{e.shift, e.differences == 0, unrelated, e.frozen}
}

// Terms are how a run was paired, as far as the words for a shift depend on it.
type Terms struct {
	Ratio   float64 `json:"ratio"`
	Skip    int     `json:"skip"` // of the distorted video
	Offset  int     `json:"offset"`
	Tracked bool    `json:"tracked"` // by ByPicture
	// Chosen says that the user has set the pairing, so pictures that do not match are only a warning.
	Chosen bool `json:"chosen"`
}

// Explain says what is wrong with the pairs and what mends it, or returns "". names are those of the two inputs.
func (t Terms) Explain(v Verdict, names [2]string) string {
	ref, dis, s := fault.Name(names[Ref]), fault.Name(names[Dis]), v.Shift
	switch text := ref + " and " + dis + " show different pictures"; {
	case s != nil:
	case !v.Unrelated:
		return ""
	case t.Chosen:
		return text
	case t.Tracked:
		return text + " at every offset; is one the wrong file, or mirrored?"
	default:
		return text + "; if one starts much later, --offset auto finds it, and --offset 0 scores them as they are"
	}
	frames := int(math.Round(float64(s.Pairs) * t.Ratio))
	text := fmt.Sprintf("%s loses sync with %s at its frame %d, by %+d frames", dis, ref, s.Pair+t.Skip, frames)
	switch {
	case t.Tracked:
		return text + ", which is more than --offset auto could follow"
	case t.Ratio != 1:
		return text + "; --offset auto follows the pictures, and --pair index suits a frame rate that is stated wrongly"
	case s.Early:
		return fmt.Sprintf("%s is shifted against %s by %+d frames, from its frame %d; --offset %d mends that, and --offset auto finds it",
			dis, ref, frames, s.Pair+t.Skip, t.Offset+frames)
	}
	return text + "; --offset auto follows dropped and repeated frames"
}
