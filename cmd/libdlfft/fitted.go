//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"math"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/fitted"
)

//export goPrivateTransform
func goPrivateTransform(operation C.int, dst, src C.dlfft_operand, reals C.int64_t, axes C.int_list, naxes C.int,
	kinds C.int_list, nkinds C.int, options C.options_in) C.dlfft_status {
	return enter(func() error {
		return runFitted(fitted.Transform{Operation: fitted.Operation(operation)}, dst, src, reals, axes, naxes, kinds, nkinds, options)
	})
}

// runFitted completes t from C's arguments, and runs it.
func runFitted(t fitted.Transform, dst, src C.dlfft_operand, reals C.int64_t, axes *C.int, naxes C.int,
	kinds *C.int, nkinds C.int, options *C.dlfft_options) (err error) {
	if reals > math.MaxInt {
		return fmt.Errorf("%w: length %d cannot be addressed", fft.ErrTooLarge, reals)
	}
	t.Reals = int(reals)
	if t.Axes, err = readAxes(new([usualRank]int), axes, naxes); err != nil {
		return err
	}
	if t.Kinds, err = readKinds(new([usualRank]fft.Kind), kinds, nkinds); err != nil {
		return err
	}
	if options == nil {
		return isNull("options")
	}
	t.Norm, t.Centered = fft.Norm(options.norm), options.flags&C.DLFFT_CENTERED != 0
	if options.flags&weightingFlags != 0 {
		t.Orthogonal = fft.WithOrthogonal(options.flags&C.DLFFT_ORTHOGONAL != 0)
	}
	others := *options
	others.norm, others.flags = 0, options.flags&^(C.DLFFT_CENTERED|weightingFlags)
	list, err := readOptions(new(optionList), &others)
	if err != nil {
		return err
	}
	return borrowPair(dst, src, func(to, from *dlpack.Tensor) error { return t.Run(to, from, list...) })
}
