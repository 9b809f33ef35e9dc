package worst

import (
	"slices"
	"sort"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

// remembered is how many scenes are known again when a cut returns to them, as in a dialogue.
const remembered = 8

// Scenes finds the cuts in a reference. The zero value takes a video for one scene.
type Scenes struct {
	cuts   []cut
	recent []look // the scene that goes on is the last
	// motion is the distance between the last two frames.
	motion float64
}

// cut is the first pair of a shot.
type cut struct{ pair, scene int }

// look is the last frame that was seen of a scene.
type look struct {
	scene   int
	picture thumbnail.Thumbnail
}

// unlike reports whether two pictures that are some distance apart have little in common, however dark or flat they are.
func unlike(a, b *thumbnail.Thumbnail, distance float64) bool {
	var blank thumbnail.Thumbnail
	return distance > 4 && distance > 0.25*(a.Distance(&blank)+b.Distance(&blank))
}

// Add takes the reference of the next pair.
func (s *Scenes) Add(pair int, picture *thumbnail.Thumbnail) {
	if len(s.recent) == 0 {
		s.recent = []look{{0, *picture}}
		return
	}
	last := &s.recent[len(s.recent)-1]
	distance := picture.Distance(&last.picture)
	sudden := distance > 3*s.motion // unlike a fast pan
	if s.motion = distance; !sudden || !unlike(picture, &last.picture, distance) {
		last.picture = *picture
		return
	}
	scene := len(s.cuts) + 1
	if i := slices.IndexFunc(s.recent, func(l look) bool { return !unlike(picture, &l.picture, picture.Distance(&l.picture)) }); i >= 0 {
		scene = s.recent[i].scene
		s.recent = slices.Delete(s.recent, i, i+1)
	} else if len(s.recent) == remembered {
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	s.cuts, s.recent = append(s.cuts, cut{pair, scene}), append(s.recent, look{scene, *picture})
}

// Of returns the number of a pair's scene.
func (s *Scenes) Of(pair int) int {
	if n := sort.Search(len(s.cuts), func(i int) bool { return s.cuts[i].pair > pair }); n > 0 {
		return s.cuts[n-1].scene
	}
	return 0
}
