// Package emulator builds a stand-in for the CUDA driver and the HIP runtime that
// runs the kernels' own source on the host, so that tests check them with no GPU.
package emulator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Build compiles the library for a warp width, unless the source is unchanged
// since the last time, and returns its path. It needs the source tree and a C++ compiler.
func Build(warp int) (string, error) {
	_, self, _, _ := runtime.Caller(0)
	own, kernels := filepath.Join(filepath.Dir(self), "src"), filepath.Join(filepath.Dir(self), "..", "..", "kernels")
	args := []string{
		"-std=c++17", "-O2", "-shared", "-fPIC", "-Wall", "-Wno-maybe-uninitialized", "-Wl,-Bsymbolic",
		// A GPU's integers wrap, its products are not fused here, and a fiber switch keeps no shadow stack and no scratch register.
		"-fwrapv", "-ffp-contract=off", "-fno-strict-aliasing", "-fcf-protection=none", "-fno-gnu-unique", "-fno-ipa-ra",
		// GCC 12's vectorizer drops a conversion to float and back.
		"-fno-tree-vectorize",
		fmt.Sprint("-DWARP_WIDTH=", warp), "-include", filepath.Join(own, "emulation.h"),
		"-x", "c++", filepath.Join(kernels, "kernels.cu"), filepath.Join(own, "scheduler.cpp"),
		filepath.Join(own, "driver.cpp"), filepath.Join(own, "hip.cpp"),
	}
	hash := sha256.New()
	fmt.Fprint(hash, strings.Join(args, " "))
	for _, pattern := range []string{own + "/*", kernels + "/*.cu*", kernels + "/*/*.cuh", kernels + "/*/*.kernel", kernels + "/*/*.inc"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				return "", err
			}
			hash.Write(text)
		}
	}
	library := filepath.Join(kernels, "..", ".build", "emulator", fmt.Sprintf("libcuda-%d-%.6x.so", warp, hash.Sum(nil)))
	if _, err := os.Stat(library); err == nil {
		return library, nil
	}
	if err := os.MkdirAll(filepath.Dir(library), 0o777); err != nil {
		return "", err
	}
	partial := fmt.Sprint(library, ".", os.Getpid())
	if output, err := exec.Command(cmp.Or(os.Getenv("CXX"), "c++"), append(args, "-o", partial)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the emulation: %w\n%s", err, output)
	}
	return library, os.Rename(partial, library)
}
