//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

// usualRank is how many axes a call can name without allocating.
const usualRank = 8

// appendList appends a list of axes, kinds or lengths to to. A list too long for any
// tensor, or a value too large for an int, is reported as cause.
func appendList[E ~int, T C.int | C.int64_t](to []E, list *T, count C.int, name string, cause error) ([]E, error) {
	if err := checkList(list == nil, count, name, cause); err != nil {
		return nil, err
	}
	for _, value := range unsafe.Slice(list, count) {
		if T(int(value)) != value {
			return nil, fmt.Errorf("%w: %d in %s cannot be addressed", cause, value, name)
		}
		to = append(to, E(value))
	}
	return to, nil
}

func checkList(isMissing bool, count C.int, name string, cause error) error {
	switch {
	case count < 0:
		return fmt.Errorf("%w: %s has %d entries", errArgument, name, count)
	case count > C.DLFFT_MAX_RANK:
		return fmt.Errorf("%w: %s has %d entries, and the most is %d", cause, name, count, C.DLFFT_MAX_RANK)
	case isMissing && count > 0:
		return isNull(name)
	}
	return nil
}

func readShape(shape *C.int64_t, rank C.int, name string) ([]int, error) {
	lengths, err := appendList[int](nil, shape, rank, name, fft.ErrShape)
	if slices.ContainsFunc(lengths, func(n int) bool { return n < 0 }) {
		return nil, fmt.Errorf("%w: %s %v has a negative length", fft.ErrShape, name, lengths)
	}
	return lengths, err
}

// readAxes keeps apart NULL, which means all axes, and an empty list.
func readAxes(buffer *[usualRank]int, axes *C.int, count C.int) ([]int, error) {
	if axes == nil && count == 0 {
		return nil, nil
	}
	return appendList(buffer[:0], axes, count, "axes", fft.ErrAxes)
}

func readKinds(buffer *[usualRank]fft.Kind, kinds *C.int, count C.int) ([]fft.Kind, error) {
	return appendList(buffer[:0], kinds, count, "kinds", fft.ErrAxes)
}

// request is what a plan or a filter is prepared from.
type request struct {
	elements    elementType
	shape, axes []int
	options     []fft.Option
	kernels     int // of a filter: its bank, or else one
}

func readRequest(dtype C.dlfft_dtype, shape *C.int64_t, rank C.int, axes *C.int, naxes C.int,
	options *C.dlfft_options) (r request, err error) {
	if r.elements, err = elementTypeOf(dtype); err != nil {
		return r, err
	}
	if r.shape, err = readShape(shape, rank, "shape"); err != nil {
		return r, err
	}
	if r.axes, err = readAxes(new([usualRank]int), axes, naxes); err != nil {
		return r, err
	}
	if r.options, err = readOptions(new(optionList), options); err != nil {
		return r, err
	}
	if r.kernels = 1; options != nil {
		r.kernels = max(1, int(options.bank))
	}
	return r, nil
}

func unpackDType(dtype C.dlfft_dtype) dlpack.DType {
	return dlpack.DType{Code: dlpack.TypeCode(dtype), Bits: uint8(dtype >> 8), Lanes: uint16(dtype >> 16)}
}

func packDType(dtype dlpack.DType) C.dlfft_dtype {
	return C.dlfft_dtype(dtype.Code) | C.dlfft_dtype(dtype.Bits)<<8 | C.dlfft_dtype(dtype.Lanes)<<16
}

func storeList(to []C.int64_t, values []int) {
	for i, value := range values {
		to[i] = C.int64_t(value)
	}
}
