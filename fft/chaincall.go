package fft

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cache"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
)

// Operands gives a chain the tensors that its steps name. Each is real or complex, in the
// precision that the chain computes in. None may be missing, and none unused.
type Operands map[string]*dlpack.Tensor

// Run takes src through the chain to dst, whose shape and dtype [Chain.Result] gives.
// The options are workers, level, memory limit and [WithMeasuring].
//
// The source is real or complex, or else of 8- or 16-bit integers, float16 or bfloat16,
// which are computed in single precision. All tensors may have any strides, and the inputs
// may repeat elements, as overlapping frames do. Each input is either the same
// view as the destination or disjoint from it. A tensor of rank 0 stands for a number.
//
// A call allocates nothing if one of the last 16 layouts that the chain has seen is like its own.
func (c *Chain) Run(dst, src *dlpack.Tensor, operands Operands, opts ...Option) error {
	var buffer [mostViews]dlpack.View
	c = orZero(c)
	views := buffer[:firstOperand+len(c.names)+1]
	return c.borrow(views, dst, src, operands, func() error {
		r, b, err := c.planned(views, opts)
		if err != nil || r.transform == nil {
			return err
		}
		var read [plan.MaxOperands]unsafe.Pointer
		for i, operand := range b.reads {
			read[i] = views[firstOperand+operand].Data()
		}
		call := r.call
		call.Dst, call.Src, call.Operand = views[len(views)-1].Data(), cmp.Or(b.source, views[0].Data()), read[0]
		return r.transform.Run(&call, read[1:max(len(b.reads), 1)]...)
	})
}

// Explain returns the recipe that [Chain.Run] would run with these arguments, or its error,
// and touches no element. So with [WithMeasuring] it measures a call without making it.
// The recipe is for people to read, and its form may change.
//
// Unlike [Chain.Result], it builds the tables.
func (c *Chain) Explain(dst, src *dlpack.Tensor, operands Operands, opts ...Option) (recipe string, err error) {
	c = orZero(c)
	views := make([]dlpack.View, firstOperand+len(c.names)+1)
	err = c.borrow(views, dst, src, operands, func() error {
		r, _, err := c.planned(views, opts)
		if err == nil {
			recipe = r.String()
		}
		return err
	})
	return recipe, err
}

// Result returns the shape and dtype that the chain makes of these inputs, and touches no element.
func (c *Chain) Result(src *dlpack.Tensor, operands Operands) (shape []int, dtype dlpack.DType, err error) {
	var buffer [mostViews]dlpack.View
	c = orZero(c)
	views := buffer[:firstOperand+len(c.names)]
	err = c.borrow(views, nil, src, operands, func() error {
		b, err := c.bind(views, sharing{})
		if err == nil {
			shape, dtype = slices.Clone(b.shape), b.dtype
		}
		return err
	})
	return shape, dtype, err
}

// The views of a call are the source, the operands in the order of their names, and then any destination.
const firstOperand, mostViews = 1, plan.MaxOperands + 2

func (c *Chain) planned(views []dlpack.View, opts []Option) (r runner, b *binding, err error) {
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return r, nil, err
	}
	s, err := resolve(opts, commonOptions)
	if err != nil {
		return r, nil, err
	}
	b, err = c.bind(views, sharingOf(views))
	if err == nil {
		err = c.checkMemory(views, b)
	}
	r.call = engine.Call{Items: 1, Scale: 1, Workers: s.workers, Limit: s.limit}
	if err != nil || b.problem == nil {
		return r, b, err
	}
	if err := measure(b.problem, s, budget); err != nil {
		return r, b, err
	}
	r.transform, err = cache.Lookup(b.problem, s.level, s.limit)
	return r, b, err
}

// borrow fills views, with dst if there is room for it, and calls use while they are valid.
func (c *Chain) borrow(views []dlpack.View, dst, src *dlpack.Tensor, operands Operands, use func() error) error {
	if c.err != nil {
		return c.err
	}
	var buffer [mostViews]*dlpack.Tensor
	tensors := append(buffer[:0], src)
	for _, name := range c.names {
		operand, given := operands[name]
		if !given {
			return c.inStepOf(name, fmt.Errorf("%w: the operand %q is missing", ErrOption, name))
		}
		if err := operand.Borrow(nil); err != nil {
			return c.inStepOf(name, err)
		}
		tensors = append(tensors, operand)
	}
	if len(operands) > len(c.names) {
		var unused []string
		for name := range maps.Keys(operands) {
			if !slices.Contains(c.names, name) {
				unused = append(unused, name)
			}
		}
		return fmt.Errorf("%w: the operand %q is unused by the steps (%v)", ErrOption, slices.Min(unused), c.String())
	}
	return borrowAll(views, append(tensors, dst), use)
}

func borrowAll(views []dlpack.View, tensors []*dlpack.Tensor, use func() error) error {
	if len(views) == 0 {
		return use()
	}
	return tensors[0].Borrow(func(v dlpack.View) error {
		views[0] = v
		return borrowAll(views[1:], tensors[1:], use)
	})
}

// inStepOf makes an error name the first step that reads an operand.
func (c *Chain) inStepOf(operand string, err error) error {
	i := slices.IndexFunc(c.steps, func(s chainStep) bool { return slices.Contains(s.reads, operand) })
	return c.inStep(i, c.steps[i].at(operand, err))
}

// checkMemory checks what may change between calls of one layout.
func (c *Chain) checkMemory(views []dlpack.View, b *binding) error {
	dst, src := views[len(views)-1], views[0]
	if err := cmp.Or(checkAddress(src, "source"), checkAddress(dst, "destination"), checkWritable(dst)); err != nil || b.problem == nil {
		return err
	}
	for i, name := range c.names {
		operand := views[firstOperand+i]
		err := checkAddress(operand, "operand")
		isEmpty := slices.Contains(b.layouts[firstOperand+i].lens, 0)
		if err == nil && !isEmpty && !b.shared.hasOperand(i) {
			err = checkApart(dst, operand, "operand", sameViewRule)
		}
		if err != nil {
			return c.inStepOf(name, err)
		}
	}
	if b.shared.source || b.source != nil {
		return nil
	}
	return checkApart(dst, src, "source", sameViewRule)
}
