package model

import "slices"

// Commit is the commit of Netflix/vmaf whose models are used.
const Commit = "f85a853692a8c730d0270cd733c8bb30b5b93b7c"

// Default is the model of a run that names none.
const Default = "vmaf_v0.6.1"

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
