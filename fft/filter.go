package fft

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// Filter convolves items of one shape with a kernel, circularly:
//
//	dst[i] = Σ kernel[j]·src[(i−j) mod shape]
//
// or, under [WithCorrelation], dst[i] = Σ conj(kernel[j])·src[(i+j) mod shape].
// It does so as inverse(forward(src)·response) in one go, with a response that
// is prepared once. It is immutable, so any number of goroutines may use it at
// once. A warm call allocates nothing while its scratch is within the cap that
// [CacheInfo] describes; for real items or a bank, that may hold an item's spectrum.
type Filter[T Float | Complex] struct {
	response
	settings  settings     // with what the response leaves of the limit
	problem   plan.Problem // of row-major items
	operation operation
}

// NewFilter prepares a filter from a row-major kernel of the item's shape, whose
// origin is element 0. Neither slice is kept. Besides workers, level and memory
// limit, the options are [WithCorrelation], [WithBank] and [WithMeasuring].
func NewFilter[T Complex](kernel []T, shape []int, opts ...Option) (*Filter[T], error) {
	return newFilter[T](plan.FilterChain, spatialKernel, untyped(kernel), shape, opts)
}

// NewRealFilter is like [NewFilter], for a real kernel and real items.
func NewRealFilter[F Float](kernel []F, shape []int, opts ...Option) (*Filter[F], error) {
	return newFilter[F](plan.RealFilterChain, spatialKernel, untyped(kernel), shape, opts)
}

// NewResponseFilter is like [NewFilter], given the kernel's unscaled forward
// transform. A response of ones leaves items as they are.
func NewResponseFilter[T Complex](response []T, shape []int, opts ...Option) (*Filter[T], error) {
	return newFilter[T](plan.FilterChain, frequencyResponse, untyped(response), shape, opts)
}

// NewRealResponseFilter is like [NewResponseFilter], for real items of the given
// shape. The response is a half spectrum, whose last axis has n/2+1 elements.
// F and C must have one precision.
func NewRealResponseFilter[F Float, C Complex](response []C, shape []int, opts ...Option) (*Filter[F], error) {
	if err := checkPair[F, C](); err != nil {
		return nil, err
	}
	return newFilter[F](plan.RealFilterChain, frequencyResponse, untyped(response), shape, opts)
}

// What a filter is made from.
const spatialKernel, frequencyResponse = "kernel", "response"

func newFilter[T Float | Complex](op operation, from string, given untypedSlice, shape []int, opts []Option) (*Filter[T], error) {
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return nil, err
	}
	s, err := resolve(opts, correlationOption|bankOption)
	if err != nil {
		return nil, err
	}
	problem, spectrum, response, err := describeFilter(rowMajor{shape: shape, double: doubleAs[T](op.Source)}, op, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	kernels, responseLen, givenLen := max(s.bank, 1), spectrum.Repeat.Dst, spectrum.Repeat.Dst
	source := responseSource{data: given.data, elements: float64(kernels) * float64(responseLen), items: kernels, points: points(problem.Item)}
	if from == spatialKernel {
		givenLen, source.toSpectrum = spectrum.Repeat.Src, &spectrum
	}
	if err := checkCount(given.len, from, kernels, givenLen, shape); err != nil {
		return nil, err
	}
	problem.Prepared, problem.Operands = true, []plan.Operand{response}
	if kernels > 1 {
		problem.Chain = op.Bank(len(problem.Item), kernels)
		problem.Batch = []axis{{Len: 1, Dst: problem.Repeat.Dst}}
		problem.Operands[0].Strides = append(problem.Operands[0].Strides, responseLen)
		problem.Repeat.Dst *= kernels
	}
	if err := measure(&problem, s, budget); err != nil {
		return nil, err
	}
	f := &Filter[T]{settings: s, problem: problem, operation: op}
	if err := f.prepare(&problem, source, &f.settings); err != nil {
		return nil, err
	}
	if s.bank != noBank {
		f.reader.apart = bankRule
	}
	return f, nil
}

