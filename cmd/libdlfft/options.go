//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/simd"
)

// optionList has a place for each kind of option. The zero Option changes nothing.
type optionList [7]fft.Option

func readOptions(o *C.dlfft_options) (optionList, error) {
	var list optionList
	if o == nil {
		return list, nil
	}
	if err := checkOptions(o); err != nil {
		return list, err
	}
	if o.simd != nil {
		level, err := simd.ParseLevel(C.GoString(o.simd))
		if err != nil {
			return list, err
		}
		list[0] = fft.WithSIMD(level)
	}
	copy(list[1:], []fft.Option{
		optionIf(o.memory_limit != 0, fft.WithMemoryLimit(int64(o.memory_limit))),
		optionIf(o.norm != 0, fft.WithNorm(fft.Norm(o.norm))),
		optionIf(o.workers != 0, fft.WithWorkers(int(o.workers))),
		optionIf(o.bank != 0, fft.WithBank(int(o.bank))),
		optionIf(o.flags&C.DLFFT_CENTERED != 0, fft.WithCentered()),
		optionIf(o.flags&C.DLFFT_CORRELATION != 0, fft.WithCorrelation()),
	})
	return list, nil
}

func optionIf(set bool, option fft.Option) fft.Option {
	if set {
		return option
	}
	return fft.Option{}
}

// checkOptions refuses what only a later version of the library could honour.
func checkOptions(o *C.dlfft_options) error {
	later, err := laterFields(o, "options")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(later, func(b byte) bool { return b != 0 }) {
		return fmt.Errorf("%w: options sets a field that version %s does not have", fft.ErrOption, C.DLFFT_VERSION)
	}
	if unknown := o.flags &^ (C.DLFFT_CENTERED | C.DLFFT_CORRELATION); unknown != 0 {
		return fmt.Errorf("%w: unknown flags %#x", fft.ErrOption, uint32(unknown))
	}
	return nil
}

// maxStructSize tells a struct that has grown from a size that was never set.
const maxStructSize = 4096

// laterFields checks a struct whose first field is its size, and returns the
// bytes that a later header has added to it.
func laterFields[T any](p *T, name string) ([]byte, error) {
	if p == nil {
		return nil, isNull(name)
	}
	size, known := *(*uintptr)(unsafe.Pointer(p)), unsafe.Sizeof(*p)
	if size < known || size > maxStructSize {
		return nil, fmt.Errorf("%w: %s->size is %d; set it to the size of the struct, %d", errArgument, name, size, known)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), size)[known:], nil
}

// report is enter for a function that fills a struct whose first field is its size.
func report[T any](info *T, body func() (T, error)) C.dlfft_status {
	return enter(func() error {
		later, err := laterFields(info, "info")
		if err != nil {
			return err
		}
		result, err := body()
		if err != nil {
			return err
		}
		*(*uintptr)(unsafe.Pointer(&result)) = unsafe.Sizeof(result) + uintptr(len(later))
		*info = result
		clear(later)
		return nil
	})
}
