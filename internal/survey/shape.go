package survey

import (
	"cmp"
	"image"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const (
	// Pictures are compared on a grid with so many cells along its longer side: roughly for a search, and else finely.
	roughCells, fineCells = 24, 128
	// A usual edit is taken for what happened if its mismatch is less than likelier times that of plain scaling.
	// Any other edit, and any edit of a picture that kept its shape, must reach surer.
	likelier, surer = 0.9, 0.4
	// worstFit is the mismatch on the rough grid beyond which two pictures are not shown to be the same.
	worstFit = 0.05
)

// DisplayAspect is a picture's width over its height, as a player shows it.
func DisplayAspect(i decode.Info) float64 {
	return float64(i.Format.Width) / float64(i.Format.Height) * cmp.Or(i.PixelAspect, 1)
}

// sameShape reports whether scaling alone, with the size rounded to even numbers, explains both videos' sizes.
func (s *Subject) sameShape() bool {
	a, b := s.Videos[ref].Info, s.Videos[dis].Info
	if a.Format.Width == b.Format.Width && a.Format.Height == b.Format.Height {
		return true
	}
	// Sizes that are close are those of padding, or of a few rows cropped.
	if near(float64(a.Format.Width), float64(b.Format.Width), 0.12) && near(float64(a.Format.Height), float64(b.Format.Height), 0.12) {
		return false
	}
	rounding := 2 / float64(min(a.Format.Width, a.Format.Height, b.Format.Width, b.Format.Height))
	stored := near(float64(a.Format.Width*b.Format.Height), float64(b.Format.Width*a.Format.Height), rounding)
	return stored || near(DisplayAspect(a), DisplayAspect(b), rounding)
}

// shapeInDoubt reports whether the sizes, or bars on one side alone, say that a picture may be a part of the other.
func (s *Subject) shapeInDoubt(firsts [2]*Picture) bool {
	if !s.sameShape() {
		return true
	}
	a, b := firsts[ref].litArea(), firsts[dis].litArea()
	share := func(part, whole int) float64 { return float64(part) / float64(whole) }
	return !near(share(a.Dx(), firsts[ref].width), share(b.Dx(), firsts[dis].width), 0.04) ||
		!near(share(a.Dy(), firsts[ref].height), share(b.Dy(), firsts[dis].height), 0.04)
}

// A placing says where the distorted picture lies in the reference's. It may reach beyond that, with bars or padding.
type placing = area

// common returns the area that both pictures show, in each.
func common(p placing, pictures [2]*Picture) (areas [2]area) {
	whole := [2]area{areaOf(pictures[ref].bounds()), areaOf(pictures[dis].bounds())}
	for axis, along := range p {
		shared, scale := interval{max(along.from, 0), min(along.to, whole[ref][axis].to)}, whole[dis][axis].to/along.length()
		areas[ref][axis], areas[dis][axis] = shared, interval{(shared.from - along.from) * scale, (shared.to - along.from) * scale}
	}
	return areas
}

// fitting compares the two pictures of one moment.
type fitting [2]*Picture

func (f fitting) mismatchOf(areas [2]area, cells int) float64 {
	smaller := areas[dis]
	if areas[ref][0].length()*areas[ref][1].length() < smaller[0].length()*smaller[1].length() {
		smaller = areas[ref]
	}
	grid := gridOf(smaller, cells, 2)
	return mismatch(f[ref].cells(areas[ref], grid), f[dis].cells(areas[dis], grid))
}

func (f fitting) mismatch(p placing, cells int) float64 {
	areas := common(p, f)
	// The common area spans a fifth of each picture at least.
	for side, a := range areas {
		if !(a[0].length() >= float64(f[side].width)/5 && a[1].length() >= float64(f[side].height)/5) {
			return math.Inf(1)
		}
	}
	return f.mismatchOf(areas, cells)
}

// unit is the step in which an edit is measured along an axis: a sample of the picture that was cropped.
func (f fitting) unit(p placing, axis int) float64 {
	if p[axis].length() > areaOf(f[ref].bounds())[axis].length() {
		return p[axis].length() / areaOf(f[dis].bounds())[axis].length()
	}
	return 1
}

// slide returns the best placing of a size, in which along each axis one picture holds the other.
func (f fitting) slide(size [2]float64) placing {
	whole := areaOf(f[ref].bounds())
	p := placing{{0, size[0]}, {0, size[1]}}
	var room, units [2]float64
	var steps, strides, at [2]int
	for axis := range p {
		room[axis], units[axis] = whole[axis].length()-size[axis], f.unit(p, axis)
		steps[axis] = int(math.Abs(room[axis])/units[axis] + 0.5)
		strides[axis] = max(int(min(size[axis], whole[axis].length())/units[axis]/roughCells/2), 1)
	}
	placed := func(at [2]int) (p placing) {
		for axis := range p {
			from := math.Copysign(float64(at[axis])*units[axis], room[axis])
			p[axis] = interval{from, from + size[axis]}
		}
		return p
	}
	search := func(from, to [2]int, cells int) {
		least := math.Inf(1)
		for y := max(from[1], 0); y <= min(to[1], steps[1]); y += strides[1] {
			for x := max(from[0], 0); x <= min(to[0], steps[0]); x += strides[0] {
				if e := f.mismatch(placed([2]int{x, y}), cells); e < least {
					at, least = [2]int{x, y}, e
				}
			}
		}
	}
	search([2]int{}, steps, roughCells)
	for finer := true; finer; {
		from, to := [2]int{at[0] - strides[0] - 1, at[1] - strides[1] - 1}, [2]int{at[0] + strides[0] + 1, at[1] + strides[1] + 1}
		strides = [2]int{max(strides[0]/3, 1), max(strides[1]/3, 1)}
		search(from, to, fineCells)
		finer = strides != [2]int{1, 1}
	}
	// Encoders pad and crop at the far edges or evenly, and by whole chroma samples. Noise does not overrule that.
	least := f.mismatch(placed(at), fineCells)
	for _, usual := range [][2]int{{}, {steps[0] / 2 &^ 1, steps[1] / 2 &^ 1}, {at[0] &^ 1, at[1] &^ 1}, {(at[0] + 1) &^ 1, (at[1] + 1) &^ 1}} {
		if f.mismatch(placed(usual), fineCells)*likelier <= least {
			return placed(usual)
		}
	}
	return placed(at)
}

// refine moves each edge of a placing for as long as that makes it fit better.
func (f fitting) refine(p placing) placing {
	least := f.mismatch(p, fineCells)
	for stride := float64(max(f[ref].width, f[ref].height) / 64); stride >= 0.25; stride /= 2 {
		for round, moved := 0, true; moved && round < 16; round++ {
			moved = false
			for axis := range p {
				for _, by := range []interval{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}} {
					tried := p
					tried[axis] = interval{p[axis].from + by.from*stride, p[axis].to + by.to*stride}
					if e := f.mismatch(tried, fineCells); e < least {
						p, least, moved = tried, e, true
					}
				}
			}
		}
	}
	return p
}

