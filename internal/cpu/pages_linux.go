package cpu

import "golang.org/x/sys/unix"

// preferHugePages is only advice, which a kernel without them refuses.
func preferHugePages(data []byte) { _ = unix.Madvise(data, unix.MADV_HUGEPAGE) }
