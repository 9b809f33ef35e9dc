package vmafpipe_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// variants asks for a feature once with each list of options.
func variants(feature string, options ...string) string {
	return feature + "=" + strings.Join(options, " "+feature+"=")
}

func init() {
	libvmafCases["float-vif"] = libvmafCase{format: format(203, 117, 10, frame.YUV444), frames: 2, features: variants("float_vif",
		"debug=true", "debug=true:vif_skip_scale0=true:vif_enhn_gain_limit=1.05", "vif_sigma_nsq=0", "vif_sigma_nsq=4.7:vif_kernelscale=0.5",
		"vif_kernelscale=3.71134:vif_scale1_min_val=0.99:vif_scale2_min_val=0.1:vif_scale3_min_val=1", "vif_prescale=0.37",
		"vif_prescale=1.3:vif_prescale_method=bilinear", "vif_prescale=0.8:vif_prescale_method=bicubic", "vif_prescale=0.6:vif_prescale_method=lanczos4")}
	libvmafCases["float-vif-smallest"] = libvmafCase{format: format(16, 16, 16, frame.YUV444), frames: 2, features: "float_vif=debug=true"}
}

var floatADMCases = map[string]libvmafCase{
	"float-adm": {format: format(351, 289, 12, frame.YUV444), frames: 1, features: variants("float_adm",
		"adm_noise_weight=0.5:adm_dlm_weight=0.2", "debug=true:adm_skip_scale0=true", "adm_enhn_gain_limit=1.05:adm_min_val=0.99",
		"adm_csf_mode=1:adm_csf_scale=0.002:adm_csf_diag_scale=0.001", "adm_csf_mode=2:adm_norm_view_dist=1.5", "adm_csf_mode=9:adm_ref_display_height=540",
		"adm_bypass_cm=1:adm_adm3_apply_hm=true", "adm_p_norm=2.5:adm_skip_aim_scale=1", "adm_f1s0=0:adm_f2s1=0.3:adm_f1s2=0.1:adm_f2s3=-0.5")},
	"float-adm-smallest": {format: format(17, 17, 8, frame.YUV444), frames: 2, features: "float_adm=debug=true"},
	"float-adm-narrow":   {format: format(66, 258, 16, frame.YUV420), frames: 2, features: "float_adm=debug=true"},
}

// checkToFloat32 allows a few last bits of a float32. libvmaf's float ADM divides
// by way of x86's approximate reciprocal, so its own values vary by as much between CPUs.
func checkToFloat32(t *testing.T, name string, c libvmafCase) {
	o, path := c.options(t), filepath.Join("testdata", "libvmaf", name+".json")
	if *libvmaf != "" {
		record(t, o, path)
	}
	var want recorded
	testkit.Must(t, json.Unmarshal(read(t, path), &want))
	want.check(t, score(t, o), 4e-7)
}

func TestLibvmafFloatADM(t *testing.T) {
	for name, c := range floatADMCases {
		t.Run(name, func(t *testing.T) { checkToFloat32(t, name, c) })
	}
}

func TestLibvmafFloatModels(t *testing.T) {
	text := bytes.ReplaceAll(read(t, "testdata/small.json"), []byte("VMAF_integer_feature"), []byte("VMAF_feature"))
	model := "path=" + write(t, filepath.Join(t.TempDir(), "float.json"), text)
	checkToFloat32(t, "float-models", libvmafCase{
		format: format(176, 144, 8, frame.YUV420), frames: 3,
		models: model + " " + model + ":name=neg:float_vif.vif_enhn_gain_limit=1:float_adm.adm_enhn_gain_limit=1",
	})
}

func TestFloatFeaturesRefuseWhatTheyCannotScore(t *testing.T) {
	for feature, cause := range map[string]string{
		"float_adm":                     "at least 17",
		"float_vif=vif_kernelscale=2":   "at least 32",
		"float_vif=vif_prescale=0.1":    "at least 155",
		"float_vif=vif_kernelscale=0.9": "must be one of",
		"float_adm=adm_skip_aim=true":   "no option",
	} {
		if r := try(t, generated(t, format(64, 16, 8, frame.YUV420), 1, feature)); r.err == nil || !strings.Contains(r.err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", feature, r.err, cause)
		}
	}
}
