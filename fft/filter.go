package fft

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/engine"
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
// [CacheInfo] describes; for real items or a bank, that holds an item's spectrum.
type Filter[T Float | Complex] struct{ prepared preparedFilter }

// preparedFilter is a [Filter] without its type.
type preparedFilter struct {
	runner   runner
	settings settings     // with what the response leaves of the limit
	problem  plan.Problem // of row-major items
	response *engine.Response
}

// NewFilter prepares a filter from a row-major kernel of the item's shape, whose
// origin is element 0. Neither slice is kept. Besides workers, level and memory
// limit, the options are [WithCorrelation] and [WithBank].
func NewFilter[T Complex](kernel []T, shape []int, opts ...Option) (*Filter[T], error) {
	return newFilter[T](plan.Filter, spatialKernel, spanOf(kernel), shape, opts)
}

// NewRealFilter is like [NewFilter], for a real kernel and real items.
func NewRealFilter[F Float](kernel []F, shape []int, opts ...Option) (*Filter[F], error) {
	return newFilter[F](plan.RealFilter, spatialKernel, spanOf(kernel), shape, opts)
}

// NewResponseFilter is like [NewFilter], given the kernel's unscaled forward
// transform. A response of ones leaves items as they are.
func NewResponseFilter[T Complex](response []T, shape []int, opts ...Option) (*Filter[T], error) {
	return newFilter[T](plan.Filter, frequencyResponse, spanOf(response), shape, opts)
}

// NewRealResponseFilter is like [NewResponseFilter], for real items of the given
// shape. The response is a half spectrum, whose last axis has n/2+1 elements.
// F and C must have one precision.
func NewRealResponseFilter[F Float, C Complex](response []C, shape []int, opts ...Option) (*Filter[F], error) {
	if err := checkPair[F, C](); err != nil {
		return nil, err
	}
	return newFilter[F](plan.RealFilter, frequencyResponse, spanOf(response), shape, opts)
}

// origin is what a filter is made from.
type origin string

const (
	spatialKernel     origin = "kernel"
	frequencyResponse origin = "response"
)

func newFilter[T Float | Complex](op plan.Operation, from origin, given span, shape []int, opts []Option) (*Filter[T], error) {
	_, items := formatsOf(op)
	f := new(Filter[T])
	if err := f.prepared.prepare(op, doubleAs[T](items), from, given, shape, opts); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *preparedFilter) prepare(op plan.Operation, double bool, from origin, given span, shape []int, opts []Option) error {
	s, err := resolve(opts, correlationOption|bankOption)
	if err != nil {
		return err
	}
	problem, spectrum, err := describeFilter(shape, op, double, nil, nil)
	if err != nil {
		return err
	}
	kernels, responseLen, givenLen := max(s.bank, 1), spectrum.Repeat.Dst, spectrum.Repeat.Dst
	if from == spatialKernel {
		givenLen = spectrum.Repeat.Src
	}
	if err := checkCount(given.len, from, kernels, givenLen, shape); err != nil {
		return err
	}
	responseBytes := int64(kernels) * int64(responseLen) * int64(complexData.elementSize(double))
	if responseBytes >= s.limit || !addressable(kernels, responseLen, complexData.elementSize(double)) {
		return fmt.Errorf("%w: the response alone needs %d bytes, and the limit is %d", ErrTooLarge, responseBytes, s.limit)
	}
	s.limit -= responseBytes
	if kernels > 1 {
		problem.Bank = plan.Axis{Len: kernels, Dst: problem.Repeat.Dst, Response: responseLen}
		problem.Repeat.Dst *= kernels
	}

	f.settings, f.problem = s, problem
	var toSpectrum runner
	if f.runner, err = newRunner(&problem, s); err == nil && from == spatialKernel {
		toSpectrum, err = newRunner(&spectrum, s)
	}
	if err != nil {
		return fmt.Errorf("%w, after %d bytes for the response", err, responseBytes)
	}
	if s.bank != noBank {
		f.runner.sharingRule, f.runner.mustBeApart = bankRule, true
	}
	if double {
		return fillResponse(f, make([]complex128, kernels*responseLen), from, given, &toSpectrum)
	}
	return fillResponse(f, make([]complex64, kernels*responseLen), from, given, &toSpectrum)
}

// describeFilter gives the problem of filtering row-major items with a row-major
// response, and that of taking a kernel to its response.
func describeFilter(shape []int, op plan.Operation, double bool, buffer, spectrumBuffer []plan.Axis) (filter, spectrum plan.Problem, err error) {
	transform := plan.Complex
	if op == plan.RealFilter {
		transform = plan.RealForward
	}
	if spectrum, err = describeItems(shape, nil, transform, double, spectrumBuffer); err != nil {
		return filter, spectrum, err
	}
	for _, a := range spectrum.Transform {
		buffer = append(buffer, plan.Axis{Len: a.Len, Src: a.Src, Dst: a.Src, Response: a.Dst})
	}
	item := plan.Axis{Src: spectrum.Repeat.Src, Dst: spectrum.Repeat.Src}
	return plan.Problem{Operation: op, Double: double, Transform: buffer, Repeat: item}, spectrum, nil
}

