package fft

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
)

// A method is the problems that do a convolution, by transforms of tiles or by a direct sum. It holds no data, so calls can share it.
type method struct {
	items    plan.Problem
	firstTap int   // its offset in the kernel, in bytes
	tileLens []int // nil for a direct sum

	// responses, but for its data, makes the operand of items. If it is nil, that is the kernel itself.
	responses *responseSource
}

// choose lets the planner pick the method.
func (c *convolution) choose(op operation, s settings) (*method, error) {
	v := solver.LinearConvolution{Format: op.Source, Double: c.double, Items: 1, Kernels: 1, SideBySide: 1}
	for i, a := range c.item {
		nextFast := fastLen
		if i == len(c.item)-1 && op.Source == plan.Real {
			nextFast = fastRealLen
		}
		whole, err := nextFast(a.least, s.level)
		if err != nil {
			return nil, err
		}
		v.Axes = append(v.Axes, solver.Overlap{Result: a.count, Taps: a.taps, Whole: whole})
	}
	for _, a := range c.batch {
		v.Items *= float64(a.Len)
		if a.tapStride != 0 {
			v.Kernels *= float64(a.Len)
		}
		if a.Len > 1 && abs(a.Src) == 1 {
			v.SideBySide = a.Len
		}
	}
	host, _ := cpu.Host(s.level)
	if lens := v.TileLengths(host); lens != nil {
		return c.byTransforms(op, lens, s.limit), nil
	}
	return c.byDirectSum(op.Source), nil
}

// problem is one step on the items, with an operand that has those strides.
func (c *convolution) problem(f plan.Format, step plan.Step, operand plan.Operand) plan.Problem {
	p := plan.Problem{Chain: plan.NewChain(f, f, step), Double: c.double, Repeat: c.repeat, Operands: []plan.Operand{operand}}
	for _, a := range c.item {
		p.Item = append(p.Item, a.axis)
	}
	for _, a := range c.batch {
		p.Batch = append(p.Batch, a.axis)
	}
	return p
}

// taps is the kernel where it lies.
func (c *convolution) taps(f plan.Format) plan.Operand {
	taps := plan.Operand{Format: f}
	for _, a := range slices.Concat(c.item, c.batch) {
		taps.Strides = append(taps.Strides, a.tapStride)
	}
	return taps
}

// byDirectSum reads the taps from the last, unless it correlates.
func (c *convolution) byDirectSum(f plan.Format) *method {
	sum := plan.DirectSum{Edge: plan.Edge(c.edge), Conjugate: c.reversed && f == plan.Complex}
	taps := c.taps(f)
	first := c.firstTap
	for i, a := range c.item {
		sum.Windows = append(sum.Windows, plan.Window{Origin: a.start - a.taps + 1, Taps: a.taps, Result: a.count})
		if !c.reversed {
			first += (a.taps - 1) * a.tapStride
			taps.Strides[i] = -a.tapStride
		}
	}
	m := &method{items: c.problem(f, sum, taps), firstTap: first * f.ElementSize(c.double)}
	m.items.Prepared = c.isKept // as a Convolver's calls on tensors say, which can then share its measurements
	return m
}