// litToLit is the placing that lays the pictures over each other without their bars.
func (f fitting) litToLit() (p placing) {
	a, b, whole := areaOf(f[ref].litArea()), areaOf(f[dis].litArea()), areaOf(f[dis].bounds())
	for axis := range p {
		scale := a[axis].length() / b[axis].length()
		from := a[axis].from - b[axis].from*scale
		p[axis] = interval{from, from + whole[axis].length()*scale}
	}
	return p
}

// nests reports whether, along each axis, the common area holds all that one of the pictures shows.
// If both lose something, the picture has moved, as in a pan at another time, and nobody has cropped it.
func (f fitting) nests(p placing) bool {
	const rounding = 1.5
	areas := common(p, f)
	holds := func(side, axis int) bool {
		lit := areaOf(f[side].litArea())[axis]
		return areas[side][axis].from <= lit.from+rounding && areas[side][axis].to >= lit.to-rounding
	}
	return (holds(ref, 0) || holds(dis, 0)) && (holds(ref, 1) || holds(dis, 1))
}

// crops rounds the common area of a placing to whole samples.
func (f fitting) crops(p placing) (crops [2]image.Rectangle) {
	for side, a := range common(p, f) {
		round := func(x float64) int { return int(math.Round(x)) }
		if crops[side] = image.Rect(round(a[0].from), round(a[1].from), round(a[0].to), round(a[1].to)); crops[side] == f[side].bounds() {
			crops[side] = image.Rectangle{}
		}
	}
	return crops
}

