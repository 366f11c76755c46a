package fft

// A circular convolution of length p adds element i+p of the full linear one, of
// length n+k−1, to element i. So the part from start to start+count is untouched if
//
//	p ≥ start+count  and  p ≥ n+k−1−start
//
// which is n+k−1 in mode full, n+k/2 in mode same, and max(n, k) in mode valid.
//
// That holds for zeros beyond the source. Other edges are written out, as are the overlaps of tiles, and then p ≥ count+k−1.

import (
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
)

// A placement lays out one axis of a convolution.
type placement struct {
	firstTap, taps int // the part of the kernel that reaches the result
	start, count   int // the part of the full convolution with those taps that is kept
	least          int // padded length
}

func place(n, k int, mode Mode, reversed bool, edge Edge) placement {
	start, count := mode.kept(n, k)
	if edge != EdgeZero {
		return placement{0, k, start, count, count + k - 1}
	}
	first, end := max(0, start-n+1), min(k, start+count)
	taps, start := end-first, start-first
	if reversed {
		first = k - end
	}
	return placement{first, taps, start, count, max(start+count, n+taps-1-start)}
}

// tiling cuts an axis into tiles of that length. A correlating filter reverses the kernel about its first tap, which moves its result back by taps−1.
func (p placement) tiling(length int, reversed bool, edge Edge) plan.Tiling {
	t := plan.Tiling{Len: length, Step: length - p.taps + 1, Origin: p.start - p.taps + 1, End: p.start + p.count, Result: p.count}
	if !reversed {
		t.Skip = p.taps - 1
	}
	if length >= p.least {
		if t.Step = p.count; edge == EdgeZero && !reversed { // the zeros before the source are those at the tile's end
			t.Origin, t.Skip = 0, p.start
		}
	}
	return t
}

// A convolution is a checked call.
type convolution struct {
	item     []convolvedAxis // outermost first
	batch    []convolvedAxis
	repeat   axis
	firstTap int // its offset in elements
	edge     Edge
	double   bool
	budget   time.Duration // for measuring, or 0
}

type convolvedAxis struct {
	axis
	placement
	tapStride int // in the kernel
	number    int // counted from the end, or 0 if the tensors lack it
}

// layOutConvolution puts in the batch each axis along which nothing is mixed.
func layOutConvolution(dst, src, kernel tensorLayout, chosen selection, mode Mode, s settings) *convolution {
	c, lacking := &convolution{edge: Edge(s.edge)}, len(src.lens)-len(kernel.lens)
	if _, c.double, _ = formatOf(src.dtype); mode == ModeValid {
		c.edge = EdgeZero
	}
	for i, n := range src.lens {
		k, a := 1, convolvedAxis{axis: axis{Len: dst.lens[i], Src: src.strides[i], Dst: dst.strides[i]}, number: i - len(src.lens)}
		if i >= lacking {
			k, a.tapStride = kernel.lens[i-lacking], kernel.strides[i-lacking]
		}
		if k == 1 || k == n && !chosen.has(i) {
			c.batch = append(c.batch, a)
			continue
		}
		reversed, edge := s.correlate && chosen.has(i), EdgeZero
		if chosen.has(i) {
			edge = c.edge
		}
		p := place(n, k, mode, reversed, edge)
		if n > 1 || edge != EdgeZero {
			a.Len, a.placement = n, p
			c.item = append(c.item, a)
		} else {
			if reversed { // no transform will reverse the taps, so they are read from the last
				p.firstTap, a.tapStride = -(p.firstTap + p.taps - 1), -a.tapStride
			}
			c.batch = append(c.batch, a)
		}
		c.firstTap += p.firstTap * a.tapStride
	}
	if c.item == nil {
		c.item = []convolvedAxis{{axis: axis{Len: 1}, placement: place(1, 1, mode, false, EdgeZero)}}
	}
	return c
}

// tiles lets the planner cut each axis.
func (c *convolution) tiles(op operation, s *settings) (plan.OverlapSave, error) {
	var axes []solver.Overlap
	for i, a := range c.item {
		nextFast := fastLen
		if i == len(c.item)-1 && op.Source == plan.Real {
			nextFast = fastRealLen
		}
		whole, err := nextFast(a.least, s.level)
		if err != nil {
			return plan.OverlapSave{}, err
		}
		axes = append(axes, solver.Overlap{Result: a.count, Taps: a.taps, Whole: whole})
	}
	host, _ := cpu.Host(s.level)
	tiles := plan.OverlapSave{Edge: plan.Edge(c.edge)}
	for i, length := range solver.TileLengths(axes, op.Source.ElementSize(c.double), host) {
		tiles.Tiling = append(tiles.Tiling, c.item[i].tiling(length, s.correlate, c.edge))
	}
	return tiles, nil
}

// prepare takes the kernels to their responses, and plans a filter of each tile, whose problem it returns.
// The response is arranged if that many tiles will read it.
func (c *convolution) prepare(r *response, op operation, kernel unsafe.Pointer, manyTiles int, s *settings) (*plan.Problem, error) {
	tiles, err := c.tiles(op, s)
	if err != nil {
		return nil, err
	}
	tiles.Filter = op.Steps
	rank, spectrum := len(c.item), spectrumOperation(op)
	toSpectrum := spectrum.Steps[0].(plan.Transform)
	items := &plan.Problem{Chain: plan.NewChain(op.Source, op.Result, tiles), Double: c.double, Item: make([]axis, rank), Repeat: c.repeat}
	kernels := plan.Problem{Double: c.double, Item: make([]axis, rank)}
	source := responseSource{data: unsafe.Add(kernel, c.firstTap*op.Source.ElementSize(c.double)), elements: 1, items: 1, points: 1, toSpectrum: &kernels}
	var pads []plan.Step
	strides := make([]int, rank+len(c.batch)) // of the response, which is refused below if those overflow
	lengths, count := make([]int, rank), 1
	for i, a := range slices.Backward(c.item) {
		n := tiles.Tiling[i].Len
		lengths[i], strides[i] = n, int(source.elements)
		items.Item[i] = a.axis
		kernels.Item[i] = axis{Len: a.taps, Src: a.tapStride, Dst: strides[i]}
		source.points *= float64(n)
		source.elements *= float64(spectrum.Result.Length(n, i == rank-1))
		count *= tiles.Tiling[i].Tiles()
		if n != a.taps {
			pads = append(pads, resizeStep(i, a.taps, n, AnchorStart))
		}
	}
	for i, a := range slices.Backward(c.batch) {
		count *= a.Len
		if a.Len > 1 && a.tapStride != 0 {
			strides[rank+i] = int(source.elements)
			kernels.Batch = append(kernels.Batch, axis{Len: a.Len, Src: a.tapStride, Dst: int(source.elements)})
			source.elements *= float64(a.Len)
		}
		items.Batch = slices.Insert(items.Batch, 0, a.axis)
	}
	toSpectrum.Scale = 1
	kernels.Chain = plan.NewChain(op.Source, spectrum.Result, append(pads, toSpectrum)...)
	items.Operands = []plan.Operand{{Format: plan.Complex, Strides: strides}}
	items.Prepared = kernels.Batch == nil && count >= manyTiles
	if err := measure(items, *s, c.budget); err != nil {
		return nil, err
	}
	limit := s.limit
	if err := r.prepare(items, source, s); err != nil {
		return nil, fmt.Errorf("%w, for tiles padded to %v, where the whole limit is %d", err, lengths, limit)
	}
	return items, nil
}
