package frame

import "image"

// View is the part of a picture that is shown, and which way up. Its fields apply in their order.
// The zero View shows the whole picture as it is stored.
type View struct {
	// Crop, unless empty, is the part that is kept. It starts on a chroma sample.
	Crop image.Rectangle
	// Transpose swaps rows and columns. FlipX then mirrors left and right, and FlipY top and bottom.
	Transpose, FlipX, FlipY bool
}

func (v View) kept(f Format) image.Rectangle {
	if v.Crop.Empty() {
		return image.Rect(0, 0, f.Width, f.Height)
	}
	return v.Crop
}

// Of returns the format of what the view shows of a picture.
func (v View) Of(f Format) Format {
	kept := v.kept(f)
	if f.Width, f.Height = kept.Dx(), kept.Dy(); v.Transpose {
		f.Width, f.Height = f.Height, f.Width
	}
	return f
}

// Within narrows the view of a picture to a part of what it shows. An empty part changes nothing.
func (v View) Within(f Format, part image.Rectangle) View {
	if part.Empty() {
		return v
	}
	shown := v.Of(f)
	if v.FlipX {
		part.Min.X, part.Max.X = shown.Width-part.Max.X, shown.Width-part.Min.X
	}
	if v.FlipY {
		part.Min.Y, part.Max.Y = shown.Height-part.Max.Y, shown.Height-part.Min.Y
	}
	if v.Transpose {
		part = image.Rect(part.Min.Y, part.Min.X, part.Max.Y, part.Max.X)
	}
	v.Crop = part.Add(v.kept(f).Min)
	return v
}

// Conversion is what becomes of a video's pictures before they are scored:
// the view is taken, and then brought to a format and to other colours.
// The zero Conversion leaves them alone.
type Conversion struct {
	View
	Format Format
	// From and To differ in the range or the matrix if that is converted.
	From, To Color
	// KeepRGB makes a decoder deliver the planes G, B and R of an RGB picture, as if they were those of YUV 4:4:4.
	KeepRGB bool
}
