package fft

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// Convolver is [Convolve] for items of one shape and one kernel, whose taps or spectrum it keeps. It is
// immutable, so any number of goroutines may use it at once. A warm call allocates nothing.
type Convolver[T Float | Complex] struct {
	response
	settings      settings // with what the response leaves of the limit
	layout        *convolution
	problem       *plan.Problem // of row-major items
	shape, result []int
	mode          Mode
}

// NewConvolver prepares the convolution of items of a shape with a row-major kernel
// of the same rank. No slice is kept. The options are those of [Convolve], and [WithMeasuring].
func NewConvolver[T Float | Complex](kernel []T, kernelShape, shape []int, mode Mode, opts ...Option) (*Convolver[T], error) {
	op := plan.RealFilterChain
	if isComplex[T]() {
		op = plan.FilterChain
	}
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return nil, err
	}
	s, err := resolve(opts, correlationOption|edgeOption)
	if err != nil {
		return nil, err
	}
	if len(kernelShape) != len(shape) {
		return nil, fmt.Errorf("%w: the kernel has rank %d and the item %d", ErrShape, len(kernelShape), len(shape))
	}
	result, chosen, err := convolvedShape(shape, kernelShape, nil, mode)
	if err != nil {
		return nil, err
	}
	dtype := dtypeOf(op.Source, doubleAs[T](op.Source))
	taps, tapCount, tapsErr := denseLayoutOf(dtype, kernelShape)
	src, srcCount, srcErr := denseLayoutOf(dtype, shape)
	dst, dstCount, dstErr := denseLayoutOf(dtype, result)
	if err := cmp.Or(tapsErr, srcErr, dstErr); err != nil {
		return nil, err
	}
	if err := checkCount(len(kernel), spatialKernel, 1, tapCount, kernelShape); err != nil {
		return nil, err
	}
	c := &Convolver[T]{settings: s, layout: layOutConvolution(dst, src, taps, chosen, mode, s), shape: slices.Clone(shape), result: result, mode: mode}
	c.layout.repeat = axis{Src: srcCount, Dst: dstCount}
	c.layout.isKept = true
	m, err := c.layout.choose(op, s)
	if err != nil {
		return nil, err
	}
	c.problem = &m.items
	if err := measure(c.problem, s, budget); err != nil {
		return nil, err
	}
	if err := m.keep(&c.response, untyped(kernel).data, tapCount, &c.settings); err != nil {
		return nil, err
	}
	c.reader.apart = convolveRule
	return c, nil
}

// denseLayoutOf gives that of a row-major array, and its number of elements.
func denseLayoutOf(dtype dlpack.DType, shape []int) (l tensorLayout, count int, err error) {
	l = tensorLayout{dtype, shape, make([]int, len(shape))}
	count = 1
	for i, n := range slices.Backward(shape) {
		if !addressable(count, n, int(dtype.Bits/8)) {
			return l, 0, fmt.Errorf("%w: an item of shape %v cannot be addressed", ErrTooLarge, shape)
		}
		l.strides[i] = pairedAxis(n, 0, count).Src
		count *= n
	}
	return l, count, nil
}

// ResultShape is the shape that each item becomes.
func (c *Convolver[T]) ResultShape() []int { return slices.Clone(orZero(c).result) }

// Apply writes the convolution of each row-major item of src to dst. The slices
// must hold the same number of items, each in its own shape, and be disjoint.
func (c *Convolver[T]) Apply(dst, src []T) error {
	if c == nil || !c.reader.made() {
		return errUnmade
	}
	defer runtime.KeepAlive(c)
	return c.reader.onSlices(untyped(dst), untyped(src), c.operand())
}

// ApplyTensor is like [Convolver.Apply], over the last axes of tensors of T, with any strides. The axes before them are the batch.
func (c *Convolver[T]) ApplyTensor(dst, src *dlpack.Tensor) error {
	if c == nil || !c.reader.made() {
		return errUnmade
	}
	return borrowBoth(dst, src, c.applyViews)
}

func (c *Convolver[T]) applyViews(dst, src dlpack.View) error {
	problem := *c.problem
	batchRank := src.Rank() - len(c.shape)
	if err := checkElements(dst, src, c.problem.Chain); err != nil {
		return err
	}
	switch {
	case isDouble(src) != problem.Double:
		return fmt.Errorf("%w: precisions differ: the kernel is %v and the source %v", ErrDType, dtypeOf(problem.Source, problem.Double), src.DType())
	case batchRank < 0 || !endsWith(src, src, batchRank, c.shape):
		return fmt.Errorf("%w: the source has shape %v, which does not end with the item's %v", ErrShape, lengthsOf(src), c.shape)
	case !endsWith(dst, src, batchRank, c.result):
		return checkConvolved(dst, src, append(lengthsOf(src)[:batchRank], c.result...), c.mode)
	}
	restrided := func(axes, prepared []axis, numbered []convolvedAxis) []axis {
		for i, a := range prepared {
			if number := src.Rank() + numbered[i].number; number < src.Rank() {
				a.Src = pairedAxis(src.Len(number), 0, src.Stride(number)).Src
				a.Dst = pairedAxis(dst.Len(number), dst.Stride(number), 0).Dst
			}
			axes = append(axes, a)
		}
		return axes
	}
	var item, batch [usualRank]axis
	problem.Item = restrided(item[:0], c.problem.Item, c.layout.item)
	problem.Batch = restrided(batch[:0], c.problem.Batch, c.layout.batch)
	for i := range batchRank {
		problem.Batch = append(problem.Batch, pairedAxis(src.Len(i), dst.Stride(i), src.Stride(i)))
	}
	problem.Repeat = axis{}
	if emptyBatch(&problem) {
		return nil
	}
	if err := cmp.Or(checkDistinct(dst), checkApart(dst, src, "source", convolveRule)); err != nil {
		return err
	}
	return c.apply(&problem, c.settings, dst.Data(), src.Data())
}

// endsWith reports whether v has the first axes of batch, that many, and then those of item.
func endsWith(v, batch dlpack.View, batchRank int, item []int) bool {
	for i := range min(v.Rank(), batchRank+len(item)) {
		if i < batchRank && v.Len(i) != batch.Len(i) || i >= batchRank && v.Len(i) != item[i-batchRank] {
			return false
		}
	}
	return v.Rank() == batchRank+len(item)
}

// String gives the recipe that [Convolver.Apply] runs. It is for people to read, and its form may change.
func (c *Convolver[T]) String() string { return orZero(c).reader.String() }

// ConvolveSlices is [Convolve] for one row-major item and a kernel of the same rank. A nil shape
// means one axis. It returns the result and its shape.
func ConvolveSlices[T Float | Complex](x []T, shape []int, kernel []T, kernelShape []int, mode Mode, opts ...Option) ([]T, []int, error) {
	if shape == nil {
		shape = []int{len(x)}
	}
	if kernelShape == nil {
		kernelShape = []int{len(kernel)}
	}
	c, err := NewConvolver(kernel, kernelShape, shape, mode, opts...)
	if err != nil {
		return nil, nil, err
	}
	defer c.block.Free()
	if err := checkCount(len(x), "source", 1, c.reader.srcLen, shape); err != nil {
		return nil, nil, err
	}
	result := make([]T, c.reader.dstLen)
	return result, c.result, c.Apply(result, x)
}