func (f fitting) mismatchAfter(crops [2]image.Rectangle, cells int) float64 {
	return f.mismatchOf([2]area{f[ref].kept(crops[ref]), f[dis].kept(crops[dis])}, cells)
}

// edits returns the placings that the usual edits give: a crop or padding with no scaling, or along one axis.
func (s *Subject) edits(f fitting) (placings []placing) {
	width, height := float64(f[ref].width), float64(f[ref].height)
	sizes := [][2]float64{{float64(f[dis].width), float64(f[dis].height)}}
	stored := sizes[0][0] / sizes[0][1]
	for _, aspect := range []float64{stored, DisplayAspect(s.Videos[dis].Info) / cmp.Or(s.Videos[ref].Info.PixelAspect, 1)} {
		for _, size := range [][2]float64{{width, width / aspect}, {height * aspect, height}} {
			if size != sizes[0] && (len(sizes) < 3 || aspect != stored) {
				sizes = append(sizes, size)
			}
		}
	}
	for _, size := range sizes {
		placings = append(placings, f.slide(size))
	}
	return placings
}

// commonArea finds the crops that leave both videos the same picture.
func (s *Subject) commonArea(seen glimpse) (crops [2]image.Rectangle, _ error) {
	f := fitting{seen.partner(), seen[dis][0]} // a neighbour in time would make a pan look like a crop
	if !f[dis].hasContrast() {
		return crops, nil // there is nothing that could be misplaced
	}
	found, least := s.fit(f)
	if best := seen.bestReference(found); best != f[ref] {
		f[ref] = best
		found, least = s.fit(f)
	}
	if least > worstFit && !near(DisplayAspect(s.Videos[ref].Info), DisplayAspect(s.Videos[dis].Info), 0.02) {
		return crops, fault.Input("%s and %s have the display aspects %.3g and %.3g, and neither shows a crop or a squeeze of the other; "+
			"--ref-filter and --dis-filter can give them one shape, and --as-stored stretches the one to the other",
			fault.Name(s.Videos[ref].Name), fault.Name(s.Videos[dis].Name), DisplayAspect(s.Videos[ref].Info), DisplayAspect(s.Videos[dis].Info))
	} else if least > worstFit {
		return crops, nil // the check of the pairs will say what is wrong
	}
	return found, nil
}

// fit returns the crops that fit best, and their mismatch on the rough grid.
func (s *Subject) fit(f fitting) (crops [2]image.Rectangle, rough float64) {
	best := areaOf(f[ref].bounds())
	least := f.mismatch(best, fineCells)
	factor := likelier
	if s.sameShape() {
		factor = surer
	}
	bar := factor * least
	for _, p := range s.edits(f) {
		// Of two that fit about as well, the first is the simpler.
		if e := f.mismatchAfter(f.crops(p), fineCells); e < bar {
			best, least, bar = p, e, likelier*e
		}
	}
	bar = surer * least
	for _, p := range []placing{f.refine(f.litToLit()), f.refine(best)} {
		if e := f.mismatchAfter(f.crops(p), fineCells); e < bar && f.nests(p) && !math.IsInf(f.mismatch(p, roughCells), 1) {
			best, bar = p, e
		}
	}
	crops = f.crops(best)
	return crops, f.mismatchAfter(crops, roughCells)
}

// bestReference returns the reference picture that the first distorted one shows.
func (g glimpse) bestReference(crops [2]image.Rectangle) *Picture {
	best := g.partner()
	least := fitting{best, g[dis][0]}.mismatchAfter(crops, fineCells)
	for _, p := range g[ref] {
		if e := (fitting{p, g[dis][0]}).mismatchAfter(crops, fineCells); e < least {
			best, least = p, e
		}
	}
	return best
}
