package plan

import (
	"fmt"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/adm"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/ansnr"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/cambi"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/ciede"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/moment"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/motion"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/psnr"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/psnrhvs"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/speed"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/ssim"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/ssimulacra2"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/vif"
	"github.com/vmaf-pipe/vmaf-pipe/extractors/xpsnr"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Definitions lists the metrics.
var Definitions = []*extractors.Definition{
	&adm.Definition,
	&ansnr.Definition,
	&cambi.Definition,
	&ciede.Definition,
	&adm.FloatDefinition,
	&moment.Definition,
	&motion.FloatDefinition,
	&psnr.FloatDefinition,
	&ssim.Definition,
	&ssim.MultiscaleDefinition,
	&vif.FloatDefinition,
	&motion.Definition,
	&psnr.Definition,
	&psnrhvs.Definition,
	&speed.Definition,
	&speed.TemporalDefinition,
	&ssimulacra2.Definition,
	&vif.Definition,
	&xpsnr.Definition,
}

func definitionNamed(name string) (*extractors.Definition, error) {
	plain := name
	for _, suffix := range []string{"_cpu", "_cuda", "_hip", "_vulkan"} {
		plain = strings.TrimSuffix(plain, suffix)
	}
	var names []string
	for _, d := range Definitions {
		if d.Name == plain {
			return d, nil
		}
		names = append(names, d.Name)
	}
	return nil, fmt.Errorf("there is no feature %q%s; there are %s", name, fault.Suggestion(plain, names), strings.Join(names, ", "))
}
