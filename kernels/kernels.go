// Package kernels holds the compiled GPU kernels. Its folders hold their
// source, each metric's beside the Go version that defines what is right.
package kernels

import _ "embed" // for the fat binary

// CUDA is a fat binary of kernels.cu. `make kernels` rebuilds it.
//
//go:embed kernels.fatbin
var CUDA []byte
