// Package simdtest holds the one harness that checks every pass at every
// instruction level against its plain Go version, and times it:
//
//	go test ./kernels/internal/simdtest -bench .
package simdtest
