package fault

import "testing"

func TestSuggestion(t *testing.T) {
	names := []string{"--frame_cnt", "--feature", "--json", "float_ssim", "float_ms_ssim", "psnr", "psnr_hvs", "vmaf_v0.6.1", "v1"}
	for typed, want := range map[string]string{
		"--frame-cnt": "--frame_cnt", "--featrue": "--feature", "--jsno": "--json", "ssim": "float_ssim", "MS-SSIM": "float_ms_ssim",
		"pnsr": "psnr", "psnrhvs": "psnr_hvs", "vmaf_0.6.1": "vmaf_v0.6.1", "V1": "v1", "": "", "x": "", "butteraugli": "",
	} {
		if want != "" {
			want = " (did you mean " + want + "?)"
		}
		if got := Suggestion(typed, names); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
