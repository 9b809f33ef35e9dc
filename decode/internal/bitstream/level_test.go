package bitstream

import "testing"

func TestH264References(t *testing.T) {
	for _, c := range []struct{ level, width, height, want int }{
		{31, 1280, 720, 5}, {40, 1920, 1080, 4}, {50, 1920, 1080, 13}, {51, 1920, 1080, 16}, {51, 3840, 2160, 5}, {-99, 1920, 1080, 0}, {0, 0, 0, 0},
	} {
		if got := H264References(c.level, c.width, c.height); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
