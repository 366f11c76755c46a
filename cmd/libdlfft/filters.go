//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

// filter is a real or complex filter or convolver of either precision.
type filter struct {
	recipe      fmt.Stringer
	apply       arrayMethod
	applyTensor func(dst, src *dlpack.Tensor) error
}

// prepareFilter hands a constructor the kernels or responses at data, each of dataShape.
func prepareFilter[K any, T fft.Float | fft.Complex](construct func([]K, []int, ...fft.Option) (*fft.Filter[T], error),
	data unsafe.Pointer, dataShape []int, name string, r request) (*filter, error) {
	values, err := readArray[K](data, C.int64_t(r.kernels), product(dataShape...), name)
	if err != nil {
		return nil, err
	}
	f, err := construct(values, r.shape, r.options...)
	if err != nil {
		return nil, err
	}
	n := product(r.shape...)
	return &filter{f, onArrays(f.Apply, product(r.kernels, n), n), f.ApplyTensor}, nil
}

func prepareConvolver[T fft.Float | fft.Complex](kernel unsafe.Pointer, kernelShape []int, mode fft.Mode, r request) (*filter, error) {
	taps, err := readArray[T](kernel, 1, product(kernelShape...), "kernel")
	if err != nil {
		return nil, err
	}
	c, err := fft.NewConvolver(taps, kernelShape, r.shape, mode, r.options...)
	if err != nil {
		return nil, err
	}
	return &filter{c, onArrays(c.Apply, product(c.ResultShape()...), product(r.shape...)), c.ApplyTensor}, nil
}

//export goFilterCreate
func goFilterCreate(output *C.dlfft_filter, dtype C.dlfft_dtype, kernel unsafe.Pointer,
	shape C.length_list, rank C.int, options C.options_in) C.dlfft_status {
	return createFilter(elementType.newFilter, output, dtype, kernel, shape, rank, options)
}

//export goFilterCreateResponse
func goFilterCreateResponse(output *C.dlfft_filter, dtype C.dlfft_dtype, response unsafe.Pointer,
	shape C.length_list, rank C.int, options C.options_in) C.dlfft_status {
	return createFilter(elementType.newResponseFilter, output, dtype, response, shape, rank, options)
}

//export goFilterCreateConvolution
func goFilterCreateConvolution(output *C.dlfft_filter, dtype C.dlfft_dtype, kernel unsafe.Pointer,
	kernelShape, shape C.length_list, rank, mode C.int, options C.options_in) C.dlfft_status {
	construct := func(elements elementType, kernel unsafe.Pointer, r request) (*filter, error) {
		lengths, err := readShape(kernelShape, rank, "kernel_shape")
		if err != nil {
			return nil, err
		}
		return elements.newConvolver(kernel, lengths, fft.Mode(mode), r)
	}
	return createFilter(construct, output, dtype, kernel, shape, rank, options)
}

func createFilter(construct func(elementType, unsafe.Pointer, request) (*filter, error), output *C.dlfft_filter,
	dtype C.dlfft_dtype, data unsafe.Pointer, shape C.length_list, rank C.int, options C.options_in) C.dlfft_status {
	return produce(output, func() (none C.dlfft_filter, _ error) {
		r, err := readRequest(dtype, shape, rank, nil, 0, options)
		if err != nil {
			return none, err
		}
		f, err := construct(r.elements, data, r)
		if err != nil {
			return none, err
		}
		return C.dlfft_filter{id: C.uint64_t(filters.add(f))}, nil
	})
}

//export goFilterApply
func goFilterApply(handle C.dlfft_filter, dst, src unsafe.Pointer, items C.int64_t) C.dlfft_status {
	return enter(func() error {
		f, err := filters.find(uint64(handle.id))
		if err != nil {
			return err
		}
		return f.apply.run(dst, src, items)
	})
}

//export goFilterApplyTensor
func goFilterApplyTensor(handle C.dlfft_filter, dst, src C.dlfft_operand) C.dlfft_status {
	return enter(func() error {
		f, err := filters.find(uint64(handle.id))
		if err != nil {
			return err
		}
		return borrowPair(dst, src, f.applyTensor)
	})
}

//export goFilterExplain
func goFilterExplain(recipe **C.char, handle C.dlfft_filter) C.dlfft_status {
	return explain(recipe, func() (string, error) {
		f, err := filters.find(uint64(handle.id))
		if err != nil {
			return "", err
		}
		return f.recipe.String(), nil
	})
}

//export goFilterRelease
func goFilterRelease(handle C.dlfft_filter) C.dlfft_status {
	return enter(func() error {
		_, err := filters.remove(uint64(handle.id))
		if err == nil {
			dropScriptsOf(handle.id)
		}
		return err
	})
}
