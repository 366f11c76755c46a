package pages

import (
	"syscall"
	"unsafe"
)

// askForHugePages is only advice, which a kernel without them refuses.
func askForHugePages(data unsafe.Pointer, size int) {
	_ = syscall.Madvise(unsafe.Slice((*byte)(data), size), syscall.MADV_HUGEPAGE)
}
