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
	root, isLoop := usual.Root.(*recipe.Loop)
	if isLoop && root.Axes[0].Len == recipe.Open {
		chunk = root.Bodies[0].Size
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

func reachOf(elementSize int, lens, strides []int) reach {
	r := reach{after: float64(elementSize)}
	for d, stride := range strides {
		distance := float64(lens[d]-1) * float64(stride) * float64(elementSize)
		r.before += max(0, -distance)
		r.after += max(0, distance)
	}
	return r
}

// reaches gives those of the source and the destination.
func reaches(p *plan.Problem, items int) (src, dst reach) {
	var lens, srcStrides, dstStrides []int
	for d, a := range slices.Concat(p.Item, p.Batch, []plan.Axis{p.Repeat.Every(1, items)}) {
		lens = append(lens, p.Source.Length(a.Len, d == len(p.Item)-1))
		srcStrides = append(srcStrides, a.Src)
		dstStrides = append(dstStrides, a.Dst)
	}
	src = reachOf(p.Source.ElementSize(p.Double), lens, srcStrides)
	dst = reachOf(p.Result.ElementSize(p.Double), append(p.ResultLens(), items), dstStrides)
	return src, dst
}

// runsInPlace reports whether a problem says so, or is planned to serve both ways and is likely to be used in place.
func runsInPlace(p *plan.Problem) bool {
	name, _ := usualName(p.Chain)
	servesBoth := name != ""
	if len(p.Steps) == 1 {
		lone, isTransform := p.Steps[0].(plan.Transform)
		servesBoth = isTransform && lone.Along == nil
	}
	return p.InPlace || servesBoth && likelyInPlace(p)
}

// likelyInPlace reports whether a problem's strides let it run in place, which is then taken to be its use.
func likelyInPlace(p *plan.Problem) bool {
	last := len(p.Item) - 1
	row := p.Item[last]
	others := slices.Concat(p.Item[:last], p.Batch, []plan.Axis{p.Repeat})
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

// A trial is a call on memory of its own.
type trial struct {
	engine.Call
	problem  *plan.Problem
	allocate func(bytes int) (*pages.Block, error)

	// The source, and any operand, may be the destination's array.
	src, dst *array
	operands []*array
	further  []unsafe.Pointer // the operands after the call's own
	owned    []*array         // each array once

	overwritten []*array // the inputs that a run changes, and that have to be restored
}

// An array is a trial's memory for the source, the destination or an operand.
type array struct {
	reach
	format plan.Format
	block  *pages.Block
	saved  *pages.Block // a copy, if the array is overwritten
}

func (a *array) start() unsafe.Pointer { return unsafe.Add(a.block.Data, int(a.before)) }

func bytesOf(block *pages.Block) []byte { return strided.Bytes(block.Data, 0, block.Bytes) }

// newTrial has arrays of zeros. It takes their memory out of the limit, and leaves the rest in the call's Limit.
func newTrial(p *plan.Problem, items int, effort Effort, allocate func(bytes int) (*pages.Block, error)) (*trial, error) {
	t := &trial{problem: p, allocate: allocate}
	t.Call = engine.Call{Items: items, Scale: 1, Workers: effort.Workers, Limit: min(effort.Limit, math.MaxInt)}
	t.layOut()
	bytes := 0.0
	for _, a := range slices.Concat(t.owned, t.overwritten) {
		bytes += a.bytes()
	}
	if err := t.reserve(bytes); err != nil {
		return nil, err
	}
	for _, a := range t.owned {
		err := t.renew(&a.block, a.reach)
		if err == nil && slices.Contains(t.overwritten, a) {
			err = t.renew(&a.saved, a.reach)
		}
		if err != nil {
			t.free()
			return nil, err
		}
	}
	t.pointAtArrays()
	return t, nil
}

// layOut makes the arrays, without their memory.
func (t *trial) layOut() {
	p := t.problem
	src, dst := reaches(p, t.Items)
	t.dst = &array{reach: dst, format: p.Result}
	t.owned = []*array{t.dst}
	input := func(r reach, format plan.Format, isDestination bool) *array {
		if isDestination {
			t.dst.reach = t.dst.with(r)
			return t.dst
		}
		a := &array{reach: r, format: format}
		t.owned = append(t.owned, a)
		return a
	}
	t.src = input(src, p.Source, runsInPlace(p))
	for i, o := range p.Operands {
		r := reachOf(o.Format.ElementSize(p.Double), append(p.OperandLens(i), 1), o.Strides)
		t.operands = append(t.operands, input(r, o.Format, o.IsDestination))
	}
	if runsOnZeros(p) {
		return
	}
	if t.src == t.dst || slices.Contains(t.operands, t.dst) {
		t.overwritten = append(t.overwritten, t.dst)
	}
	if p.Overwrite && t.src != t.dst {
		t.overwritten = append(t.overwritten, t.src)
	}
}

func (t *trial) pointAtArrays() {
	t.Src, t.Dst = t.src.start(), t.dst.start()
	var starts []unsafe.Pointer
	for _, a := range t.operands {
		starts = append(starts, a.start())
	}
	if len(starts) > 0 {
		t.Operand, t.further = starts[0], starts[1:]
	}
}

func (t *trial) run(candidate *engine.Transform) error { return candidate.Run(&t.Call, t.further...) }

func (t *trial) reserve(bytes float64) error {
	if bytes >= float64(t.Limit) {
		return fmt.Errorf("%w: trial runs need %.0f bytes, and the limit leaves %d", engine.ErrTooLarge, bytes, t.Limit)
	}
	t.Limit -= int64(bytes)
	return nil
}

// renew replaces a block, which may be nil, with one of zeros.
func (t *trial) renew(block **pages.Block, r reach) error {
	fresh, err := t.allocate(int(r.bytes()))
	if err != nil {
		return fmt.Errorf("%w: the system refuses %.0f bytes for trial runs: %w", engine.ErrTooLarge, r.bytes(), err)
	}
	clear(bytesOf(fresh)) // until written, all pages are one, which stays in cache
	if *block != nil {
		(*block).Free()
	}
	*block = fresh
	return nil
}

// admit makes room for a filter's response in a transform's arrangement.
func (t *trial) admit(candidate *engine.Transform) error {
	if candidate.ArrangedBytes() == 0 {
		return nil
	}
	response := t.operands[0]
	r := response.with(reach{after: float64(candidate.ArrangedBytes())})
	if r == response.reach {
		return nil
	}
	if err := t.reserve(r.bytes() - response.bytes()); err != nil {
		return err
	}
	if err := t.renew(&response.block, r); err != nil {
		return err
	}
	response.reach = r
	t.pointAtArrays()
	return nil
}

func (t *trial) free() {
	for _, a := range t.owned {
		for _, block := range []*pages.Block{a.block, a.saved} {
			if block != nil {
				block.Free()
			}
		}
	}
}
