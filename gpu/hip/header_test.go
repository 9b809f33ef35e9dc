package hip

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu/internal/module"
)

func compile(source string) error {
	cmd := exec.Command(cmp.Or(os.Getenv("CXX"), "c++"), "-std=gnu++17", "-fsyntax-only", "-I../emulator/src", "-I/opt/rocm/include",
		"-D__HIP_PLATFORM_AMD__", "-DWARP_WIDTH=64", "-x", "c++", "-")
	cmd.Stdin = strings.NewReader(source)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// The other tests show that the driver agrees with the stand-in. This one
// shows that the stand-in and the constants agree with HIP.
func TestSignaturesAndConstantsAreThoseOfTheRealHeader(t *testing.T) {
	const header = "#include <hip/hip_runtime_api.h>\n"
	if err := compile(header); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("needs a C++ compiler and HIP's headers (Debian's libamdhip64-dev)")
	}
	var source strings.Builder
	source.WriteString(header + "#include <string_view>\n#define QUOTE(x) #x\n#define TEXT_OF(x) QUOTE(x)\n")
	// Before the stand-in declares them, a name can only be HIP's.
	for name := range new(Driver).symbols() {
		fmt.Fprintf(&source, "namespace declared { using ::%s; }\n", name)
	}
	for name, value := range map[string]int{
		"hipSuccess":                    0,
		"hipHostMallocDefault":          0,
		"hipErrorOutOfMemory":           module.ErrorOutOfMemory,
		"hipDeviceScheduleBlockingSync": module.SchedBlockingSync,
		"hipErrorNoDevice":              module.ErrorNoDevice,
		"hipDeviceScheduleMask":         module.SchedMask,
		"hipStreamNonBlocking":          module.StreamNonBlocking,
		"sizeof(hipError_t)":            4,
		"sizeof(hipDevice_t)":           4,
	} {
		fmt.Fprintf(&source, "static_assert(%s == %d);\n", name, value)
	}
	for name, value := range map[string]int{
		"HIP_LAUNCH_PARAM_BUFFER_POINTER": module.LaunchParamBuffer,
		"HIP_LAUNCH_PARAM_BUFFER_SIZE":    module.LaunchParamSize,
		"HIP_LAUNCH_PARAM_END":            launchParamEnd,
	} {
		// These are pointers, which no constant expression can read.
		fmt.Fprintf(&source, "static_assert(std::string_view(TEXT_OF(%s)).find(\"0x%02x)\") != std::string_view::npos);\n", name, value)
	}
	source.WriteString("#define uint4 emulated_uint4\n#define int2 emulated_int2\n#undef __shared__\n")
	// A C function whose definition differs from its declaration does not compile.
	source.WriteString("#define REAL_HIP_HEADER\n#include \"hip.cpp\"\n")
	if err := compile(source.String()); err != nil {
		t.Error(err)
	}
	if compile(header+`extern "C" hipError_t hipMalloc(void **, int) { return hipSuccess; }`) == nil {
		t.Error("the compiler accepts a wrong signature")
	}
}
