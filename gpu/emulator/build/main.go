// Command build prints the path of the emulation with 64 lanes, for VMAF_HIP_LIBRARY or VMAF_CUDA_LIBRARY.
package main

import (
	"fmt"
	"log"

	"github.com/vmaf-pipe/vmaf-pipe/gpu/emulator"
)

func main() {
	library, err := emulator.Build(64)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(library)
}
