// Package rawplan is how the C library reaches package fft's plans on bare
// addresses. Go programs have tensors for strided memory, so fft does not export those.
package rawplan

import (
	"errors"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// Layout is one transform between two strided arrays, as dlfft_layout in dlfft.h describes it.
type Layout struct {
	Dst, Src    dlpack.DType
	Item, Batch []plan.Axis
	Kinds       []int // an fft.Kind for each axis of a transform from reals to reals

	Inverse    bool
	InPlace    bool // Dst will be Src
	Split      bool // the strides of a complex array count reals
	IfMeasured bool // refuse a problem that has not been measured with the options' budget
}

// An Array is the address of element (0, 0, …). Imag is nil if the
// array is real, or if each imaginary part follows its real part.
type Array struct{ Real, Imag unsafe.Pointer }

// ErrArray is wrapped when an Array lacks an address, or has one too many.
var ErrArray = errors.New("bad argument")

// A Plan may be run by any number of goroutines at once.
type Plan interface {
	// Run takes arrays that overlap in any way, at any alignment. It needs no more memory
	// than the plan has secured, if they are aligned and lie as its layout said.
	Run(dst, src Array) error
	String() string
}

// New is set by package fft. The options are a []fft.Option, and no slice is kept.
var New func(l Layout, options any) (Plan, error)
