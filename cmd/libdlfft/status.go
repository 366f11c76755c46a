//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/internal/rawplan"
	"github.com/dlfft/dlfft/nufft"
	"github.com/dlfft/dlfft/simd"
)

var (
	errArgument = errors.New("bad argument")
	errHandle   = errors.New("bad handle")
	errForked   = errors.New("stale handle")
)

var statuses = []struct {
	cause  error
	status C.dlfft_status
}{
	{errArgument, C.DLFFT_ERROR_ARGUMENT},
	{rawplan.ErrArray, C.DLFFT_ERROR_ARGUMENT},
	{nufft.ErrPoint, C.DLFFT_ERROR_ARGUMENT},
	{errHandle, C.DLFFT_ERROR_HANDLE},
	{errForked, C.DLFFT_ERROR_FORKED},
	{dlpack.ErrClosed, C.DLFFT_ERROR_HANDLE}, // released by another thread as the call began
	{dlpack.ErrMalformed, C.DLFFT_ERROR_MALFORMED},
	{dlpack.ErrVersion, C.DLFFT_ERROR_VERSION},
	{fft.ErrAxes, C.DLFFT_ERROR_AXES},
	{fft.ErrShape, C.DLFFT_ERROR_SHAPE},
	{fft.ErrDType, C.DLFFT_ERROR_DTYPE},
	{fft.ErrDevice, C.DLFFT_ERROR_DEVICE},
	{fft.ErrAlignment, C.DLFFT_ERROR_ALIGNMENT},
	{fft.ErrReadOnly, C.DLFFT_ERROR_READ_ONLY},
	{fft.ErrOverlap, C.DLFFT_ERROR_OVERLAP},
	{fft.ErrOption, C.DLFFT_ERROR_OPTION},
	{nufft.ErrTolerance, C.DLFFT_ERROR_OPTION},
	{simd.ErrLevel, C.DLFFT_ERROR_SIMD},
	{fft.ErrTooLarge, C.DLFFT_ERROR_TOO_LARGE},
	{fft.ErrFile, C.DLFFT_ERROR_FILE},
}

// terms has C's names for what errors mention.
var terms = map[cause.Term]string{
	cause.NormOption:        "norm",
	cause.CenteredOption:    "DLFFT_CENTERED",
	cause.CorrelationOption: "DLFFT_CORRELATION",
	cause.BankOption:        "bank",
	cause.MeasuringOption:   "measure_seconds",
	cause.OrthogonalOption:  "DLFFT_ORTHOGONAL or DLFFT_NOT_ORTHOGONAL",
	cause.EdgeOption:        "a DLFFT_EDGE_ flag",
	cause.Nil:               "NULL",
	cause.Slice:             "array",
	cause.RealInPlace:       "one array of padded rows as both dst and src",
}

// enter runs the body of a public function. A panic must stop here, or it would end the host.
func enter(body func() error) (status C.dlfft_status) {
	defer func() {
		if fault := recover(); fault != nil {
			status = fail(fmt.Errorf("%w: %v", fft.ErrInternal, fault))
		}
	}()
	if err := body(); err != nil {
		return fail(err)
	}
	return C.DLFFT_OK
}

// fail leaves the message with the caller's thread, to which a call from C is locked.
func fail(err error) C.dlfft_status {
	C.keep_message(cText(cause.Worded(err, terms)))
	for _, s := range statuses {
		if errors.Is(err, s.cause) {
			return s.status
		}
	}
	return C.DLFFT_ERROR_INTERNAL
}

// produce is enter for a function with one output, which only success writes.
func produce[T any](output *T, body func() (T, error)) C.dlfft_status {
	return enter(func() error {
		if output == nil {
			return isNull("the output pointer")
		}
		result, err := body()
		if err == nil {
			store(output, result)
		}
		return err
	})
}

// store writes to C memory as bytes. Go shows the collector any pointer that it
// overwrites, and a stale one in an output that C never set would end the host.
func store[T any](output *T, value T) {
	size := unsafe.Sizeof(value)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(output)), size), unsafe.Slice((*byte)(unsafe.Pointer(&value)), size))
}

// explain is produce for a recipe.
func explain(output **C.char, body func() (string, error)) C.dlfft_status {
	return produce(output, func() (*C.char, error) {
		recipe, err := body()
		if err != nil {
			return nil, err
		}
		if kept := C.keep_recipe(cText(recipe)); kept != nil {
			return kept, nil
		}
		return nil, fmt.Errorf("%w: no memory is left for the recipe", fft.ErrTooLarge)
	})
}

func cText(text string) (*C.char, C.size_t) {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.size_t(len(text))
}

func isNull(name string) error { return fmt.Errorf("%w: %s is NULL", errArgument, name) }
