package still

import (
	"image"
	"slices"
)

// The sizes of a study's pictures, in pixels.
const (
	overviewSide, mapSide = 480, 160
	cropWidth, cropHeight = 512, 288
)

// Study is what a person needs to judge a pair of frames.
type Study struct {
	// Size is that of the frames, and Focus the middle of the most damaged region.
	Size, Focus image.Point
	// Overviews and Crops have the reference's picture and the distorted one. A crop's bounds are its place in the frame.
	// The first of each is nil if there is no reference.
	Overviews, Crops [2]*image.RGBA
	// Map is Damage.Map, or nil if there is no reference.
	Map *image.Gray
}

// Reference studies the distorted frames of one reference frame. They get the same pictures of it wherever they can.
type Reference struct {
	still    *Still
	overview *image.RGBA
	studies  []*Study
}

// NewReference accepts nil, for a video that was scored on its own.
func NewReference(s *Still) *Reference {
	r := &Reference{still: s}
	if s != nil {
		r.overview = s.Overview(overviewSide)
	}
	return r
}

// Study compares a frame with the reference. With banding, or with no reference, it looks for bands and not for differences.
func (r *Reference) Study(distorted *Still, banding bool) *Study {
	s := &Study{Size: distorted.Bounds().Max, Overviews: [2]*image.RGBA{r.overview, distorted.Overview(overviewSide)}}
	var damage *Damage
	if r.still == nil {
		damage = Compare(distorted, distorted, true)
	} else {
		damage = Compare(r.still, distorted, banding)
		s.Map = damage.Map(mapSide)
	}
	s.Focus = damage.Worst()
	// A region that another rendition shows is taken if it is nearly as bad: the two can then be compared.
	if i := slices.IndexFunc(r.studies, func(other *Study) bool { return damage.Near(other.Focus) >= 0.75*damage.Near(s.Focus) }); i >= 0 {
		s.Focus, s.Crops[0] = r.studies[i].Focus, r.studies[i].Crops[0]
	}
	region := Around(s.Focus, image.Pt(cropWidth, cropHeight), distorted.Bounds())
	if s.Crops[1] = distorted.Crop(region); s.Crops[0] == nil && r.still != nil {
		s.Crops[0] = r.still.Crop(region)
	}
	r.studies = append(r.studies, s)
	return s
}
