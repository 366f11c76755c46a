//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

// transformCall is one of package fft's functions on a pair of tensors.
// A function value would make the axes and options escape to the heap.
type transformCall int

const (
	callForward transformCall = iota
	callInverse
	callForwardReal
	callInverseReal
	callForwardTrig
	callInverseTrig
)

func (c transformCall) run(dst, src *dlpack.Tensor, axes []int, kinds []fft.Kind, opts []fft.Option) error {
	switch c {
	case callForward:
		return fft.Forward(dst, src, axes, opts...)
	case callInverse:
		return fft.Inverse(dst, src, axes, opts...)
	case callForwardReal:
		return fft.ForwardReal(dst, src, axes, opts...)
	case callForwardTrig:
		return fft.ForwardTrig(dst, src, axes, kinds, opts...)
	case callInverseTrig:
		return fft.InverseTrig(dst, src, axes, kinds, opts...)
	}
	return fft.InverseReal(dst, src, axes, opts...)
}

//export goForward
func goForward(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return transform(callForward, dst, src, axes, naxes, nil, 0, options)
}

//export goInverse
func goInverse(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return transform(callInverse, dst, src, axes, naxes, nil, 0, options)
}

//export goForwardReal
func goForwardReal(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return transform(callForwardReal, dst, src, axes, naxes, nil, 0, options)
}

//export goInverseReal
func goInverseReal(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return transform(callInverseReal, dst, src, axes, naxes, nil, 0, options)
}

//export goForwardTrig
func goForwardTrig(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, kinds C.int_list, nkinds C.int, options C.options_in) C.dlfft_status {
	return transform(callForwardTrig, dst, src, axes, naxes, kinds, nkinds, options)
}

//export goInverseTrig
func goInverseTrig(dst, src C.dlfft_operand, axes C.int_list, naxes C.int, kinds C.int_list, nkinds C.int, options C.options_in) C.dlfft_status {
	return transform(callInverseTrig, dst, src, axes, naxes, kinds, nkinds, options)
}

func transform(call transformCall, dst, src C.dlfft_operand, axes *C.int, naxes C.int, kinds *C.int, nkinds C.int,
	options *C.dlfft_options) C.dlfft_status {
	return enter(func() error { return call.onOperands(dst, src, axes, naxes, kinds, nkinds, options) })
}

func (c transformCall) onOperands(dst, src C.dlfft_operand, axes *C.int, naxes C.int, kinds *C.int, nkinds C.int,
	options *C.dlfft_options) error {
	selected, err := readAxes(new([usualRank]int), axes, naxes)
	if err != nil {
		return err
	}
	ofAxes, err := readKinds(new([usualRank]fft.Kind), kinds, nkinds)
	if err != nil {
		return err
	}
	list, err := readOptions(new(optionList), options)
	if err != nil {
		return err
	}
	return borrowPair(dst, src, func(to, from *dlpack.Tensor) error { return c.run(to, from, selected, ofAxes, list) })
}

//export goExplain
func goExplain(output **C.char, dst, src C.dlfft_operand, axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return explain(output, func() (recipe string, err error) {
		selected, err := readAxes(new([usualRank]int), axes, naxes)
		if err != nil {
			return "", err
		}
		list, err := readOptions(new(optionList), options)
		if err != nil {
			return "", err
		}
		err = borrowPair(dst, src, func(to, from *dlpack.Tensor) (err error) {
			recipe, err = fft.Explain(to, from, selected, list...)
			return err
		})
		return recipe, err
	})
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
		list, err := readOptions(new(optionList), options)
		if err != nil {
			return err
		}
		return borrow(other, otherName, func(with *dlpack.Tensor) error {
			return borrowPair(dst, src, func(to, from *dlpack.Tensor) error { return run(to, from, with, list...) })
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
