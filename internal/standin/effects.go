package standin

import (
	"cmp"
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/graph"
)

// picture describes the frames on a link of the graph, as a crop and then one conversion of an input's.
type picture struct {
	vmafpipe.Input
	number int
	info   decode.Info // of the input
	format frame.Format
	matrix string
	// restamped is the rate at which the frames are numbered afresh; 0 if they have the file's times.
	restamped float64
	// resized says that the size has been changed, and negotiable that a scaler will deliver whatever format is asked of it.
	resized, negotiable bool
}

// effect is what a filter that a run can replace does to its first input.
type effect struct {
	// keys are the options that it knows. They may be given in this order without their names.
	keys []string
	// do reports whether a run can do the same. other is a second input, or nil.
	do func(p, other *picture, options map[string]string) bool
}

var (
	keep     = func(_, _ *picture, _ map[string]string) bool { return true }
	resizing = &effect{[]string{"w", "h", "flags", "s", "force_original_aspect_ratio"}, scale}
	effects  = map[string]*effect{
		"null": {nil, keep}, "copy": {nil, keep}, "fifo": {nil, keep}, "hwupload_cuda": {nil, keep},
		"split": {[]string{"outputs"}, keep}, "setsar": {[]string{"sar"}, keep}, "setdar": {[]string{"dar"}, keep},
		"settb":      {[]string{"expr"}, func(_, _ *picture, o map[string]string) bool { return o["expr"] == "AVTB" || o["expr"] == "intb" }},
		"setpts":     {[]string{"expr"}, setTimes},
		"setparams":  {[]string{"field_mode", "range", "colorspace"}, forgetColors},
		"format":     {[]string{"pix_fmts"}, func(p, _ *picture, o map[string]string) bool { return p.convertTo(o["pix_fmts"]) }},
		"scale_cuda": {[]string{"format"}, func(p, _ *picture, o map[string]string) bool { return p.convertTo(o["format"]) }},
		"crop":       {[]string{"w", "h", "x", "y"}, crop},
		"scale":      resizing, "scale2ref": resizing,
	}
	otherNames = map[string]string{"width": "w", "height": "h", "out_w": "w", "out_h": "h", "size": "s", "tb": "expr", "ratio": "sar"}
)

// apply changes the first of a filter's inputs, and reports whether a run can do what the filter does.
func apply(f graph.Filter, inputs []picture) bool {
	e := effects[f.Kind()]
	positional := e.keys
	if e == resizing {
		positional = positional[:3] // FFmpeg has other options between these and the rest
	}
	options, err := f.Options(positional...)
	given := map[string]string{}
	for _, o := range options {
		key := cmp.Or(otherNames[o.Key], o.Key)
		if given[key] = o.Value; !slices.Contains(e.keys, key) {
			return false
		}
	}
	switch {
	case err != nil:
	case len(inputs) == 1 && f.Kind() != "scale2ref":
		return e.do(&inputs[0], nil, given)
	case len(inputs) == 2 && f.Kind() == "scale2ref":
		// Its iw and ih are those of the second input.
		for _, key := range []string{"w", "h"} {
			given[key] = strings.NewReplacer("iw", "rw", "in_w", "rw", "ih", "rh", "in_h", "rh").Replace(cmp.Or(given[key], "r"+key))
		}
		return !strings.Contains(given["w"]+given["h"], "-") && given["force_original_aspect_ratio"] == "" && e.do(&inputs[0], &inputs[1], given)
	case len(inputs) == 2 && f.Kind() == "scale":
		return e.do(&inputs[0], &inputs[1], given)
	}
	return false
}

func setTimes(p, _ *picture, options map[string]string) bool {
	switch strings.NewReplacer(" ", "", "FRAME_RATE", "FR").Replace(options["expr"]) {
	case "PTS-STARTPTS", "PTS":
		return true
	case "N/FR/TB", "N/(FR*TB)":
		p.restamped = cmp.Or(p.restamped, p.info.Rate)
		return p.restamped > 0
	}
	return false
}

func forgetColors(p, _ *picture, options map[string]string) bool {
	if options["colorspace"] != "" {
		p.matrix = ""
	}
	return options["field_mode"] == "" && cmp.Or(options["range"], "unknown") == "unknown" && cmp.Or(options["colorspace"], "unknown") == "unknown"
}

func (p *picture) convertTo(pixelFormat string) bool {
	f, ok := layoutOf(pixelFormat)
	return ok && p.convert(f)
}

// convert raises the depth and the chroma format. That must not follow a rounding of scaled samples.
func (p *picture) convert(to frame.Format) bool {
	from, rounded := p.format, p.resized && !p.negotiable
	p.format.BitDepth, p.format.Chroma, p.negotiable = to.BitDepth, to.Chroma, false
	return p.format == from || !rounded && to.BitDepth >= from.BitDepth && to.Chroma >= from.Chroma
}

