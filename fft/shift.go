package fft

// Along one axis, a shift is a swap of its halves:
//
//	even:  A B   → B A
//	odd:   A m B → B m A → B A m (Shift) or m B A (InverseShift)
//
// Each step walks the whole tensor in the order of its memory.

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/plan"
)

// Shift moves zero frequency to the centre of the given axes, in place, as
// NumPy's fftshift: element i of n goes to (i + n/2) mod n. A negative axis counts
// from the end; nil means all axes, and an empty list is an error.
//
// The tensor may have any strides and any dtype of whole bytes. It must be
// writable and in CPU memory, and no two of its elements may coincide.
//
// It runs on the caller's goroutine, one axis after another, with 4 KiB of scratch.
func Shift(t *dlpack.Tensor, axes []int) error { return shiftTensor(t, axes, false) }

// InverseShift undoes [Shift], as NumPy's ifftshift. The two differ only along
// axes of odd length.
func InverseShift(t *dlpack.Tensor, axes []int) error { return shiftTensor(t, axes, true) }

// ShiftSlice is [Shift] for a row-major array of a shape; nil means one axis.
func ShiftSlice[T dlpack.Element](x []T, shape, axes []int) error {
	return shiftSlice(x, shape, axes, false)
}

// InverseShiftSlice undoes [ShiftSlice].
func InverseShiftSlice[T dlpack.Element](x []T, shape, axes []int) error {
	return shiftSlice(x, shape, axes, true)
}

func shiftSlice[T dlpack.Element](x []T, shape, axes []int, undo bool) error {
	t, err := dlpack.FromSlice(x, shape...)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrShape, err)
	}
	return shiftTensor(t, axes, undo)
}

func shiftTensor(t *dlpack.Tensor, axes []int, undo bool) error {
	return t.Borrow(func(v dlpack.View) error {
		dtype := v.DType()
		switch {
		case !v.Device().IsHost():
			return fmt.Errorf("%w: the tensor is on %v, not in CPU memory", ErrDevice, v.Device())
		case dtype.Bits%8 != 0 || dtype.Bits == 0 || dtype.Lanes == 0:
			return fmt.Errorf("%w: cannot shift %v, which is no whole number of bytes", ErrDType, dtype)
		case v.ReadOnly():
			return fmt.Errorf("%w: its producer does not allow writing", ErrReadOnly)
		}
		shifted, err := selectFor(plan.ComplexChain, axes, v.Rank())
		if err != nil || v.Data() == nil {
			return err
		}
		if err := checkDistinct(v); err != nil {
			return err
		}
		s := &shifter{lowest: v.Data(), size: int(dtype.Bits/8) * int(dtype.Lanes)}
		all := make([]strided.Axis, v.Rank())
		for i := range all {
			all[i] = strided.Axis{Len: v.Len(i), Dst: abs(v.Stride(i)) * s.size}
			s.lowest = unsafe.Add(s.lowest, (v.Len(i)-1)*min(v.Stride(i), 0)*s.size)
		}
		for i := range all {
			line, others := strided.Take(all, i)
			if shifted.has(i) && line.Len > 1 {
				isReversed := v.Stride(i) < 0
				s.shift(line, others, undo != isReversed)
			}
		}
		return nil
	})
}

type shifter struct {
	lowest unsafe.Pointer
	size   int           // of an element
	spare  [4 << 10]byte // enough for copy to reach full speed, and well within the first-level cache
}

// shift takes axes whose Dst is a positive step in bytes, and is told where in memory an odd line's middle element ends up.
func (s *shifter) shift(line strided.Axis, others []strided.Axis, middleFirst bool) {
	half := line.Len / 2
	run, outer := s.contiguousRun(strided.Merged([]strided.Axis{line.Every(1, half)}, others))
	s.swapRuns(s.lowest, (line.Len-half)*line.Dst, run, outer)
	if line.Len%2 == 0 {
		return
	}
	middle := unsafe.Add(s.lowest, half*line.Dst)
	others = strided.Merged(others)
	inner, _ := slices.BinarySearchFunc(others, line.Dst, func(a strided.Axis, step int) int { return a.Dst - step })
	run, outer = s.contiguousRun(others[:inner])
	canCarryMiddle := run == line.Dst && run <= len(s.spare)
	if canCarryMiddle {
		strided.Walk(others[inner:], 0, 0, func(_, at int) bool {
			s.carry(unsafe.Add(middle, at), run, half*run, middleFirst)
			return true
		})
		return
	}
	// The middle element swaps with one neighbour after another.
	line = line.Every(1, half)
	if middleFirst {
		line = line.Every(-1, half)
	}
	s.swapRuns(middle, line.Dst, run, slices.Concat(outer, []strided.Axis{line}, others[inner:]))
}

// contiguousRun splits off the adjacent bytes that merged axes start with.
func (s *shifter) contiguousRun(axes []strided.Axis) (run int, outer []strided.Axis) {
	if len(axes) > 0 && axes[0].Dst == s.size {
		return s.size * axes[0].Len, axes[1:]
	}
	return s.size, axes
}

// swapRuns exchanges each run that the axes reach with the one distance bytes on.
func (s *shifter) swapRuns(start unsafe.Pointer, distance, run int, axes []strided.Axis) {
	inner, outer := strided.Take(axes, 0)
	strided.Walk(outer, 0, 0, func(_, at int) bool {
		p := unsafe.Add(start, at)
		switch run {
		case 4:
			swapAs[[4]byte](p, distance, inner)
		case 8:
			swapAs[[8]byte](p, distance, inner)
		case 16:
			swapAs[[16]byte](p, distance, inner)
		default:
			for i := range inner.Len {
				s.swapBytes(strided.Bytes(p, i*inner.Dst, run), strided.Bytes(p, i*inner.Dst+distance, run))
			}
		}
		return true
	})
}

// swapAs spares the usual element sizes three calls of copy each.
func swapAs[T any](p unsafe.Pointer, distance int, l strided.Axis) {
	for i := range l.Len {
		a, b := (*T)(unsafe.Add(p, i*l.Dst)), (*T)(unsafe.Add(p, i*l.Dst+distance))
		*a, *b = *b, *a
	}
}

func (s *shifter) swapBytes(a, b []byte) {
	for len(a) > 0 {
		n := copy(s.spare[:], a)
		copy(a, b[:n])
		copy(b, s.spare[:n])
		a, b = a[n:], b[n:]
	}
}

// carry moves the run at p past the bytes that lie just before it, or just after.
func (s *shifter) carry(p unsafe.Pointer, run, past int, backward bool) {
	from, to, end := run, 0, past
	if backward {
		from, to, end = -past, run-past, -past
	}
	copy(s.spare[:], strided.Bytes(p, 0, run))
	copy(strided.Bytes(p, to, past), strided.Bytes(p, from, past))
	copy(strided.Bytes(p, end, run), s.spare[:])
}
