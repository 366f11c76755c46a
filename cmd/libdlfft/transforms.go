//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

type transformFunc func(dst, src *dlpack.Tensor, axes []int, opts ...fft.Option) error

//export goForward
func goForward(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return enter(func() error { return transform(fft.Forward, dst, src, axes, naxes, options) })
}

//export goInverse
func goInverse(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return enter(func() error { return transform(fft.Inverse, dst, src, axes, naxes, options) })
}

//export goForwardReal
func goForwardReal(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return enter(func() error { return transform(fft.ForwardReal, dst, src, axes, naxes, options) })
}

//export goInverseReal
func goInverseReal(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return enter(func() error { return transform(fft.InverseReal, dst, src, axes, naxes, options) })
}

//export goExplain
func goExplain(output **C.char, dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return explain(output, func() (recipe string, err error) {
		err = transform(func(to, from *dlpack.Tensor, axes []int, opts ...fft.Option) (err error) {
			recipe, err = fft.Explain(to, from, axes, opts...)
			return err
		}, dst, src, axes, naxes, options)
		return recipe, err
	})
}

func transform(run transformFunc, dst, src C.dlfft_operand, axes *C.int, naxes C.int, options *C.dlfft_options) error {
	// Both escape through run, so they share one allocation.
	var room struct {
		axes    [usualRank]int
		options optionList
	}
	selected, err := readAxes(&room.axes, axes, naxes)
	if err != nil {
		return err
	}
	if room.options, err = readOptions(options); err != nil {
		return err
	}
	return borrowPair(dst, src, func(to, from *dlpack.Tensor) error { return run(to, from, selected, room.options[:]...) })
}

//export goApplyResponse
func goApplyResponse(dst, src, response C.dlfft_operand, options C.options_in) C.dlfft_status {
	return combine(dst, src, response, "response", options, fft.ApplyResponseTensor)
}

//export goConvolve
func goConvolve(dst, src, kernel C.dlfft_operand, axes C.int_list, naxes, mode C.int, options C.options_in) C.dlfft_status {
	return combine(dst, src, kernel, "kernel", options, func(to, from, kernel *dlpack.Tensor, opts ...fft.Option) error {
		selected, err := readAxes(new([usualRank]int), axes, naxes)
		if err != nil {
			return err
		}
		return fft.ConvolveAxes(to, from, kernel, selected, fft.Mode(mode), opts...)
	})
}

// combine is enter for a function of src and one other tensor.
func combine(dst, src, other C.dlfft_operand, otherName string, options *C.dlfft_options,
	run func(dst, src, other *dlpack.Tensor, opts ...fft.Option) error) C.dlfft_status {
	return enter(func() error {
		list, err := readOptions(options)
		if err != nil {
			return err
		}
		return borrow(other, otherName, func(with *dlpack.Tensor) error {
			return borrowPair(dst, src, func(to, from *dlpack.Tensor) error { return run(to, from, with, list[:]...) })
		})
	})
}

//export goConvolvedShape
func goConvolvedShape(output *C.int64_t, shape C.length_list, rank C.int, kernelShape C.length_list,
	kernelRank C.int, axes C.int_list, naxes, mode C.int) C.dlfft_status {
	return enter(func() error {
		srcLengths, err := readShape(shape, rank, "shape")
		if err != nil {
			return err
		}
		kernelLengths, err := readShape(kernelShape, kernelRank, "kernel_shape")
		if err != nil {
			return err
		}
		selected, err := readAxes(new([usualRank]int), axes, naxes)
		if err != nil {
			return err
		}
		lengths, err := fft.ConvolvedShapeAxes(srcLengths, kernelLengths, selected, fft.Mode(mode))
		if err != nil {
			return err
		}
		if output == nil {
			return isNull("dst_shape")
		}
		storeList(unsafe.Slice(output, rank), lengths)
		return nil
	})
}
