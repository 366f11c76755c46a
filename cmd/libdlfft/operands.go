//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
)

// borrow calls use with an operand's tensor. An error in the operand itself gets its name.
func borrow(operand C.dlfft_operand, name string, use func(*dlpack.Tensor) error) error {
	var lent bool
	err := lend(operand, func(t *dlpack.Tensor) error {
		lent = true
		return use(t)
	})
	if err != nil && !lent {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

func lend(operand C.dlfft_operand, use func(*dlpack.Tensor) error) error {
	switch operand {
	case C.dlfft_operand{}:
		return fmt.Errorf("%w: the tensor is NULL, or a zero handle", errArgument)
	case C.dlfft_operand{managed: operand.managed}:
		return dlpack.BorrowVersioned(unsafe.Pointer(operand.managed), use)
	case C.dlfft_operand{bare: operand.bare}:
		return dlpack.BorrowBare(operand.bare, use)
	case C.dlfft_operand{handle: operand.handle}:
		t, err := tensors.find(uint64(operand.handle.id))
		if err != nil {
			return err
		}
		return use(t.Tensor)
	}
	return fmt.Errorf("%w: more than one field of the operand is set", errArgument)
}

// borrowPair reads the operand of an in-place call only once.
func borrowPair(dst, src C.dlfft_operand, use func(dst, src *dlpack.Tensor) error) error {
	return borrow(src, "src", func(from *dlpack.Tensor) error {
		if dst == src {
			return use(from, from)
		}
		return borrow(dst, "dst", func(to *dlpack.Tensor) error { return use(to, from) })
	})
}
