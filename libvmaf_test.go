package vmafpipe_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

var libvmaf = flag.String("libvmaf", "", "record testdata/libvmaf with this build of libvmaf's tool")

var recordMisses = flag.Bool("misses", false, "record in testdata/libvmaf how far SpEED's values are from libvmaf's")

type libvmafCase struct {
	format            frame.Format
	frames, subsample int
	models, features  string // parted by spaces
	// approximate marks CIEDE2000, which skips some of libvmaf's roundings to float32.
	approximate bool
}

func format(width, height, depth int, chroma string) frame.Format {
	return frame.Format{Width: width, Height: height, BitDepth: depth, Chroma: chroma}
}

const (
	motions = "motion=debug=true motion=motion_five_frame_window=true:motion_moving_average=true " +
		"motion=motion_blend_factor=0.3:motion_blend_offset=2:motion_fps_weight=1.5:motion_max_val=9:motion_moving_average=true " +
		"motion=motion_force_zero=true"
	basics = "psnr=enable_mse=true:enable_apsnr=true float_psnr float_moment "
)

var libvmafCases = map[string]libvmafCase{
	"models": {format: format(176, 144, 8, frame.YUV420), frames: 3, models: smallModel + " " +
		smallModel + ":name=phone:enable_transform=true:disable_clip " +
		smallModel + ":name=neg:vif.vif_enhn_gain_limit=1:adm.adm_enhn_gain_limit=1.1"},
	"bootstrap":   {format: small, frames: 2, models: "path=testdata/small_bootstrap.json:enable_transform=true"},
	"chroma":      {format: format(960, 960, 10, frame.YUV444), frames: 3, models: "path=testdata/small_chroma.json"},
	"no-chroma":   {format: format(256, 176, 8, frame.YUV420), frames: 2, models: "path=testdata/small_chroma.json"},
	"subsample":   {format: small, frames: 8, subsample: 3, models: smallModel, features: "psnr=enable_apsnr=true"},
	"motion-1":    {format: small, frames: 1, features: motions},
	"motion-2":    {format: small, frames: 2, features: motions},
	"motion-3":    {format: small, frames: 3, features: motions},
	"motion-long": {format: format(50, 34, 12, frame.YUV422), frames: 10, features: motions},
	"smallest":    {format: format(33, 33, 8, frame.YUV444), frames: 2, features: "adm vif motion float_ssim"},
	"narrow":      {format: format(66, 258, 16, frame.YUV420), frames: 2, features: "adm vif motion " + basics + "float_ssim=enable_db=true"},
	"vif":         {format: format(203, 117, 10, frame.YUV444), frames: 1, features: "vif=debug=true vif=debug=true:vif_skip_scale0=true:vif_enhn_gain_limit=1.05"},
	"adm": {format: format(351, 289, 12, frame.YUV444), frames: 1, features: "adm=debug=true adm=adm_skip_scale0=true:adm_skip_aim=true:debug=true " +
		"adm=adm_csf_mode=1:adm_csf_scale=0.002:adm_csf_diag_scale=0.001 adm=adm_csf_mode=1 adm=adm_csf_mode=3:adm_ref_display_height=720:adm_norm_view_dist=5 " +
		"adm=adm_norm_view_dist=4.5:adm_noise_weight=0.5:adm_dlm_weight=0.2:adm_min_val=0.99"},
	"psnr":      {format: format(98, 66, 10, frame.YUV420), frames: 2, features: "psnr=reduced_hbd_peak=true:min_sse=9e7:enable_apsnr=true:enable_mse=true"},
	"ssim-3":    {format: format(203, 116, 10, frame.YUV444), frames: 1, features: "float_ssim=scale=3:enable_lcs=true:enable_db=true:clip_db=true"},
	"ssim-auto": {format: format(640, 385, 8, frame.YUV422), frames: 1, features: basics + "float_ssim=enable_lcs=true"},
	"cambi": {format: format(641, 361, 8, frame.YUV444), frames: 2, features: "cambi=full_ref=true cambi=max_log_contrast=5:window_size=127:cambi_topk=0.01 " +
		"cambi=enc_width=427:enc_height=240:enc_bitdepth=10:cambi_eotf=pq:tvi_threshold=0.03 cambi=cambi_vis_lum_threshold=1.5:max_log_contrast=3:topk=1"},
	"ms-ssim": {format: format(203, 177, 10, frame.YUV444), frames: 1, features: "float_ms_ssim=enable_lcs=true:enable_db=true:clip_db=true"},
	"speed-temporal": {format: format(641, 481, 10, frame.YUV444), frames: 3, subsample: 2, features: "speed_temporal " +
		"speed_temporal=speed_use_ref_diff=true:speed_prescale=0.9:speed_prescale_method=bicubic:speed_kernelscale=2"},
	"float-motion-uv": {format: format(99, 67, 8, frame.YUV444), frames: 3, features: "float_motion=motion_add_uv=true:motion_add_scale1=false vif " +
		"float_motion=motion_add_scale1=true:motion_filter_size=1"},
	"hvs-ansnr": {format: format(301, 117, 8, frame.YUV444), frames: 2, features: "psnr_hvs float_ansnr"},
	"hvs-deep":  {format: format(200, 100, 12, frame.YUV422), frames: 1, features: "psnr_hvs float_ansnr"},
	"ciede-420": {format: format(130, 66, 8, frame.YUV420), frames: 2, features: "ciede", approximate: true},
	"ciede-444": {format: format(67, 35, 16, frame.YUV444), frames: 1, features: "ciede", approximate: true},
	"float-motion": {format: format(301, 35, 10, frame.YUV444), frames: 4, features: "float_motion=motion_force_zero=true float_motion " +
		"float_motion=motion_filter_size=3:motion_max_val=4:motion_blend_factor=0.4:motion_blend_offset=3:motion_fps_weight=2:debug=false"},
	"cambi-deep": {format: format(640, 360, 16, frame.YUV420), frames: 1, features: "cambi=full_ref=true:src_width=480:src_height=270:enc_width=320:enc_height=180:enc_bitdepth=8"},
	"cambi-hd":   {format: format(1920, 1080, 8, frame.YUV420), frames: 1, features: "cambi=cambi_high_res_speedup=1080"},
	"speed": {format: format(1001, 963, 8, frame.YUV444), frames: 1, features: "speed_chroma speed_chroma=speed_kernelscale=2:speed_weight_var_mode=1:speed_nn_floor=0.9 " +
		"speed_chroma=speed_prescale=0.7:speed_weight_var_mode=2 speed_chroma=speed_prescale=1.3:speed_prescale_method=bilinear:speed_weight_var_mode=3 " +
		"speed_chroma=speed_prescale=0.8:speed_prescale_method=bicubic:speed_weight_var_mode=4:speed_kernelscale=0.5 " +
		"speed_chroma=speed_prescale=0.6:speed_prescale_method=lanczos4:speed_weight_var_mode=6"},
}

