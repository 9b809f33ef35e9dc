package page

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/jpeg"
	"image/png"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// exactPixels is how many the pictures may have in all and yet be PNG, some 15 MB.
// JPEG keeps a larger page fit to send, but has faults of its own.
const exactPixels = 6 * 1920 * 1080

type picture struct {
	Source        template.HTMLAttr // empty if there is none
	Width, Height int
}

func (v *view) encodePictures() error {
	pixels, images := 0, map[*picture]image.Image{}
	for i := range v.Rows {
		row := &v.Rows[i]
		row.Pictures = make([][2]picture, len(row.Moments))
		for j, m := range row.Moments {
			for side, img := range []image.Image{m.Reference, m.Distorted} {
				if img != nil && !img.Bounds().Empty() {
					p := &row.Pictures[j][side]
					p.Width, p.Height = img.Bounds().Dx(), img.Bounds().Dy()
					pixels, images[p] = pixels+p.Width*p.Height, img
				}
			}
		}
	}
	v.Lossy = pixels > exactPixels
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for p, img := range images {
		group.Go(func() error { return p.encode(img, v.Lossy) })
	}
	return group.Wait()
}

func (p *picture) encode(img image.Image, lossy bool) (err error) {
	var data bytes.Buffer
	kind := "png"
	if lossy {
		kind, err = "jpeg", jpeg.Encode(&data, img, &jpeg.Options{Quality: 95})
	} else {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, img)
	}
	p.Source = template.HTMLAttr(`src="data:image/` + kind + `;base64,` + base64.StdEncoding.EncodeToString(data.Bytes()) + `"`)
	return err
}