func checkCount(got int, what origin, count, each int, shape []int) error {
	switch {
	case got%each == 0 && got/each == count:
		return nil
	case count == 1:
		return fmt.Errorf("%w: the %s has %d elements, and shape %v needs %d", ErrShape, what, got, slices.Clone(shape), each)
	}
	return fmt.Errorf("%w: the bank has %d elements, and shape %v needs %d for each of %d %ss",
		ErrShape, got, slices.Clone(shape), each, count, what)
}

// fillResponse folds the inverse's division into the response, with one rounding,
// so that no call has to scale.
func fillResponse[C complex64 | complex128](f *preparedFilter, response []C, from origin, given span, toSpectrum *runner) error {
	if from == frequencyResponse {
		copy(response, unsafe.Slice((*C)(given.data), given.len))
	} else if err := toSpectrum.run(spanOf(response), given, engine.Call{Scale: 1}); err != nil {
		return err
	}
	realDivisor := points(f.problem.Transform)
	imagDivisor := realDivisor
	if f.settings.correlate {
		imagDivisor = -realDivisor
	}
	for i, v := range response {
		response[i] = C(complex(real(complex128(v))/realDivisor, imag(complex128(v))/imagDivisor))
	}
	f.response = f.runner.transform.Adopt(spanOf(response).data, f.settings.limit)
	return nil
}

// Apply writes each item of src, filtered, to dst. The slices must have one
// length, a whole number of items, and be either the same or disjoint.
//
// With a bank of k, they must be disjoint, and dst is k times as long: it gets
// the k results of the first item, then those of the second, and so on.
func (f *Filter[T]) Apply(dst, src []T) error {
	if f == nil {
		return errUnmade
	}
	return f.prepared.runner.run(spanOf(dst), spanOf(src), engine.Call{Prepared: f.prepared.response, Scale: 1})
}

// ApplyTensor is like [Filter.Apply], over the last axes of tensors of T, which
// must have the filter's shape. The axes before them are the batch. Strides and
// overlap are as for [Forward], so dst may be src.
//
// With a bank of k, the tensors must be disjoint, and dst has one more axis, of
// length k, just before the filtered ones.
func (f *Filter[T]) ApplyTensor(dst, src *dlpack.Tensor) error {
	if f == nil || !f.prepared.runner.made() {
		return errUnmade
	}
	return borrowBoth(dst, src, func(to, from dlpack.View) error { return f.prepared.applyViews(to, from) })
}

func (f *preparedFilter) applyViews(dst, src dlpack.View) error {
	own := &f.problem
	var buffer [usualRank]plan.Axis
	problem, err := describeFiltered(dst, src, len(own.Transform), own.Operation, f.settings.bank, buffer[:0])
	if err != nil {
		return err
	}
	if problem.Double != own.Double {
		_, items := formatsOf(own.Operation)
		return fmt.Errorf("%w: precisions differ: the filter is %v and the source %v", ErrDType, items.dtype(own.Double), src.DType())
	}
	for i, a := range own.Transform {
		if n := problem.Transform[i].Len; n != a.Len {
			return fmt.Errorf("%w: axis %d has length %d, and the filter's has %d", ErrShape, src.Rank()-len(own.Transform)+i, n, a.Len)
		}
		problem.Transform[i].Response = a.Response
	}
	problem.Bank.Response = own.Bank.Response
	return f.settings.runFilter(&problem, engine.Call{Dst: dst.Data(), Src: src.Data(), Prepared: f.response, Scale: 1})
}

// describeFiltered is describeViews over the last rank axes. The response's strides are left to fill in.
func describeFiltered(dst, src dlpack.View, rank int, op plan.Operation, bank int, buffer []plan.Axis) (plan.Problem, error) {
	if src.Rank() < rank {
		return plan.Problem{}, fmt.Errorf("%w: the source has rank %d, too few axes to filter %d", ErrShape, src.Rank(), rank)
	}
	var axes [usualRank]int
	return describeViews(dst, src, lastAxes(rank, axes[:0]), op, bank, buffer)
}

func (s settings) runFilter(p *plan.Problem, call engine.Call) error {
	transform, err := s.lookup(p)
	if err != nil {
		return err
	}
	call.Items, call.Workers, call.Limit = 1, s.workers, s.limit
	return (&job{transform, call}).run()
}

// String gives the recipe that [Filter.Apply] runs. It is for people to read, and
// its form may change.
func (f *Filter[T]) String() string {
	if f == nil {
		return unmade
	}
	return f.prepared.runner.recipe()
}
