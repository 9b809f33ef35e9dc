package backend_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

// Opening the device runs the known-answer check on every kernel that it does not lack.
func TestVulkanWithoutFloat64HasTheKernelsOfTheModels(t *testing.T) {
	if !testkit.HasCard(backend.Vulkan) {
		testkit.NeedSoftwareVulkan(t)
	}
	t.Setenv("VMAF_VULKAN_NO_FLOAT64", "1")
	lacks := testkit.Open(t, backend.Vulkan).Info().Lacks
	if !slices.Contains(lacks, "ciede_sum") {
		t.Errorf("the device lacks only %v", lacks)
	}
	for _, kernel := range lacks {
		if family, _, _ := strings.Cut(kernel, "_"); slices.Contains([]string{"vif", "adm", "motion", "cambi", "speed", "convert", "sample", "thumbnail"}, family) {
			t.Errorf("the device lacks %s", kernel)
		}
	}
}