func (c libvmafCase) options(t *testing.T) vmafpipe.Options {
	var paths [2]string
	for side := range paths {
		var video []byte
		for i := range c.frames {
			video = append(video, synth.Picture(c.format, i, side == 1)...)
		}
		paths[side] = write(t, filepath.Join(t.TempDir(), "video.yuv"), video)
	}
	o := pair(paths[0], paths[1], strings.Fields(c.features)...)
	raw := &vmafpipe.Format{Width: c.format.Width, Height: c.format.Height, BitDepth: c.format.BitDepth, Chroma: strings.ReplaceAll(frame.ChromaName(c.format.Chroma), ":", "")}
	o.Reference.Raw, o.Distorted.Raw = raw, raw
	o.Models, o.NoPrediction, o.Subsample = strings.Fields(c.models), c.models == "", c.subsample
	return o
}

// runLibvmaf returns the tool's log in a format.
func runLibvmaf(t *testing.T, o vmafpipe.Options, format string) []byte {
	raw, log := o.Reference.Raw, filepath.Join(t.TempDir(), "log")
	args := strings.Fields(fmt.Sprintf("-w %d -h %d -b %d -p %s --subsample %d --cpumask 255 --%s", raw.Width, raw.Height, raw.BitDepth, raw.Chroma, o.Subsample, format))
	args = append(args, "-r", o.Reference.Path, "-d", o.Distorted.Path, "-o", log)
	for _, m := range o.Models {
		args = append(args, "-m", m)
	}
	for _, f := range o.Features {
		args = append(args, "--feature", f)
	}
	if o.NoPrediction {
		args = append(args, "-n")
	}
	if output, err := exec.Command(*libvmaf, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return read(t, log)
}

// recorded is what libvmaf gave for a case.
type recorded struct {
	Keys       []string
	Frames     [][]float64 // the frame's number, then its values
	Aggregates map[string]float64
	LastPooled map[string]float64 // of the last key
	// Misses is how far our values are from these, where they depend on SpEED's eigenvalues:
	// libvmaf finds those in float32, and we in float64.
	Misses map[string]float64 `json:",omitempty"`
}

func record(t *testing.T, o vmafpipe.Options, path string) {
	var r recorded
	for i, line := range strings.Fields(string(runLibvmaf(t, o, "csv"))) {
		cells := strings.Split(strings.TrimSuffix(line, ","), ",")
		if i == 0 {
			r.Keys = cells[1:]
			continue
		}
		values := make([]float64, len(cells))
		for j, cell := range cells {
			values[j], _ = strconv.ParseFloat(cell, 64)
		}
		r.Frames = append(r.Frames, values)
	}
	var log struct {
		Pooled     map[string]map[string]float64 `json:"pooled_metrics"`
		Aggregates map[string]float64            `json:"aggregate_metrics"`
	}
	testkit.Must(t, json.Unmarshal(runLibvmaf(t, o, "json"), &log))
	r.Aggregates, r.LastPooled = log.Aggregates, log.Pooled[r.Keys[len(r.Keys)-1]]
	r.save(t, path)
}

func (want recorded) save(t *testing.T, path string) {
	data, err := json.Marshal(want)
	testkit.Must(t, err)
	write(t, path, append([]byte(strings.ReplaceAll(string(data), "],", "],\n")), '\n'))
}

func (want recorded) check(t *testing.T, got result, tolerance float64) {
	if !slices.Equal(got.Keys, want.Keys) || len(got.frames) != len(want.Frames) || len(got.Aggregates) != len(want.Aggregates) {
		t.Fatalf("%d frames of %v and %v, want %d of %v and %v", len(got.frames), got.Keys, got.Aggregates, len(want.Frames), want.Keys, want.Aggregates)
	}
	near := func(what string, got, libvmafs float64) {
		t.Helper()
		limit := tolerance * max(1, math.Abs(libvmafs))
		if *recordMisses && want.Misses != nil && math.Abs(got-libvmafs) > limit {
			want.Misses[what] = got - libvmafs
		}
		const largestMiss = 1e-5
		if miss := want.Misses[what]; !(math.Abs(got-libvmafs-miss) <= limit) || math.Abs(miss) > largestMiss {
			t.Errorf("%s is %v, want %v and a miss of %v", what, got, libvmafs, miss)
		}
	}
	for i, f := range got.frames {
		near("the frame's number", float64(f.Index), want.Frames[i][0])
		for j, key := range want.Keys {
			near(fmt.Sprint(key, " of frame ", f.Index), f.Values[j], want.Frames[i][1+j])
		}
	}
	for key, value := range want.Aggregates {
		near(key, got.Aggregates[key], value)
	}
	p := got.Pooled[want.Keys[len(want.Keys)-1]]
	for name, value := range map[string]float64{"min": p.Min, "max": p.Max, "mean": p.Mean, "harmonic_mean": p.HarmonicMean} {
		near(name, value, want.LastPooled[name])
	}
}

func checkLibvmafCases(t *testing.T, backend string) {
	// These two stand-ins take seconds for a large picture or to compile VIF, and the kernels' own test gives them both.
	slow := strings.Contains(t.Name(), "software-vulkan") || strings.Contains(t.Name(), "emulated-hip")
	for name, c := range libvmafCases {
		if slow && name != "smallest" && (c.format.Width*c.format.Height > 100e3 || c.models != "" || strings.Contains(c.features, "vif")) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			o, path := c.options(t), filepath.Join("testdata", "libvmaf", name+".json")
			if o.Backend = backend; *libvmaf != "" && backend == "cpu" {
				record(t, o, path)
			}
			var want recorded
			testkit.Must(t, json.Unmarshal(read(t, path), &want))
			if *recordMisses && backend == "cpu" && slices.ContainsFunc(want.Keys, func(key string) bool { return strings.HasPrefix(key, "speed_") }) {
				want.Misses = map[string]float64{}
				defer want.save(t, path)
			}
			want.check(t, score(t, o), map[bool]float64{false: 1e-9, true: 1e-8}[c.approximate])
		})
	}
}

func TestLibvmafValuesOnTheCPU(t *testing.T) { checkLibvmafCases(t, "cpu") }

func TestLibvmafValuesOnDevices(t *testing.T) {
	testkit.EachDevice(t, checkLibvmafCases)
}

func TestLibvmafHeatMaps(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "maps")
	o := libvmafCase{format: format(320, 182, 8, frame.YUV420), frames: 3, features: "cambi=heatmaps_path=" + folder}.options(t)
	digest := func() (text []byte) {
		names, _ := filepath.Glob(filepath.Join(folder, "*"))
		for _, name := range names {
			text = fmt.Appendf(text, "%x  %s\n", sha256.Sum256(read(t, name)), filepath.Base(name))
		}
		return text
	}
	const path = "testdata/libvmaf/heatmaps.sha256"
	if *libvmaf != "" {
		runLibvmaf(t, o, "csv")
		write(t, path, digest())
	}
	check := func(t *testing.T, backend string) {
		o.Backend = backend
		if score(t, o); string(digest()) != string(read(t, path)) {
			t.Errorf("the heat maps are\n%swant\n%s", digest(), read(t, path))
		}
	}
	check(t, "cpu")
	testkit.EachDevice(t, check)
}
