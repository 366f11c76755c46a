package fft

// Checking the layout of a plan on bare addresses.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/internal/rawplan"
	"github.com/dlfft/dlfft/plan"
)

// maxSpan is more bytes than any array covers, and few enough that sums of a few cannot overflow.
const maxSpan = min(1<<48, math.MaxInt/2)

// A rawSide is the source or the destination of a layout.
type rawSide struct {
	role      string
	format    plan.Format
	partBytes int      // of one real number
	unit      int      // the bytes that a stride counts
	extents   []extent // for each axis of the item and then of the batch
}

// rawLayout is a layout that has been checked. Its axes of length 1 have no strides, and its batch has none of those.
type rawLayout struct {
	rawplan.Layout
	op       operation
	dst, src rawSide
}

// rawOperation gives the transform that goes between two dtypes.
func rawOperation(l *rawplan.Layout) (operation, error) {
	operations := []operation{plan.ComplexChain, plan.RealForwardChain, plan.RealInverseChain, realToReal}
	double := isDoubleType(l.Src)
	i := slices.IndexFunc(operations, func(op operation) bool {
		return l.Dst == dtypeOf(op.Result, double) && l.Src == dtypeOf(op.Source, double)
	})
	switch {
	case i < 0:
		return nil, fmt.Errorf("%w: the destination is %v and the source %v; each must be real or complex, in one precision of 32 or 64 bits", ErrDType, l.Dst, l.Src)
	case operations[i] == realToReal && len(l.Kinds) != len(l.Item):
		return nil, fmt.Errorf("%w: from reals to reals, each axis needs a kind", ErrOption)
	case operations[i] != realToReal && len(l.Kinds) > 0:
		return nil, fmt.Errorf("%w: kinds are for transforms from reals to reals", ErrOption)
	case operations[i] == plan.RealForwardChain && l.Inverse:
		return nil, fmt.Errorf("%w: a transform from real to complex is no inverse", ErrOption)
	case operations[i] == realToReal && l.Split:
		return nil, fmt.Errorf("%w: real arrays have no parts to split", ErrOption)
	}
	return operations[i], nil
}

func isDoubleType(t dlpack.DType) bool {
	return t == dtypeOf(plan.Real, true) || t == dtypeOf(plan.Complex, true)
}

func checkLayout(given rawplan.Layout, op operation) (l rawLayout, err error) {
	l = rawLayout{Layout: given, op: op}
	l.Kinds = slices.Clone(given.Kinds)
	l.Item, l.Batch = nil, nil
	for i, a := range given.Item {
		if a.Len < 1 {
			return l, fmt.Errorf("%w: cannot transform axis %d, of length %d", ErrShape, i, a.Len)
		}
		l.Item = append(l.Item, pairedAxis(a.Len, a.Dst, a.Src))
	}
	for i, a := range given.Batch {
		if a.Len < 0 {
			return l, fmt.Errorf("%w: axis %d of the batch has negative length %d", ErrShape, i, a.Len)
		}
		if a.Len != 1 {
			l.Batch = append(l.Batch, a)
		}
	}
	if l.isEmpty() {
		l.Batch = []axis{{}}
	}
	l.dst, err = l.side("destination", op.Result, func(a axis) int { return a.Dst })
	if err != nil {
		return l, err
	}
	l.src, err = l.side("source", op.Source, func(a axis) int { return a.Src })
	if err != nil {
		return l, err
	}
	if !l.isEmpty() && !l.dst.isDistinct() {
		return l, fmt.Errorf("%w: elements of the destination coincide, or interleave too intricately to prove that they do not", ErrOverlap)
	}
	return l, nil
}

func (l *rawLayout) isEmpty() bool { return emptyBatch(&plan.Problem{Batch: l.Batch}) }

