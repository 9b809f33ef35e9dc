// Package simdtest holds the one harness that checks every pass at every
// instruction level against its plain Go version, and times it:
//
//	go test ./internal/kernels/simdtest -bench .
package simdtest
