package still

import (
	"image"
	"math"
)

// side is that of the blocks in which two frames are compared, in pixels.
const side = 8

// block sums up a square of two frames. Samples count in the steps of 8 bits.
type block struct {
	pixels float64
	// luma and squares sum the reference's luma, and errors the squared differences of all three planes.
	luma, squares, errors float64
	// same and near count the distorted pixels that equal the one on their left, and that are within two steps of it.
	same, near float64
}

// harm is from 0 to 1. It sets the error against the reference's texture, which hides it.
func (b *block) harm() float64 {
	const smooth = 30 // a variance under which an area looks as if it had none
	mse, mean := b.errors/b.pixels, b.luma/b.pixels
	share := mse / (mse + max(b.squares/b.pixels-mean*mean, 0) + smooth)
	return share * share // so that one ruined spot outweighs a wide, faint loss
}

// banding is 1 for a block that is flat but for a few small steps, and else 0.
func (b *block) banding() float64 {
	if b.near == b.pixels && b.same < b.pixels && b.same >= 0.75*b.pixels {
		return 1
	}
	return 0
}

// Damage is how a distorted frame differs from its reference.
type Damage struct {
	bounds        image.Rectangle
	columns, rows int
	blocks        []block
	// totals holds the weight of all blocks above and to the left of each corner.
	totals []float64
}

// Compare takes two frames of one size, whose depths may differ. With banding it weighs the distorted
// frame's bands and not the differences, and the two may then be the same frame.
func Compare(reference, distorted *Still, banding bool) *Damage {
	bounds := distorted.Bounds()
	d := &Damage{bounds: bounds, columns: divideUp(bounds.Dx(), side), rows: divideUp(bounds.Dy(), side)}
	d.blocks = make([]block, d.columns*d.rows)
	inParallel(d.rows, func(row int) {
		blocks, ref, dis := d.blocks[row*d.columns:][:d.columns], make([]float32, bounds.Dx()), make([]float32, bounds.Dx())
		for y := row * side; y < min((row+1)*side, bounds.Dy()); y++ {
			for plane := range 3 {
				reference.row(ref, plane, 0, y)
				distorted.row(dis, plane, 0, y)
				if addErrors(blocks, ref, dis); plane == 0 {
					addLuma(blocks, ref)
				}
				if plane == 0 && banding {
					addSteps(blocks, dis)
				}
			}
		}
	})
	d.sum(map[bool]func(*block) float64{false: (*block).harm, true: (*block).banding}[banding])
	return d
}

// partOf returns the samples of a row that lie in one of its blocks.
func partOf(row []float32, block int) []float32 {
	return row[block*side : min((block+1)*side, len(row))]
}

func addErrors(blocks []block, ref, dis []float32) {
	for i := range blocks {
		sum, is := float32(0), partOf(dis, i)
		for x, was := range partOf(ref, i) {
			sum += (was - is[x]) * (was - is[x])
		}
		blocks[i].errors += float64(sum)
	}
}

func addLuma(blocks []block, ref []float32) {
	for i := range blocks {
		var sum, squares float32
		for _, luma := range partOf(ref, i) {
			sum, squares = sum+luma, squares+luma*luma
		}
		b := &blocks[i]
		b.pixels, b.luma, b.squares = b.pixels+float64(len(partOf(ref, i))), b.luma+float64(sum), b.squares+float64(squares)
	}
}

func addSteps(blocks []block, dis []float32) {
	for x, luma := range dis {
		if b, rise := &blocks[x/side], luma-dis[max(x-1, 0)]; rise == 0 {
			b.same, b.near = b.same+1, b.near+1
		} else if rise*rise <= 4 {
			b.near++
		}
	}
}

func (d *Damage) sum(weigh func(*block) float64) {
	stride := d.columns + 1
	d.totals = make([]float64, stride*(d.rows+1))
	for i := range d.blocks {
		corner := (i/d.columns+1)*stride + i%d.columns + 1
		d.totals[corner] = weigh(&d.blocks[i]) + d.totals[corner-1] + d.totals[corner-stride] - d.totals[corner-stride-1]
	}
}

// Near is the damage around a point: the sum of its means in three boxes, so that what is closer counts for more.
func (d *Damage) Near(p image.Point) (damage float64) {
	column, row, stride := p.X/side, p.Y/side, d.columns+1
	for _, reach := range [...]image.Point{{3, 2}, {8, 5}, {20, 11}} {
		left, right := max(column-reach.X, 0), min(column+reach.X+1, d.columns)
		top, bottom := max(row-reach.Y, 0), min(row+reach.Y+1, d.rows)
		// The whole box's area, or a corner of the frame would win with a quarter of the damage.
		area := float64((2*reach.X + 1) * (2*reach.Y + 1))
		damage += (d.totals[bottom*stride+right] - d.totals[bottom*stride+left] - d.totals[top*stride+right] + d.totals[top*stride+left]) / area
	}
	return damage
}

// Worst is the point with the most damage near it, or the middle of a frame that has none.
func (d *Damage) Worst() image.Point {
	worst := d.bounds.Max.Div(2)
	most := d.Near(worst)
	for i := range d.blocks {
		p := image.Pt(min(i%d.columns*side+side/2, d.bounds.Dx()-1), min(i/d.columns*side+side/2, d.bounds.Dy()-1))
		if damage := d.Near(p); damage > most {
			worst, most = p, damage
		}
	}
	return worst
}

// Map has no side longer than some pixels. Each is the root of the mean squared difference in its part of the frame, in steps of 8 bits.
func (d *Damage) Map(longest int) *image.Gray {
	step := divideUp(max(d.columns, d.rows), longest)
	picture := image.NewGray(image.Rect(0, 0, divideUp(d.columns, step), divideUp(d.rows, step)))
	cells := make([]block, len(picture.Pix))
	for i, b := range d.blocks {
		cell := &cells[picture.PixOffset(i%d.columns/step, i/d.columns/step)]
		cell.pixels, cell.errors = cell.pixels+b.pixels, cell.errors+b.errors
	}
	for i, cell := range cells {
		picture.Pix[i] = uint8(min(math.Sqrt(cell.errors/cell.pixels)+0.5, 255))
	}
	return picture
}

// Around returns the rectangle of a size that lies within some bounds, as nearly centred on a point as it can.
// It is smaller where the bounds are.
func Around(p, size image.Point, bounds image.Rectangle) image.Rectangle {
	size = image.Pt(min(size.X, bounds.Dx()), min(size.Y, bounds.Dy()))
	p = p.Sub(size.Div(2))
	p = image.Pt(min(max(p.X, bounds.Min.X), bounds.Max.X-size.X), min(max(p.Y, bounds.Min.Y), bounds.Max.Y-size.Y))
	return image.Rectangle{p, p.Add(size)}
}
