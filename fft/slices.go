package fft

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/planner"
)

// Complex is the set of complex element types.
type Complex interface{ ~complex64 | ~complex128 }

// Float is the set of real element types.
type Float interface{ ~float32 | ~float64 }

func sizeOf[T Float | Complex]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

// doubleAs reports whether T, which holds the given format, is in double precision.
func doubleAs[T Float | Complex](f planner.Format) bool { return sizeOf[T]() == f.ElementSize(true) }

// span is a slice without its type, so that one body serves every type.
type span struct {
	data             unsafe.Pointer
	len, elementSize int
}

func spanOf[T Float | Complex](x []T) span {
	return span{unsafe.Pointer(unsafe.SliceData(x)), len(x), sizeOf[T]()}
}

func (s span) overlaps(other span) bool {
	a, b := uintptr(s.data), uintptr(other.data)
	if a > b {
		return a-b < uintptr(other.len*other.elementSize)
	}
	return b-a < uintptr(s.len*s.elementSize)
}

// reinterpret gives the memory of x as elements of another type.
func reinterpret[To, From Float | Complex](x []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*sizeOf[From]()/sizeOf[To]())
}

// runner applies a transform to slices that hold any number of items.
type runner struct {
	transform      *engine.Transform // nil if an item is empty
	dstLen, srcLen int               // of an item
	workers        int
	limit          int64
	// sharingRule is broken by slices that overlap. They may be the same unless mustBeApart.
	sharingRule *rule
	mustBeApart bool
}

func newRunner(p *planner.Problem, s settings) (runner, error) {
	transform, err := s.lookup(p)
	return runnerOf(transform, p, s), err
}

func runnerOf(transform *engine.Transform, p *planner.Problem, s settings) runner {
	return runner{
		transform: transform, dstLen: p.Repeat.Dst, srcLen: p.Repeat.Src,
		workers: s.workers, limit: s.limit, sharingRule: sameSliceRule,
	}
}

// run fills in all of call but its scale, direction and operand.
func (r *runner) run(dst, src span, call *engine.Call) error {
	switch {
	case !r.made():
		return errUnmade
	case r.dstLen == r.srcLen && dst.len != src.len:
		return fmt.Errorf("%w: the destination has %d elements and the source %d", ErrShape, dst.len, src.len)
	case src.len == 0 && dst.len == 0:
		return nil
	case r.srcLen == 0 || src.len%r.srcLen != 0:
		return fmt.Errorf("%w: %d elements are no whole number of items of %d", ErrShape, src.len, r.srcLen)
	}
	call.Items = src.len / r.srcLen
	if r.dstLen != r.srcLen && (dst.len%r.dstLen != 0 || dst.len/r.dstLen != call.Items) {
		return fmt.Errorf("%w: the destination has %d elements, but needs %d for each of the source's %d items",
			ErrShape, dst.len, r.dstLen, call.Items)
	}
	if dst.overlaps(src) && (r.mustBeApart || dst.data != src.data) {
		return sharingError("source", r.sharingRule)
	}
	call.Dst, call.Src, call.Workers, call.Limit = dst.data, src.data, r.workers, r.limit
	return r.transform.Run(call)
}

// recipe is what String gives for a plan or filter.
func (r *runner) recipe() string {
	if !r.made() {
		return unmade
	}
	return recipeOf(r.transform)
}

// made is false for the zero value.
func (r *runner) made() bool { return r.workers > 0 }

const unmade = "the plan or filter is nil or the zero value"

var errUnmade = fmt.Errorf("%w: %s", ErrShape, unmade)
