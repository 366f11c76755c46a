//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// maxStructSize tells a struct that has grown from a size that was never set.
const maxStructSize = 4096

// laterFields checks a struct whose first field is its size, and returns the
// bytes that a later header has added to it. The struct may be as short as
// firstSize, which it had when it was first released.
func laterFields[T any](p *T, name string, firstSize uintptr) ([]byte, error) {
	if p == nil {
		return nil, isNull(name)
	}
	size, known := *(*uintptr)(unsafe.Pointer(p)), unsafe.Sizeof(*p)
	if size < firstSize || size > maxStructSize {
		return nil, fmt.Errorf("%w: %s->size is %d; set it to the size of the struct, %d", errArgument, name, size, known)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), size)[min(known, size):], nil
}

// report is enter for a function that fills a struct whose first field is its size.
func report[T any](info *T, body func() (T, error)) C.dlfft_status {
	return enter(func() error {
		later, err := laterFields(info, "info", unsafe.Sizeof(*info))
		if err != nil {
			return err
		}
		result, err := body()
		if err != nil {
			return err
		}
		*(*uintptr)(unsafe.Pointer(&result)) = unsafe.Sizeof(result) + uintptr(len(later))
		store(info, result)
		clear(later)
		return nil
	})
}
