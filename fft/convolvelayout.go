package fft

// A circular convolution of length p adds element i+p of the full linear one, of
// length n+k−1, to element i. So the part from start to start+count is untouched if
//
//	p ≥ start+count  and  p ≥ n+k−1−start
//
// which is n+k−1 in mode full, n+k/2 in mode same, and max(n, k) in mode valid.

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/internal/strided"
)

// A placement lays out one axis of a convolution.
type placement struct {
	firstTap, taps   int // the part of the kernel that reaches the result
	least            int // padded length
	itemAt, resultAt int
}

func place(n, k int, mode Mode, correlate bool) placement {
	start, count := mode.kept(n, k)
	first, end := max(0, start-n+1), min(k, start+count)
	taps, start := end-first, start-first
	least := max(start+count, n+taps-1-start)
	if correlate {
		// The filter then reverses the kernel about its first tap, which moves the result back by taps−1.
		return placement{firstTap: k - end, taps: taps, least: least, itemAt: taps - 1 - start}
	}
	return placement{firstTap: first, taps: taps, least: least, resultAt: start}
}

// A convolution is a checked call. In its axes, Operand is the kernel's stride.
type convolution struct {
	dst, src, kernel unsafe.Pointer
	item             []convolvedAxis // outermost first
	batch            []axis
}

type convolvedAxis struct {
	axis
	placement
	resultLen int
}

// layOutConvolution puts in the batch each axis along which nothing is mixed.
func layOutConvolution(dst, src, kernel dlpack.View, chosen selection, mode Mode, correlate bool) *convolution {
	c, lacking := &convolution{dst: dst.Data(), src: src.Data(), kernel: kernel.Data()}, src.Rank()-kernel.Rank()
	for i := range src.Rank() {
		n, k, a := src.Len(i), 1, axis{Len: dst.Len(i), Src: src.Stride(i), Dst: dst.Stride(i)}
		if i >= lacking && kernel.Len(i-lacking) > 1 {
			k, a.Operand = kernel.Len(i-lacking), kernel.Stride(i-lacking)
		}
		if k == 1 || k == n && !chosen.has(i) {
			c.batch = append(c.batch, a)
			continue
		}
		reversed := correlate && chosen.has(i)
		p := place(n, k, mode, reversed)
		if n == 1 && reversed { // no transform will reverse the taps, so they are read from the last
			p.firstTap, a.Operand = -(p.firstTap + p.taps - 1), -a.Operand
		}
		c.kernel = unsafe.Add(c.kernel, p.firstTap*a.Operand*int(kernel.DType().Bits/8))
		if n == 1 {
			c.batch = append(c.batch, axis{Len: a.Len, Dst: a.Dst, Operand: a.Operand})
		} else {
			a.Len = n
			c.item = append(c.item, convolvedAxis{a, p, dst.Len(i)})
		}
	}
	if c.item == nil {
		c.item = []convolvedAxis{{strided.Single, place(1, 1, mode, false), 1}}
	}
	slices.SortStableFunc(c.item, func(a, b convolvedAxis) int { return cmp.Compare(abs(b.Src), abs(a.Src)) })
	return c
}

// run takes the kernels through one chain to their responses, and the items through a filter with a resize at each end.
func (c *convolution) run(op operation, double bool, s settings) error {
	rank, toSpectrum := len(c.item), spectrumOperation(op)
	lengths := func() []int { return make([]int, rank) }
	pad, crop := planner.Resize{Lengths: lengths(), Shifts: lengths()}, planner.Resize{Lengths: lengths(), Shifts: lengths()}
	items, kernels := planner.Problem{Double: double, Item: make([]axis, rank)}, planner.Problem{Double: double, Item: make([]axis, rank)}
	source := responseSource{data: c.kernel, elements: 1, items: 1, points: 1, toSpectrum: &kernels}
	for i, a := range slices.Backward(c.item) {
		nextFast, isLast := fastLen, i == rank-1
		if isLast && op.Source == planner.Real {
			nextFast = fastRealLen
		}
		n, err := nextFast(a.least, s.level)
		if err != nil {
			return err
		}
		stride := int(source.elements) // of the response, which is refused below if that overflows
		pad.Lengths[i], pad.Shifts[i], crop.Lengths[i], crop.Shifts[i] = n, a.itemAt, a.resultLen, -a.resultAt
		items.Item[i], kernels.Item[i] = axis{Len: a.Len, Src: a.Src, Dst: a.Dst, Operand: stride}, axis{Len: a.taps, Src: a.Operand, Dst: stride}
		source.points, source.elements = source.points*float64(n), source.elements*float64(toSpectrum.Result.Length(n, isLast))
	}
	for _, a := range strided.Sorted(c.batch) {
		if a.Operand != 0 {
			kernels.Batch = append(kernels.Batch, axis{Len: a.Len, Src: a.Operand, Dst: int(source.elements)})
			a.Operand, source.elements = int(source.elements), source.elements*float64(a.Len)
		}
		items.Batch = append(items.Batch, a)
	}
	items.Chain = *planner.NewChain(op.Source, slices.Concat([]planner.Step{pad}, op.Steps, []planner.Step{crop})...)
	kernels.Chain = *planner.NewChain(op.Source, slices.Concat([]planner.Step{planner.Resize{Lengths: pad.Lengths, Shifts: lengths()}}, toSpectrum.Steps)...)

	const manyItems = 4 // repay the arranging of their response
	items.Prepared = kernels.Batch == nil && strided.Volume(items.Batch) >= manyItems
	r, limit := new(response), s.limit
	if err := r.prepare(&items, source, &s); err != nil {
		return fmt.Errorf("%w, for items padded to %v, where the whole limit is %d", err, pad.Lengths, limit)
	}
	defer r.block.Free()
	return r.reader.run(c.dst, c.src, r.block.Data, 1)
}
