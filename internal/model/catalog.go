package model

import (
	"slices"
	"strings"
)

// The commits of Netflix/vmaf whose models are used. The HDR models came later than the others.
const (
	Commit    = "f85a853692a8c730d0270cd733c8bb30b5b93b7c"
	HDRCommit = "59d12deb5de16f81c9986d96a99d45f427d953a3"
)

// Default is the model of a run that names none.
const Default = "vmaf_v0.6.1"

// Auto stands for the model that is Fitting.
const Auto = "auto"

// Published is one of Netflix's models.
type Published struct {
	Version string // libvmaf's name for it
	Short   string // ours
	About   string
	Folder  string // under model/ of Netflix/vmaf
	SHA256  string
}

// Catalog lists the published models.
var Catalog = []Published{
	{
		"vmaf_v0.6.1", "v0", "1080p television at 3 heights", "",
		"5950d61fa1f861bd45d8149d80539ed9f3376cfc2495b8f0fa8e9f57cb131ee3",
	},
	{
		"vmaf_v0.6.1neg", "neg", "v0, with no gain from enhancement", "",
		"1fcda193aaa2a3136471b7516b3c5dc344546c05fcde2d58609f8c60a2387392",
	},
	{
		"vmaf_4k_v0.6.1", "4k", "2160p television at 1.5 heights", "",
		"73b187001309703c89d57cf58baab01660bd11e4ea6fac62bc064c5f5da6dac8",
	},
	{
		"vmaf_4k_v0.6.1neg", "4k-neg", "4k, with no gain from enhancement", "",
		"f92048bf94401a5b915f551eb248709275c61df5f20d062a3ae010dcf4d4e8fc",
	},
	{
		"vmaf_b_v0.6.3", "bootstrap", "v0, with a confidence interval", "",
		"34f620dbaff662fe7d33dd80326553c2cc3910e4135349ba4c367171d3a3cfbd",
	},
	{
		"vmaf_v1.0.16_3d0h", "v1", "1080p television at 3 heights", "vmaf_v1.0.16",
		"e4cf8c147e1368b35497d772920bc92f98c1ad7853c1033d8a836947f427140e",
	},
	{
		"vmaf_v1.0.16_5d0h", "v1-phone", "1080p phone at 5 heights", "vmaf_v1.0.16",
		"64e12d9c1e4ed5d79da7fa515b82fac7247a9e2ccc91e0ebce31d05489500385",
	},
	{
		"vmaf_v1.0.16_1d5h_2160", "v1-4k", "2160p television at 1.5 heights", "vmaf_v1.0.16",
		"634d36e0502cb797384726cdd1a106a2c207827595a9e4958d3dae1bd517b139",
	},
	{
		"vmaf_v1.0.16_3d0h_2160", "v1-4k-far", "2160p television at 3 heights, up to 110", "vmaf_v1.0.16",
		"77f552fd8d5b6c6a2166bfc4470c9368ec68d2425ed40f1cc235b0cc500f33c2",
	},
	{
		"vmaf_v1.0.16_hfr_3d0h", "v1-hfr", "1080p television at 3 heights, 50 or 60 frames/s", "vmaf_v1.0.16_hfr",
		"dcfdfab1c00685c1e5f75b6f1078bb4a44c722654e4de090fa5c66784c75241b",
	},
	{
		"vmaf_v1.0.16_hfr_5d0h", "v1-phone-hfr", "1080p phone at 5 heights, 50 or 60 frames/s", "vmaf_v1.0.16_hfr",
		"590f612c87df94badca58e563b318fa9958eac631ab8aadd73bff8cc1adfc515",
	},
	{
		"vmaf_v1.0.16_hfr_1d5h_2160", "v1-4k-hfr", "2160p television at 1.5 heights, 50 or 60 frames/s", "vmaf_v1.0.16_hfr",
		"0371db55d3de81a760125f6d65eb4386f1d38af6cf1d00c2f48158e3596246d4",
	},
	{
		"vmaf_v1.0.16_hfr_3d0h_2160", "v1-4k-far-hfr", "2160p television at 3 heights, up to 110, 50 or 60 frames/s", "vmaf_v1.0.16_hfr",
		"1bc502f00aeee11433e2d09468186bbf1bbce56ee650c9bade06c7435ebdd4db",
	},
	{
		"vmaf_float_v0.6.1", "float", "v0, on floating-point features", "",
		"26573aa333346f1109226e7283969e8b3581119a1ab7f18897767351dd963ff8",
	},
	{
		"vmaf_float_v0.6.1neg", "float-neg", "neg, on floating-point features", "",
		"8ac8e9bd6153e57fed4e9809c49711ea7654da2a14ea701423187905e914597a",
	},
	{
		"vmaf_float_4k_v0.6.1", "float-4k", "4k, on floating-point features", "",
		"2af34f3068174720a35126807dbe8d0b19c5143fee328a9fc2331c15c54e4433",
	},
	{
		"vmaf_float_b_v0.6.3", "float-bootstrap", "bootstrap, on floating-point features", "",
		"e32df73119386b124836910956fe8e0b0583a35638d2c518719e5a5069d0248b",
	},
	{
		"hdr_vmaf_v1.1.8_3d0h", "hdr", "HDR, 1080p television at 3 heights", "hdr_vmaf_v1.1.8",
		"10c9ad02b10ebf77507cf2ba5825c9b60d0a1d95c811e5f382085bb9f26103ad",
	},
	{
		"hdr_vmaf_v1.1.8_5d0h", "hdr-phone", "HDR, 1080p phone at 5 heights", "hdr_vmaf_v1.1.8",
		"f2ca19c167c31c7e6b9d567770ee151a727757e601bcb954c2228c33768d6af8",
	},
	{
		"hdr_vmaf_v1.1.8_1d5h_2160", "hdr-4k", "HDR, 2160p television at 1.5 heights", "hdr_vmaf_v1.1.8",
		"53d36d3173012efa6eb65ada92aa3967d3caceee68d088275b2a51a320948510",
	},
	{
		"hdr_vmaf_v1.1.8_3d0h_2160", "hdr-4k-far", "HDR, 2160p television at 3 heights, up to 110", "hdr_vmaf_v1.1.8",
		"6e1bb29ade13e1cad05e1d13fed2ad76fc8e3d3621bd5e02ab23e5c98c0afffd",
	},
	{
		"hdr_vmaf_v1.1.8_hfr_3d0h", "hdr-hfr", "HDR, 1080p television at 3 heights, 50 or 60 frames/s", "hdr_vmaf_v1.1.8_hfr",
		"e881b71d283bad7886afff0e5f6bd35fd59c8e9d58f7b8823bac9435e226d34f",
	},
	{
		"hdr_vmaf_v1.1.8_hfr_5d0h", "hdr-phone-hfr", "HDR, 1080p phone at 5 heights, 50 or 60 frames/s", "hdr_vmaf_v1.1.8_hfr",
		"0c33ee5c588307b3790703b958cf5e9dc5f7907f98cdb4e58e3b91648d8c48c2",
	},
	{
		"hdr_vmaf_v1.1.8_hfr_1d5h_2160", "hdr-4k-hfr", "HDR, 2160p television at 1.5 heights, 50 or 60 frames/s", "hdr_vmaf_v1.1.8_hfr",
		"c8a979574c0d79bb22198323e6b4024b47bd305e5aa09575c4735fef43476bd8",
	},
	{
		"hdr_vmaf_v1.1.8_hfr_3d0h_2160", "hdr-4k-far-hfr", "HDR, 2160p television at 3 heights, up to 110, 50 or 60 frames/s", "hdr_vmaf_v1.1.8_hfr",
		"f32904ac748319a8dc584aeffa776df30e5002e95270414a57a9802a9c2b31d1",
	},
}

// Lookup finds a published model by either of its names.
func Lookup(name string) (Published, bool) {
	i := slices.IndexFunc(Catalog, func(p Published) bool { return name == p.Version || name == p.Short })
	if i < 0 {
		return Published{}, false
	}
	return Catalog[i], true
}

// File is the model's file name.
func (p Published) File() string { return p.Version + ".json" }

// HDR reports whether the model was trained on HDR video.
func (p Published) HDR() bool { return strings.HasPrefix(p.Version, "hdr_") }

func (p Published) commit() string {
	if p.HDR() {
		return HDRCommit
	}
	return Commit
}

// Fitting returns the v1 or HDR model of a television for a video: that for 2160p if the video is
// larger than 1440p, and that for high rates from 45 frames a second.
func Fitting(width, height int, rate float64, hdr bool) Published {
	name := "v1"
	if hdr {
		name = "hdr"
	}
	if max(width, height) > 2560 || min(width, height) > 1440 {
		name += "-4k"
	}
	if rate >= 45 {
		name += "-hfr"
	}
	p, _ := Lookup(name)
	return p
}