// byTransforms filters tiles of those lengths.
func (c *convolution) byTransforms(op operation, lens []int, limit int64) *method {
	const manyTiles = 4 // repay the arranging of their response
	rank := len(c.item)
	spectrum := spectrumOperation(op)
	strides, elements := c.responseStrides(spectrum.Result, lens)
	tiles := plan.OverlapSave{Edge: plan.Edge(c.edge), Filter: op.Steps}
	kernels := &plan.Problem{Double: c.double}
	var pads []plan.Step
	points, tileCount := 1.0, 1
	for i, a := range c.item {
		tiling := a.tiling(lens[i], c.reversed, c.edge)
		tiles.Tiling = append(tiles.Tiling, tiling)
		kernels.Item = append(kernels.Item, axis{Len: a.taps, Src: a.tapStride, Dst: strides[i]})
		points *= float64(lens[i])
		tileCount *= tiling.Tiles()
		if lens[i] != a.taps {
			pads = slices.Insert(pads, 0, plan.Step(resizeStep(i, a.taps, lens[i], AnchorStart)))
		}
	}
	for i, a := range slices.Backward(c.batch) {
		tileCount *= a.Len
		if a.hasKernels() {
			kernels.Batch = append(kernels.Batch, axis{Len: a.Len, Src: a.tapStride, Dst: strides[rank+i]})
		}
	}
	toSpectrum := spectrum.Steps[0].(plan.Transform)
	toSpectrum.Scale = 1 / points
	toResponse := slices.Concat(pads, []plan.Step{toSpectrum})
	m := &method{firstTap: c.firstTap * op.Source.ElementSize(c.double), tileLens: lens}
	isArranged := kernels.Batch == nil && (c.isKept || tileCount >= manyTiles)
	isShared := slices.ContainsFunc(c.batch, func(a convolvedAxis) bool { return a.Len > 1 && !a.hasKernels() })
	haveRoom := kernels.Batch == nil || elements*float64(plan.Complex.ElementSize(c.double)) < float64(limit/2)
	if c.isKept || isArranged || isShared && haveRoom {
		kernels.Chain = plan.NewChain(op.Source, spectrum.Result, toResponse...)
		m.responses = &responseSource{toSpectrum: kernels, items: 1, elements: elements, points: 1}
		m.items = c.problem(op.Source, tiles, plan.Operand{Format: plan.Complex, Strides: strides})
		m.items.Prepared = isArranged
		return m
	}

	// Each response is made just before its item, since no other needs it or there is no room to keep it.
	tiles.ToResponse = toResponse
	if c.reversed {
		tiles.ToResponse = append(tiles.ToResponse, plan.Conjugation)
	}
	for _, a := range c.item {
		tiles.Taps = append(tiles.Taps, a.taps)
	}
	m.items = c.problem(op.Source, tiles, c.taps(op.Source))
	return m
}

// hasKernels reports whether each item along an axis of the batch has its own.
func (a convolvedAxis) hasKernels() bool { return a.Len > 1 && a.tapStride != 0 }

// responseStrides lays out the responses row-major. If the strides overflow, so many elements are refused.
func (c *convolution) responseStrides(f plan.Format, lens []int) (strides []int, elements float64) {
	rank := len(c.item)
	strides = make([]int, rank+len(c.batch))
	elements = 1
	for i, n := range slices.Backward(lens) {
		strides[i] = int(elements)
		elements *= float64(f.Length(n, i == rank-1))
	}
	for i, a := range slices.Backward(c.batch) {
		if a.hasKernels() {
			strides[rank+i] = int(elements)
			elements *= float64(a.Len)
		}
	}
	return strides, elements
}

// run is one whole call.
func (m *method) run(dst, src, kernel unsafe.Pointer, s settings) error {
	var r response
	if m.responses == nil {
		if err := r.reader.plan(&m.items, &s, forward); err != nil {
			return m.explain(err, s.limit)
		}
		return r.reader.run(dst, src, unsafe.Add(kernel, m.firstTap), 1)
	}
	items := m.items
	if err := m.transformKernels(&r, &items, kernel, &s); err != nil {
		return err
	}
	defer r.block.Free()
	return r.reader.run(dst, src, r.operand(), 1)
}

// keep gives r all that later calls need of a row-major kernel of that many taps. It may change the method.
func (m *method) keep(r *response, kernel unsafe.Pointer, taps int, s *settings) (err error) {
	if m.responses != nil {
		return m.transformKernels(r, &m.items, kernel, s)
	}
	bytes := taps * m.items.Source.ElementSize(m.items.Double)
	if int64(bytes) >= s.limit {
		return fmt.Errorf("%w: the kernel alone needs %d bytes, and the limit is %d", ErrTooLarge, bytes, s.limit)
	}
	s.limit -= int64(bytes)
	if err := r.reader.plan(&m.items, s, forward); err != nil {
		return err
	}
	if r.block, err = engine.Allocate(bytes, "the kernel"); err != nil {
		return err
	}
	copy(unsafe.Slice((*byte)(r.block.Data), bytes), unsafe.Slice((*byte)(kernel), bytes))
	r.origin = m.firstTap
	return nil
}

func (m *method) transformKernels(r *response, items *plan.Problem, kernel unsafe.Pointer, s *settings) error {
	source := *m.responses
	source.data = unsafe.Add(kernel, m.firstTap)
	limit := s.limit
	return m.explain(r.prepare(items, source, s), limit)
}

// explain adds to an error the lengths that the caller did not choose.
func (m *method) explain(err error, limit int64) error {
	if err == nil || m.tileLens == nil {
		return err
	}
	return fmt.Errorf("%w, for tiles padded to %v, where the whole limit is %d", err, m.tileLens, limit)
}
