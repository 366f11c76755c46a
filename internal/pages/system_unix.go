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
	return unsafe.Pointer(&pages[0]), func() { _ = syscall.Munmap(pages) }, nil
}
