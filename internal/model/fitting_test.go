package model_test

import (
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

func TestTheFittingModelFollowsSizeRateAndTransfer(t *testing.T) {
	for _, c := range []struct {
		width, height int
		rate          float64
		hdr           bool
		want          string
	}{
		{640, 360, 0, false, "v1"},
		{2560, 1440, 30, false, "v1"},
		{1080, 1920, 50, false, "v1-hfr"},
		{3840, 1600, 24, false, "v1-4k"},
		{1920, 1080, 23.976, true, "hdr"},
		{1920, 1080, 59.94, true, "hdr-hfr"},
		{2160, 3840, 25, true, "hdr-4k"},
		{3840, 2160, 120, true, "hdr-4k-hfr"},
	} {
		if got := model.Fitting(c.width, c.height, c.rate, c.hdr); got.Short != c.want {
			t.Errorf("%+v: got %s", c, got.Short)
		}
	}
}

func TestAMissingHDRModelNamesItsOwnCommit(t *testing.T) {
	_, err := model.Store{}.Get(t.Context(), model.Fitting(1920, 1080, 25, true))
	for _, part := range []string{"model/hdr_vmaf_v1.1.8/hdr_vmaf_v1.1.8_3d0h.json", model.HDRCommit[:8], "VMAF_MODEL_PATH"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%v lacks %q", err, part)
		}
	}
}