// describeFilter gives the problem of filtering row-major items with a row-major
// response, that of taking a kernel to its response, and that operand. Their lists go in the last three arguments if those have room.
func describeFilter(items rowMajor, op operation, axes, spectrumAxes []axis, strides []int) (filter, spectrum plan.Problem, response plan.Operand, err error) {
	spectrum, err = items.describe(spectrumOperation(op), spectrumAxes)
	if err != nil {
		return filter, spectrum, response, err
	}
	for _, a := range spectrum.Item {
		axes = append(axes, axis{Len: a.Len, Src: a.Src, Dst: a.Src})
		strides = append(strides, a.Dst)
	}
	response = plan.Operand{Format: plan.Complex, Strides: strides}
	item := axis{Src: spectrum.Repeat.Src, Dst: spectrum.Repeat.Src}
	return plan.Problem{Chain: op, Double: items.double, Item: axes, Repeat: item}, spectrum, response, nil
}

// spectrumOperation is the one that takes a filter's kernel to its response.
func spectrumOperation(filter operation) operation {
	if filter.Source == plan.Real {
		return plan.RealForwardChain
	}
	return plan.ComplexChain
}

func checkCount(got int, what string, count, each int, shape []int) error {
	switch {
	case got%each == 0 && got/each == count:
		return nil
	case count == 1:
		return fmt.Errorf("%w: the %s has %d elements, and shape %v needs %d", ErrShape, what, got, slices.Clone(shape), each)
	}
	return fmt.Errorf("%w: the bank has %d elements, and shape %v needs %d for each of %d %ss",
		ErrShape, got, slices.Clone(shape), each, count, what)
}

// Apply writes each item of src, filtered, to dst. The slices must have one
// length, a whole number of items, and be either the same or disjoint.
//
// With a bank of k, they must be disjoint, and dst is k times as long: it gets
// the k results of the first item, then those of the second, and so on.
func (f *Filter[T]) Apply(dst, src []T) error {
	if f == nil || !f.reader.made() {
		return errUnmade
	}
	defer runtime.KeepAlive(f)
	return f.reader.onSlices(untyped(dst), untyped(src), f.block.Data)
}

// ApplyTensor is like [Filter.Apply], over the last axes of tensors of T, which
// must have the filter's shape. The axes before them are the batch. Strides and
// overlap are as for [Forward], so dst may be src.
//
// With a bank of k, the tensors must be disjoint, and dst has one more axis, of
// length k, just before the filtered ones.
//
// A layout that reads the response in another order, such as a transposed one, may make the filter
// keep a second copy of it.
func (f *Filter[T]) ApplyTensor(dst, src *dlpack.Tensor) error {
	if f == nil || !f.reader.made() {
		return errUnmade
	}
	return borrowBoth(dst, src, f.applyViews)
}

func (f *Filter[T]) applyViews(dst, src dlpack.View) error {
	own := &f.problem
	var buffer [usualRank]axis
	problem, err := describeFiltered(dst, src, len(own.Item), f.operation, f.settings.bank, buffer[:0])
	if err != nil {
		return err
	}
	if problem.Double != own.Double {
		return fmt.Errorf("%w: precisions differ: the filter is %v and the source %v", ErrDType, dtypeOf(own.Source, own.Double), src.DType())
	}
	for i, a := range own.Item {
		if n := problem.Item[i].Len; n != a.Len {
			return fmt.Errorf("%w: axis %d has length %d, and the filter's has %d", ErrShape, src.Rank()-len(own.Item)+i, n, a.Len)
		}
	}
	problem.Chain, problem.Operands = own.Chain, own.Operands
	return f.apply(&problem, f.settings, dst.Data(), src.Data())
}

// describeFiltered is describeViews over the last rank axes. The response is left to fill in.
func describeFiltered(dst, src dlpack.View, rank int, op operation, bank int, buffer []axis) (plan.Problem, error) {
	if src.Rank() < rank {
		return plan.Problem{}, fmt.Errorf("%w: the source has rank %d, too few axes to filter %d", ErrShape, src.Rank(), rank)
	}
	var axes [usualRank]int
	return describeViews(dst, src, lastAxes(rank, axes[:0]), op, bank, buffer)
}

// String gives the recipe that [Filter.Apply] runs. It is for people to read, and
// its form may change.
func (f *Filter[T]) String() string { return orZero(f).reader.String() }
