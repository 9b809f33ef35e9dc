// Package compiled embeds the GPU kernels as `make kernels` builds them from the folders beside it.
package compiled

import _ "embed" // for the fat binary

// CUDA is a fat binary of kernels.cu. `make kernels` rebuilds it.
//
//go:embed kernels.fatbin
var CUDA []byte
