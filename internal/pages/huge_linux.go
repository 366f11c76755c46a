package pages

import (
	"syscall"
	"unsafe"
)

// askForHugePages is only advice, which a kernel without them refuses.
func askForHugePages(data unsafe.Pointer, size int) {
	_ = syscall.Madvise(unsafe.Slice((*byte)(data), size), syscall.MADV_HUGEPAGE)
}

// Prefault has the system supply at once the pages of a small block that is about to be filled, which
// costs less than a fault for each. It is advice too, which kernels before 5.14 refuse.
func (b *Block) Prefault() {
	const (
		populateWrite = 23 // MADV_POPULATE_WRITE
		leastPages    = 3  // which repay the call
	)
	page := syscall.Getpagesize()
	toFirst := int(-uintptr(b.Data) % uintptr(page))
	count := (b.Bytes - toFirst) / page
	if count >= leastPages && b.Bytes <= maxHeapBytes {
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Add(b.Data, toFirst)), count*page), populateWrite)
	}
}
