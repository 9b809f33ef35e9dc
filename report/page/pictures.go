package page

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/report/still"
)

const (
	// A page aims at firstBytes, and nextBytes more for each further rendition. All but its series and pictures take about frameBytes.
	firstBytes, nextBytes, frameBytes = 1_700_000, 750_000, 150_000
	// The crops shrink from widestCrop to fit, but not past narrowestCrop.
	widestCrop, narrowestCrop = 512, 128
)

// figure is a moment with its pictures, which are nil where it has none.
type figure struct {
	Moment
	// Overviews and Crops are of the reference and of the distorted video.
	Overviews, Crops [2]*shown
	Map              *shown
	// Region is the crops' place in the frame.
	Region image.Rectangle
}

// Outline places the region on an overview.
func (f figure) Outline() template.CSS {
	percent := func(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
	r, size := f.Region, f.Study.Size
	return template.CSS(fmt.Sprintf("left: %.2f%%; top: %.2f%%; width: %.2f%%; height: %.2f%%",
		percent(r.Min.X, size.X), percent(r.Min.Y, size.Y), percent(r.Dx(), size.X), percent(r.Dy(), size.Y)))
}

// picture is one that the page stores.
type picture struct {
	id      int
	image   image.Image
	quality int // of JPEG, or 0 for PNG
	source  string
}

// shown is a picture in one place of the page. The first place holds it, and a script copies it to the others.
type shown struct {
	*picture
	first bool
}

func (s *shown) Attributes() template.HTMLAttr {
	size := fmt.Sprintf(`width="%d" height="%d"`, s.image.Bounds().Dx(), s.image.Bounds().Dy())
	if s.first {
		return template.HTMLAttr(fmt.Sprintf(`%s id="picture-%d" src="%s"`, size, s.id, s.source))
	}
	return template.HTMLAttr(fmt.Sprintf(`%s data-same="picture-%d"`, size, s.id))
}

// album holds a page's pictures, by what they are made from.
type album map[image.Image]*picture

func (a album) show(from, part image.Image, quality int) *shown {
	p, known := a[from]
	if !known {
		p = &picture{id: len(a), image: part, quality: quality}
		a[from] = p
	}
	return &shown{p, !known}
}

// figure takes crops of at most some width.
func (a album) figure(m Moment, width int) figure {
	f, s := figure{Moment: m}, m.Study
	if s == nil {
		return f
	}
	f.Region = still.Around(s.Focus, image.Pt(width, width*9/16), s.Crops[1].Rect)
	quality := 40 + 45*width/widestCrop // the overviews give way with the crops
	for side, crop := range s.Crops {
		if crop != nil {
			f.Crops[side] = a.show(crop, crop.SubImage(f.Region), 0)
			f.Overviews[side] = a.show(s.Overviews[side], s.Overviews[side], quality)
		}
	}
	if s.Map != nil {
		f.Map = a.show(s.Map, s.Map, 0)
	}
	return f
}

// encodePictures gives the moments the widest crops that keep the page light. They stay lossless.
func (v *view) encodePictures() error {
	all := firstBytes + nextBytes*(len(v.Rows)-1)
	room := max(all-frameBytes-len(v.Series), all/3)
	for width := widestCrop; ; {
		a := album{}
		for i := range v.Rows {
			v.Rows[i].Figures = each(v.Rows[i].Moments, func(m Moment) figure { return a.figure(m, width) })
		}
		size, err := a.encode()
		if err != nil || size <= room || width == narrowestCrop {
			return err
		}
		width = max(int(float64(width)*math.Sqrt(float64(room)/float64(size)))/32*32, narrowestCrop)
	}
}

// encode returns the bytes that the pictures take in the page.
func (a album) encode() (size int, err error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range a {
		group.Go(p.encode)
	}
	err = group.Wait()
	for _, p := range a {
		size += len(p.source)
	}
	return size, err
}

func (p *picture) encode() (err error) {
	var data bytes.Buffer
	kind := "png"
	if p.quality > 0 {
		kind, err = "jpeg", jpeg.Encode(&data, p.image, &jpeg.Options{Quality: p.quality})
	} else {
		err = png.Encode(&data, p.image)
	}
	p.source = "data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(data.Bytes())
	return err
}