// evaluate reads a whole number or one of some names, less or divided by a number.
func evaluate(expression string, names map[string]int) (n int, ok bool) {
	m := regexp.MustCompile(`^(-?\w+)(?:([-/])([1-9]\d{0,4}))?$`).FindStringSubmatch(expression)
	if m == nil {
		return 0, false
	}
	if n, ok = names[m[1]]; !ok {
		wide, err := strconv.ParseInt(m[1], 10, 16)
		n, ok = int(wide), err == nil
	}
	if operand, _ := strconv.Atoi(m[3]); m[2] == "/" {
		return n / operand, ok && n%operand == 0
	} else if m[2] == "-" {
		return n - operand, ok
	}
	return n, ok
}

func (p *picture) sizeNames() map[string]int {
	w, h := p.format.Width, p.format.Height
	return map[string]int{"iw": w, "in_w": w, "ih": h, "in_h": h}
}

// crop centres the area unless it is placed, keeps it inside, and rounds it down to whole chroma samples.
func crop(p, _ *picture, options map[string]string) bool {
	f, names := p.format, p.sizeNames()
	shiftX, shiftY := f.Subsampling(1)
	axis := func(length, place string, whole, shift int) (from, to int, ok bool) {
		n, known := evaluate(cmp.Or(options[length], "i"+length), names)
		at, placed := int(math.RoundToEven(float64(whole-n)/2)), true
		if n = n >> shift << shift; options[place] != "" {
			at, placed = evaluate(options[place], names)
		}
		at = max(min(at, whole-n), 0) >> shift << shift
		return at, at + n, known && placed && n > 0 && n <= whole
	}
	left, right, okX := axis("w", "x", f.Width, shiftX)
	top, bottom, okY := axis("h", "y", f.Height, shiftY)
	p.Crop, p.format.Width, p.format.Height = image.Rect(left, top, right, bottom).Add(p.Crop.Min), right-left, bottom-top
	return okX && okY && !p.resized && !p.negotiable && f.Chroma == p.info.Format.Chroma
}

// parseSize reads WxH, and returns zeros for anything else.
func parseSize(text string) (width, height int) {
	w, h, _ := strings.Cut(text, "x")
	width, _ = strconv.Atoi(w)
	height, _ = strconv.Atoi(h)
	return width, height
}

func scale(p, other *picture, options map[string]string) bool {
	w, h, names := options["w"], options["h"], p.sizeNames()
	if other != nil {
		names["rw"], names["rh"], names["ref_w"], names["ref_h"] = other.format.Width, other.format.Height, other.format.Width, other.format.Height
	}
	if size := options["s"]; size != "" || w != "" && h == "" { // a lone argument is a size
		w, h, _ = strings.Cut(cmp.Or(size, w), "x")
	} else {
		w, h = cmp.Or(w, "iw"), cmp.Or(h, "ih")
	}
	width, okW := evaluate(w, names)
	height, okH := evaluate(h, names)
	fit := cmp.Or(options["force_original_aspect_ratio"], "disable")
	if !okW || !okH || !slices.Contains([]string{"disable", "decrease", "increase"}, fit) {
		return false
	}
	from, wasResized := p.format, p.resized
	p.format.Width, p.format.Height = fitSize(image.Pt(from.Width, from.Height), width, height, fit)
	p.resized, p.negotiable = wasResized || p.format != from, true
	return p.format == from || !wasResized && p.format.Check() == nil && isBicubic(options["flags"])
}

// isBicubic reports whether the scaler's flags ask for what a run does, but for rounding.
func isBicubic(flags string) bool {
	words := strings.FieldsFunc(flags, func(r rune) bool { return r == '+' })
	return flags == "" || slices.Contains(words, "bicubic") &&
		!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(strings.Split(decode.ExactScaling, "+"), word) })
}

// fitSize resolves the size that scale is given. 0 is the input's length, and -n the multiple of n that best keeps the aspect.
func fitSize(from image.Point, width, height int, fit string) (_, _ int) {
	nearest := func(numerator, denominator, step int) int {
		return (2*numerator + denominator*step) / (2 * denominator * step) * step
	}
	widthFor := func(height, step int) int { return nearest(height*from.X, from.Y, step) }
	heightFor := func(width, step int) int { return nearest(width*from.Y, from.X, step) }
	switch width, height = cmp.Or(width, from.X), cmp.Or(height, from.Y); {
	case width < 0 && height < 0:
		width, height = from.X, from.Y
	case width < 0:
		width = widthFor(height, -width)
	case height < 0:
		height = heightFor(width, -height)
	}
	switch w, h := widthFor(height, 1), heightFor(width, 1); fit {
	case "decrease":
		return min(w, width), min(h, height)
	case "increase":
		return max(w, width), max(h, height)
	}
	return width, height
}
