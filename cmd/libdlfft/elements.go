//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/fft"
)

// elementType leads from a dtype, known at run time, to the generic functions of package fft.
type elementType interface {
	newPlan(r request) (*plan, error)
	newFilter(kernel unsafe.Pointer, r request) (*filter, error)
	newResponseFilter(response unsafe.Pointer, r request) (*filter, error)
	newConvolver(kernel unsafe.Pointer, kernelShape []int, mode fft.Mode, r request) (*filter, error)
	warmCache(r request) error
	nextFastLen(n int) (int, error)
}

func elementTypeOf(dtype C.dlfft_dtype) (elementType, error) {
	switch dtype {
	case C.DLFFT_FLOAT32:
		return realType[float32, complex64]{}, nil
	case C.DLFFT_FLOAT64:
		return realType[float64, complex128]{}, nil
	case C.DLFFT_COMPLEX64:
		return complexType[complex64]{}, nil
	case C.DLFFT_COMPLEX128:
		return complexType[complex128]{}, nil
	}
	return nil, fmt.Errorf("%w: %v is not float32, float64, complex64 or complex128", fft.ErrDType, unpackDType(dtype))
}

type complexType[T fft.Complex] struct{}

func (complexType[T]) newPlan(r request) (*plan, error) {
	p, err := fft.NewPlan[T](r.shape, r.axes, r.options...)
	if err != nil {
		return nil, err
	}
	n := product(r.shape...)
	return &plan{recipe: p, forward: onArrays(p.Forward, n, n), inverse: onArrays(p.Inverse, n, n)}, nil
}

func (complexType[T]) newFilter(kernel unsafe.Pointer, r request) (*filter, error) {
	return prepareFilter(fft.NewFilter[T], kernel, r.shape, "kernel", r)
}

func (complexType[T]) newResponseFilter(response unsafe.Pointer, r request) (*filter, error) {
	return prepareFilter(fft.NewResponseFilter[T], response, r.shape, "response", r)
}

func (complexType[T]) newConvolver(kernel unsafe.Pointer, kernelShape []int, mode fft.Mode, r request) (*filter, error) {
	return prepareConvolver[T](kernel, kernelShape, mode, r)
}

func (complexType[T]) warmCache(r request) error {
	return fft.WarmCache[T](r.shape, r.axes, r.options...)
}

func (complexType[T]) nextFastLen(n int) (int, error) { return fft.NextFastLen(n) }

type realType[F fft.Float, T fft.Complex] struct{}

func (realType[F, T]) newPlan(r request) (*plan, error) {
	p, err := fft.NewRealPlan[F, T](r.shape, r.axes, r.options...)
	if err != nil {
		return nil, err
	}
	reals, bins := product(r.shape...), product(p.SpectrumShape()...)
	return &plan{
		recipe:  p,
		forward: orInPlace(onArrays(p.Forward, bins, reals), p.ForwardInPlace, product(2, bins)),
		inverse: orInPlace(onArrays(p.Inverse, reals, bins), p.InverseInPlace, bins),
	}, nil
}

func (realType[F, T]) newFilter(kernel unsafe.Pointer, r request) (*filter, error) {
	return prepareFilter(fft.NewRealFilter[F], kernel, r.shape, "kernel", r)
}

func (realType[F, T]) newResponseFilter(response unsafe.Pointer, r request) (*filter, error) {
	halved := slices.Clone(r.shape)
	if last := len(halved) - 1; last >= 0 {
		halved[last] = halved[last]/2 + 1
	}
	return prepareFilter(fft.NewRealResponseFilter[F, T], response, halved, "response", r)
}

func (realType[F, T]) newConvolver(kernel unsafe.Pointer, kernelShape []int, mode fft.Mode, r request) (*filter, error) {
	return prepareConvolver[F](kernel, kernelShape, mode, r)
}

func (realType[F, T]) warmCache(r request) error {
	return fft.WarmCache[F](r.shape, r.axes, r.options...)
}

func (realType[F, T]) nextFastLen(n int) (int, error) { return fft.NextFastRealLen(n) }
