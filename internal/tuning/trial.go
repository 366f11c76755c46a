package tuning

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/plan"
)

// trialPoints is the least that the trial of a plan covers, so that small items fill their chunks.
const trialPoints = 1 << 16

// trialItems says how many copies of a problem a trial brings: enough for a chunk of twice the usual size.
func trialItems(p *plan.Problem, usual *recipe.Recipe) int {
	if p.Repeat.Src == 0 {
		return 1
	}
	chunk := 1
	if l, ok := usual.Root.(*recipe.Loop); ok && l.Axes[0].Len == recipe.Open {
		chunk = l.Bodies[0].Size
	}
	return max(2*chunk, trialPoints/volume(p))
}

func volume(p *plan.Problem) int {
	points := 1
	for _, a := range slices.Concat(p.Item, p.Batch) {
		points *= a.Len
	}
	return points
}

// A reach is the bytes that an array covers before its first element, and from that on.
// They are floats, so that no problem overflows them.
type reach struct{ before, after float64 }

func (r reach) bytes() float64 { return r.before + r.after }

func (r reach) with(other reach) reach {
	return reach{max(r.before, other.before), max(r.after, other.after)}
}

// reaches gives those of the source, the destination and the operand in its own order.
func reaches(p *plan.Problem, items int) (src, dst, operand reach) {
	axes := slices.Concat(p.Item, p.Batch, []plan.Axis{p.Repeat.Every(1, items)})
	of := func(f plan.Format, lens []int, stride func(d int) int) reach {
		size := float64(f.ElementSize(p.Double))
		r := reach{after: size}
		for d, n := range lens {
			span := float64(n-1) * float64(stride(d)) * size
			r.before, r.after = r.before+max(0, -span), r.after+max(0, span)
		}
		return r
	}
	var lens []int
	for d, a := range axes {
		lens = append(lens, p.Source.Length(a.Len, d == len(p.Item)-1))
	}
	results := append(p.ResultLens(), items)
	for _, o := range p.Operands {
		operand = operand.with(of(o.Format, results[:len(o.Strides)], func(d int) int { return o.Strides[d] }))
	}
	return of(p.Source, lens, func(d int) int { return axes[d].Src }), of(p.Result, results, func(d int) int { return axes[d].Dst }), operand
}

// likelyInPlace reports whether a problem's strides let it run in place, which is then taken to be its use.
func likelyInPlace(p *plan.Problem) bool {
	last := len(p.Item) - 1
	row, others := p.Item[last], slices.Concat(p.Item[:last], p.Batch, []plan.Axis{p.Repeat})
	others = slices.DeleteFunc(others, func(a plan.Axis) bool { return a.Src == 0 && a.Dst == 0 })
	differ := func(a plan.Axis) bool {
		return a.Src*p.Source.ElementSize(p.Double) != a.Dst*p.Result.ElementSize(p.Double)
	}
	switch {
	case slices.ContainsFunc(others, differ) || row.Src != row.Dst:
		return false
	case p.Source == p.Result:
		return true
	}
	// Only padded rows tell of a real transform in place, and one line alone shows none.
	return row.Src == 1 && (p.Overwrite || p.Source == plan.Real && len(others) > 0)
}

// A trial is a call on zeros of its own, which never overflow and take as long as any other numbers.
type trial struct {
	engine.Call
	operand reach
	source  func(bytes int) (*pages.Block, error)
	blocks  [recipe.Operand + 1]*pages.Block
}

// newTrial takes its memory out of the limit, and leaves the rest in the call's Limit.
func newTrial(p *plan.Problem, items int, effort Effort, source func(bytes int) (*pages.Block, error)) (t *trial, err error) {
	src, dst, operand := reaches(p, items)
	inPlace := likelyInPlace(p)
	if inPlace {
		src, dst = src.with(dst), reach{}
	}
	t = &trial{Call: engine.Call{Items: items, Scale: 1, Workers: effort.Workers, Limit: min(effort.Limit, math.MaxInt)}, operand: operand, source: source}
	if err := t.reserve(src.bytes() + dst.bytes() + operand.bytes()); err != nil {
		return nil, err
	}
	if t.Src, err = t.allocate(recipe.Source, src); err == nil {
		t.Dst, err = t.allocate(recipe.Destination, dst)
	}
	if err == nil {
		t.Operand, err = t.allocate(recipe.Operand, operand)
	}
	if err != nil {
		t.free()
		return nil, err
	}
	if inPlace {
		t.Dst = t.Src
	}
	return t, nil
}

func (t *trial) reserve(bytes float64) error {
	if bytes >= float64(t.Limit) {
		return fmt.Errorf("%w: trial runs need %.0f bytes, and the limit leaves %d", engine.ErrTooLarge, bytes, t.Limit)
	}
	t.Limit -= int64(bytes)
	return nil
}

func (t *trial) allocate(i recipe.Buffer, r reach) (unsafe.Pointer, error) {
	block, err := t.source(int(r.bytes()))
	if err != nil {
		return nil, fmt.Errorf("%w: the system refuses %.0f bytes for trial runs: %w", engine.ErrTooLarge, r.bytes(), err)
	}
	if t.blocks[i] != nil {
		t.blocks[i].Free()
	}
	t.blocks[i] = block
	clear(strided.Bytes(block.Data, 0, block.Bytes)) // until written, all pages are one, which stays in cache
	return unsafe.Add(block.Data, int(r.before)), nil
}

// admit makes room for the operand in a transform's arrangement.
func (t *trial) admit(candidate *engine.Transform) error {
	r := t.operand.with(reach{after: float64(candidate.ArrangedBytes())})
	if r == t.operand {
		return nil
	}
	if err := t.reserve(r.bytes() - t.operand.bytes()); err != nil {
		return err
	}
	operand, err := t.allocate(recipe.Operand, r)
	if err == nil {
		t.Operand, t.operand = operand, r
	}
	return err
}

func (t *trial) free() {
	for _, block := range t.blocks {
		if block != nil {
			block.Free()
		}
	}
}
