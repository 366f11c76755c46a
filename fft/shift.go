package fft

// Along one axis, a shift is a swap of its halves:
//
//	even:  A B   → B A
//	odd:   A m B → B m A → B A m (Shift) or m B A (InverseShift)
//
// Each step walks the whole tensor in the order of its memory.

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
)

// Shift moves zero frequency to the centre of the given axes, in place, as
// NumPy's fftshift: element i of n goes to (i + n/2) mod n. A negative axis counts
// from the end; nil means all axes, and an empty list is an error.
//
// The tensor may have any strides and any dtype of whole bytes. It must be
// writable and in CPU memory, and no two of its elements may coincide.
func Shift(t *dlpack.Tensor, axes []int) error { return shiftTensor(t, axes, false) }

// InverseShift undoes [Shift], as NumPy's ifftshift. The two differ only along
// axes of odd length.
func InverseShift(t *dlpack.Tensor, axes []int) error { return shiftTensor(t, axes, true) }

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
		shifted, err := selectAxes(axes, v.Rank())
		if err != nil || v.Data() == nil {
			return err
		}
		if err := checkDistinct(v); err != nil {
			return err
		}
		s := newShifter(v, shifted, undo)
		for i, l := range s.loops {
			if l.shifted {
				s.shift(i)
			}
		}
		return nil
	})
}

// A shiftLoop is an axis, with its step in bytes.
type shiftLoop struct {
	count, step int
	shifted     bool
	middleFirst bool // where an odd axis's middle element ends up, in memory
}

type shifter struct {
	lowest unsafe.Pointer
	size   int           // of an element
	loops  []shiftLoop   // by rising step, all positive
	spare  [4 << 10]byte // enough for copy to reach full speed, and well within the first-level cache
}

func newShifter(v dlpack.View, shifted axisSet, undo bool) *shifter {
	s := &shifter{lowest: v.Data(), size: int(v.DType().Bits/8) * int(v.DType().Lanes)}
	for i := range v.Rank() {
		if n, step := v.Len(i), v.Stride(i)*s.size; n > 1 {
			s.lowest = unsafe.Add(s.lowest, (n-1)*min(step, 0))
			s.loops = append(s.loops, shiftLoop{n, abs(step), shifted.has(i), undo != (step < 0)})
		}
	}
	slices.SortFunc(s.loops, func(a, b shiftLoop) int { return cmp.Compare(a.step, b.step) })
	return s
}

func (s *shifter) shift(axis int) {
	line := s.loops[axis]
	half := line.count / 2
	loops := slices.Clone(s.loops)
	loops[axis].count = half
	run, outer := contiguousRun(s.size, loops, len(loops))
	s.swapRuns(s.lowest, (line.count-half)*line.step, run, outer)
	if line.count%2 == 0 {
		return
	}

	middle := unsafe.Add(s.lowest, half*line.step)
	if line.middleFirst {
		loops[axis].step = -line.step
	}
	run, outer = contiguousRun(s.size, loops, axis)
	if run == line.step && run <= len(s.spare) {
		eachAddress(middle, outer[1:], func(p unsafe.Pointer) { s.carry(p, run, half*run, line.middleFirst) })
		return
	}
	// The middle element swaps with one neighbour after another.
	s.swapRuns(middle, loops[axis].step, run, outer)
}

// contiguousRun folds up to most of the inner loops into a run of that many adjacent bytes.
func contiguousRun(size int, loops []shiftLoop, most int) (run int, outer []shiftLoop) {
	for ; most > 0 && loops[0].step == size; most-- {
		size, loops = size*loops[0].count, loops[1:]
	}
	return size, loops
}

func eachAddress(p unsafe.Pointer, loops []shiftLoop, visit func(unsafe.Pointer)) {
	if len(loops) == 0 {
		visit(p)
		return
	}
	inner, outermost := loops[:len(loops)-1], loops[len(loops)-1]
	for i := range outermost.count {
		eachAddress(unsafe.Add(p, i*outermost.step), inner, visit)
	}
}

// swapRuns exchanges each run that the loops reach with the one distance bytes on.
func (s *shifter) swapRuns(start unsafe.Pointer, distance, run int, loops []shiftLoop) {
	inner := shiftLoop{count: 1}
	if len(loops) > 0 {
		inner, loops = loops[0], loops[1:]
	}
	eachAddress(start, loops, func(p unsafe.Pointer) {
		switch run {
		case 4:
			swapAs[[4]byte](p, distance, inner)
		case 8:
			swapAs[[8]byte](p, distance, inner)
		case 16:
			swapAs[[16]byte](p, distance, inner)
		default:
			for i := range inner.count {
				s.swapBytes(bytesAt(p, i*inner.step, run), bytesAt(p, i*inner.step+distance, run))
			}
		}
	})
}

// swapAs spares the usual element sizes three calls of copy each.
func swapAs[T any](p unsafe.Pointer, distance int, l shiftLoop) {
	for i := range l.count {
		a, b := (*T)(unsafe.Add(p, i*l.step)), (*T)(unsafe.Add(p, i*l.step+distance))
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
	copy(s.spare[:], bytesAt(p, 0, run))
	copy(bytesAt(p, to, past), bytesAt(p, from, past))
	copy(bytesAt(p, end, run), s.spare[:])
}

func bytesAt(p unsafe.Pointer, offset, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(p, offset)), n)
}