func (l *rawLayout) side(role string, f plan.Format, stride func(axis) int) (rawSide, error) {
	double := isDoubleType(l.Src)
	s := rawSide{role: role, format: f, partBytes: plan.Real.ElementSize(double), unit: f.ElementSize(double)}
	if l.Split {
		s.unit = s.partBytes
	}
	span := 0.0
	for i, a := range slices.Concat(l.Item, l.Batch) {
		n := f.Length(a.Len, i == len(l.Item)-1)
		span += float64(max(n-1, 0)) * math.Abs(float64(stride(a))) * float64(s.unit)
		if span > maxSpan {
			return s, fmt.Errorf("%w: the %s spans more bytes than can be addressed", ErrTooLarge, role)
		}
		s.extents = append(s.extents, extent{n, stride(a) * s.unit})
	}
	return s, nil
}

// isDistinct is exact where checkDistinct is only sufficient, since FFTW promises a plan for any
// distinct indices. Along each axis, the first slice of the smaller axes must miss all the others.
func (s *rawSide) isDistinct() bool {
	var sorted []extent
	for _, e := range s.extents {
		if e.len > 1 {
			sorted = append(sorted, extent{e.len, abs(e.stride)})
		}
	}
	slices.SortFunc(sorted, func(a, b extent) int { return cmp.Compare(a.stride, b.stride) })
	for i, e := range sorted {
		others := append(slices.Clone(sorted[:i]), extent{e.len - 1, e.stride})
		if !areApart(region{0, s.unit, sorted[:i]}, region{uintptr(e.stride), s.unit, others}) {
			return false
		}
	}
	return true
}

func areApart(a, b region) bool {
	meet, decided := overlap(a, b)
	return decided && !meet
}

func (s *rawSide) isComplex() bool { return s.format != plan.Real }

// elements is the region of an array, or of one part if the layout is split.
func (s *rawSide) elements(start unsafe.Pointer) region {
	return region{uintptr(start), s.unit, s.extents}
}

// part is the region of the real or the imaginary parts.
func (s *rawSide) part(start unsafe.Pointer) region {
	return region{uintptr(start), s.partBytes, s.extents}
}

// complete checks an array's addresses, and gives a complex one both.
func (s *rawSide) complete(a *rawplan.Array) error {
	switch {
	case a.Real == nil:
		return cause.Errorf("%w: the %s is %s", rawplan.ErrArray, s.role, cause.Nil)
	case a.Imag != nil && !s.isComplex():
		return fmt.Errorf("%w: the %s is real, and has no imaginary parts", rawplan.ErrArray, s.role)
	case a.Imag == nil && s.isComplex():
		a.Imag = unsafe.Add(a.Real, s.partBytes)
	}
	return nil
}

// isSplit reports whether a complete array has to be taken as two arrays of reals.
func (s *rawSide) isSplit(a rawplan.Array) bool {
	partsAreNeighbours := uintptr(a.Imag)-uintptr(a.Real) == uintptr(s.partBytes)
	return s.countsParts() || s.isComplex() && !partsAreNeighbours
}

// countsParts reports whether the layout said that the array is split.
func (s *rawSide) countsParts() bool { return s.isComplex() && s.unit == s.partBytes }

// sameElements reports whether, from one address, each element of the destination starts where that of the source does.
func (l *rawLayout) sameElements() bool { return slices.Equal(l.dst.extents, l.src.extents) }

// allowsInPlace reports whether both arrays can have one address, with no copy of the whole.
func (l *rawLayout) allowsInPlace() bool {
	if len(l.Item) == 0 || l.dst.isComplex() == l.src.isComplex() {
		return l.sameElements()
	}
	if l.Split {
		return false
	}
	for i, a := range slices.Concat(l.Item, l.Batch) {
		fits := l.dst.extents[i] == l.src.extents[i]
		if i == len(l.Item)-1 {
			fits = a.Len == 1 || a.Dst == 1 && a.Src == 1 // the halved axis is contiguous
		}
		if !fits {
			return false
		}
	}
	return l.dst.isComplex() || l.src.isDistinct() // a spectrum is overwritten, and its rows are the longer ones
}
