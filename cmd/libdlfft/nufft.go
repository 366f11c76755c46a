//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/nufft"
)

// nufftPlan is a [nufft.Plan] of either precision.
type nufftPlan interface {
	ForwardTensor(values, modes *dlpack.Tensor) error
	AdjointTensor(modes, values *dlpack.Tensor) error
	String() string
	Close() error
}

func newNUFFTPlan(dtype C.dlfft_dtype, c nufft.Config, points []*dlpack.Tensor, options []fft.Option) (nufftPlan, error) {
	switch dtype {
	case C.DLFFT_COMPLEX64:
		return nufft.NewTensorPlan[complex64](c, points, options...)
	case C.DLFFT_COMPLEX128:
		return nufft.NewTensorPlan[complex128](c, points, options...)
	}
	return nil, fmt.Errorf("%w: %v is not complex64 or complex128", fft.ErrDType, unpackDType(dtype))
}

//export goNUFFTCreate
func goNUFFTCreate(output *C.dlfft_nufft, dtype C.dlfft_dtype, shape C.length_list, rank C.int, points C.tensor_list,
	tolerance C.double, sign, fftOrder C.int, options C.options_in) C.dlfft_status {
	return produce(output, func() (handle C.dlfft_nufft, err error) {
		config := nufft.Config{Tolerance: float64(tolerance), Sign: int(sign), FFTOrder: fftOrder != 0}
		config.Modes, err = readShape(shape, rank, "shape")
		if err != nil {
			return handle, err
		}
		list, err := readOptions(new(optionList), options)
		if err != nil {
			return handle, err
		}
		// The rank is the length of points too, so a wrong one must not lead past its end.
		const mostAxes = 3
		if rank < 1 || rank > mostAxes {
			return handle, fmt.Errorf("%w: the modes have %d axes, and must have 1, 2 or 3", fft.ErrShape, rank)
		}
		if points == nil {
			return handle, isNull("points")
		}
		err = borrowPoints(nil, unsafe.Slice(points, rank), func(lent []*dlpack.Tensor) error {
			p, err := newNUFFTPlan(dtype, config, lent, list)
			if err == nil {
				handle.id = C.uint64_t(nuffts.add(&p))
			}
			return err
		})
		return handle, err
	})
}

// borrowPoints calls use while all the operands are lent, of which the first few are already.
func borrowPoints(lent []*dlpack.Tensor, operands []C.dlfft_operand, use func([]*dlpack.Tensor) error) error {
	axis := len(lent)
	if axis == len(operands) {
		return use(lent)
	}
	return borrow(operands[axis], fmt.Sprintf("points[%d]", axis), func(t *dlpack.Tensor) error {
		return borrowPoints(append(lent, t), operands, use)
	})
}

//export goNUFFTForward
func goNUFFTForward(handle C.dlfft_nufft, dst, src C.dlfft_operand) C.dlfft_status {
	return runNUFFT(nufftPlan.ForwardTensor, handle, dst, src)
}

//export goNUFFTAdjoint
func goNUFFTAdjoint(handle C.dlfft_nufft, dst, src C.dlfft_operand) C.dlfft_status {
	return runNUFFT(nufftPlan.AdjointTensor, handle, dst, src)
}

func runNUFFT(method func(p nufftPlan, dst, src *dlpack.Tensor) error, handle C.dlfft_nufft, dst, src C.dlfft_operand) C.dlfft_status {
	return enter(func() error {
		p, err := nuffts.find(uint64(handle.id))
		if err != nil {
			return err
		}
		return borrowPair(dst, src, func(to, from *dlpack.Tensor) error { return method(*p, to, from) })
	})
}

//export goNUFFTExplain
func goNUFFTExplain(recipe **C.char, handle C.dlfft_nufft) C.dlfft_status {
	return explain(recipe, func() (string, error) {
		p, err := nuffts.find(uint64(handle.id))
		if err != nil {
			return "", err
		}
		return (*p).String(), nil
	})
}

//export goNUFFTRelease
func goNUFFTRelease(handle C.dlfft_nufft) C.dlfft_status {
	return enter(func() error {
		p, err := nuffts.remove(uint64(handle.id))
		if err != nil {
			return err
		}
		return (*p).Close()
	})
}
