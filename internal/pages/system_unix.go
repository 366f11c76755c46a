//go:build unix

package pages

import (
	"syscall"
	"unsafe"
)

func fromSystem(size int) (data unsafe.Pointer, free func(), err error) {
	pages, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, nil, err
	}
	// Go's runtime ends the process if it is refused room for its own records, so a block may not take the very last.
	const spareBytes = 2 << 20
	spare, err := syscall.Mmap(-1, 0, spareBytes, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		_ = syscall.Munmap(pages)
		return nil, nil, err
	}
	_ = syscall.Munmap(spare)
	return unsafe.Pointer(&pages[0]), func() { _ = syscall.Munmap(pages) }, nil
}
