package fft

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cache"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
)

// A runner is a planned problem, with all that a call needs but its memory.
type runner struct {
	transform      *engine.Transform // nil if the batch is empty
	call           engine.Call
	dstLen, srcLen int // of an item, in a slice

	// apart, if not nil, is the rule that slices break by being the same.
	apart *rule
}

// newRunner scales as the norm does a transform in that direction.
func newRunner(p *plan.Problem, s settings, dir direction) (r runner, err error) {
	err = r.plan(p, &s, dir)
	return r, err
}

// plan fills a runner where it is, since copying one is a good part of a short call.
func (r *runner) plan(p *plan.Problem, s *settings, dir direction) (err error) {
	r.dstLen, r.srcLen = p.Repeat.Dst, p.Repeat.Src
	r.call.Scale = s.norm.scale(p.Item, dir)
	r.call.Workers = s.workers
	r.call.Limit = s.limit
	if !emptyBatch(p) {
		r.transform, err = cache.Lookup(p, s.level, s.limit)
	}
	return err
}

// prepareReversal keeps the first inverse of a complex transform from waiting for its tables.
func (r *runner) prepareReversal() {
	if r.transform != nil {
		r.transform.PrepareReversal()
	}
}

// itemRunner plans a transform of row-major items.
func itemRunner(items rowMajor, op operation, dir direction, opts []Option) (runner, error) {
	s, op, err := resolveTransform(opts, op)
	if err != nil {
		return runner{}, err
	}
	var buffer [usualRank]axis
	problem, err := items.describe(op, buffer[:0])
	if err != nil {
		return runner{}, err
	}
	var r runner
	err = r.planTransform(&problem, &s, dir)
	return r, err
}

// planTransform runs a complex chain backwards for its inverse. A real one has a chain for each direction.
func (r *runner) planTransform(p *plan.Problem, s *settings, dir direction) error {
	r.call.Inverse = dir == inverse && p.Source == plan.Complex
	return r.plan(p, s, dir)
}

func (r *runner) run(dst, src, operand unsafe.Pointer, items int) error {
	if r.transform == nil {
		return nil
	}
	c := &r.call
	return r.transform.Run(&engine.Call{
		Dst: dst, Src: src, Operand: operand, Items: items,
		Inverse: c.Inverse, Scale: c.Scale, Workers: c.Workers, Limit: c.Limit,
	})
}

// onSlices takes any whole number of items.
func (r *runner) onSlices(dst, src untypedSlice, operand unsafe.Pointer) error {
	isOneItem := src.len == r.srcLen && dst.len == r.dstLen && src.len > 0
	if isOneItem { // which spares a short call its divisions
		return r.onItems(dst, src, operand, 1)
	}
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
	items := src.len / r.srcLen
	if r.dstLen != r.srcLen && (dst.len%r.dstLen != 0 || dst.len/r.dstLen != items) {
		return fmt.Errorf("%w: the destination has %d elements, but needs %d for each of the source's %d items", ErrShape, dst.len, r.dstLen, items)
	}
	return r.onItems(dst, src, operand, items)
}

func (r *runner) onItems(dst, src untypedSlice, operand unsafe.Pointer, items int) error {
	switch {
	case r.apart != nil && dst.overlaps(src):
		return sharingError("source", r.apart)
	case dst.data != src.data && dst.overlaps(src):
		return sharingError("source", sameSliceRule)
	}
	return r.run(dst.data, src.data, operand, items)
}

func (r *runner) String() string {
	switch {
	case !r.made():
		return unmade
	case r.transform == nil:
		return "nothing to do: the batch is empty"
	}
	return r.transform.String()
}

// made is false for the zero value.
func (r *runner) made() bool { return r.call.Workers > 0 }

const unmade = "the plan or filter is nil or the zero value"

var errUnmade = fmt.Errorf("%w: %s", ErrShape, unmade)

// orZero lets a nil plan or filter act as its zero value does.
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
