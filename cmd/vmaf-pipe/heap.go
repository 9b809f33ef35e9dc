//go:build libav && linux

package main

/*
#include <malloc.h>
#include <stdlib.h>

// Go moves the demuxers and decoders from thread to thread. With a heap for each thread, what one frees is seldom
// used again, and a long run grows by hundreds of megabytes. This comes before Go starts threads, which would get theirs.
__attribute__((constructor)) static void share_one_heap(void) {
#ifdef M_ARENA_MAX
	if (!getenv("MALLOC_ARENA_MAX")) mallopt(M_ARENA_MAX, 1);
#endif
}
*/
import "C"
