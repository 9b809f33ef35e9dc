// Package process tells the library when the whole process is the command's.
package process

// Owned is set, before any run, by a program that scores once and exits. The
// run may then tune the C allocator, and leave the device and its decoders for
// the system to free, which is a fifth of a second faster than freeing them in turn.
var Owned bool
