package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// ApplyResponse does what a filter from [NewResponseFilter] would, for a response
// that changes between calls. The response is read where it lies, and must not
// overlap dst. A warm call allocates nothing, up to rank 6.
//
// The only options are workers, level and memory limit. To correlate, pass the
// conjugate response.
func ApplyResponse[T Complex](dst, src, response []T, shape []int, opts ...Option) error {
	s, err := resolve(opts, commonOptions)
	if err != nil {
		return err
	}
	var buffer, spectrumBuffer [usualRank]axis
	var strides [usualRank]int
	problem, _, operand, err := describeFilter(rowMajor{shape: shape, double: doubleAs[T](plan.Complex)}, plan.FilterChain, buffer[:0], spectrumBuffer[:0], strides[:0])
	if err != nil {
		return err
	}
	if err := checkCount(len(response), frequencyResponse, 1, problem.Repeat.Src, shape); err != nil {
		return err
	}
	if len(dst) > 0 && untyped(dst).overlaps(untyped(response)) {
		return sharingError("response", responseRule)
	}
	problem.Operands = []plan.Operand{operand}
	r, err := newRunner(&problem, s, inverse)
	if err != nil {
		return err
	}
	return r.onSlices(untyped(dst), untyped(src), untyped(response).data)
}

// ApplyResponseTensor is like [ApplyResponse], over as many of the last axes of
// src as the response has. The axes before them are the batch. Strides and
// overlap are as for [Forward], so dst may be src, and the response may repeat
// elements.
//
// The response is complex, in the precision of src. If src and dst are real it
// is a half spectrum, whose last axis has n/2+1 elements.
func ApplyResponseTensor(dst, src, response *dlpack.Tensor, opts ...Option) error {
	s, err := resolve(opts, commonOptions)
	if err != nil {
		return err
	}
	return borrowBoth(dst, src, func(to, from dlpack.View) error {
		return response.Borrow(func(factors dlpack.View) error { return applyResponseView(to, from, factors, s) })
	})
}

func applyResponseView(dst, src, response dlpack.View, s settings) error {
	op, responseFormat, rank := plan.FilterChain, plan.Complex, response.Rank()
	if isReal(src) {
		op, responseFormat = plan.RealFilterChain, plan.HalfSpectrum
	}
	if err := checkKind(response, "response", responseFormat); err != nil {
		return err
	}
	if rank == 0 {
		return fmt.Errorf("%w: a response of rank 0 has no axis to filter", ErrAxes)
	}
	var buffer [usualRank]axis
	problem, err := describeFiltered(dst, src, rank, op, noBank, buffer[:0])
	if err != nil {
		return err
	}
	if err := checkPrecision(response, "response", src); err != nil {
		return err
	}
	var strideBuffer [usualRank]int
	strides := strideBuffer[:0]
	for i, a := range problem.Item {
		if got, want := response.Len(i), responseFormat.Length(a.Len, i == rank-1); got != want {
			return fmt.Errorf("%w: axis %d of the response has length %d, and the source needs %d", ErrShape, i, got, want)
		}
		strides = append(strides, pairedAxis(a.Len, 0, response.Stride(i)).Src)
	}
	problem.Operands = []plan.Operand{{Format: plan.Complex, Strides: strides}}
	if emptyBatch(&problem) {
		return nil
	}
	if err := checkApart(dst, response, "response", responseRule); err != nil {
		return err
	}
	r, err := newRunner(&problem, s, inverse)
	if err != nil {
		return err
	}
	return r.run(dst.Data(), src.Data(), response.Data(), 1)
}
