package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A Run is the vectors that cover some elements: whole ones, then perhaps a
// tail, which in the caller's memory overlaps the vector before it.
type Run struct {
	Whole int
	Tail  bool
}

// Cover gives the run for n elements.
func Cover(n, lanes int) Run { return Run{n / lanes, n%lanes != 0} }

// Count is the number of vectors.
func (r Run) Count() int {
	if r.Tail {
		return r.Whole + 1
	}
	return r.Whole
}

// A Spacing places the vectors of a run: Step bytes apart, with the tail at Last.
type Spacing struct{ Step, Last int }

// Overlapped covers n elements that are stride bytes apart.
func Overlapped(n, stride, lanes int) Spacing { return Spacing{lanes * stride, (n - lanes) * stride} }

// Evenly gives the tail a place of its own.
func (r Run) Evenly(step int) Spacing { return Spacing{step, r.Whole * step} }

// An Extent is the size of a tile across its lines.
type Extent struct {
	Vectors Run
	Blocks  int
}

func (e Extent) count() int { return e.Vectors.Count() * e.Blocks }

// A View holds a tile: lines of elements, side by side in vectors, in blocks.
type View struct {
	recipe.Place
	Elem    int
	Vectors Spacing
	Block   int
	Ahead   int // how far ahead a kernel prefetches in it
}

// A Layout is a view with a stride for each digit of an index, one for each stage.
// So the digit reversal is only a change of layout between two stages.
type Layout struct {
	View
	Digits []int
}

// inputOrder has the first stage's digit as the most significant.
func (v View) inputOrder(radices []int) Layout {
	l := Layout{v, make([]int, len(radices))}
	stride := v.Elem
	for i, radix := range slices.Backward(radices) {
		l.Digits[i] = stride
		stride *= radix
	}
	return l
}

// outputOrder has it as the least significant.
func (v View) outputOrder(radices []int) Layout {
	l := Layout{v, make([]int, len(radices))}
	stride := v.Elem
	for i, radix := range radices {
		l.Digits[i] = stride
		stride *= radix
	}
	return l
}

// views gives a tile's extent, and its place on both sides of a pass.
func (p *Solver) views(at Ports, t tile) (e Extent, src, dst View) {
	return Extent{Cover(t.lanes.Len, p.lanes), t.blocks.Len},
		View{Place: at.From, Elem: t.line.Src, Vectors: Overlapped(t.lanes.Len, t.lanes.Src, p.lanes), Block: t.blocks.Src},
		View{Place: at.To, Elem: t.line.Dst, Vectors: Overlapped(t.lanes.Len, t.lanes.Dst, p.lanes), Block: t.blocks.Dst}
}

// packed has no gaps: vectors, then blocks, then elements.
func (p *Solver) packed(e Extent) View {
	width := e.Vectors.Count() * p.vectorBytes
	return View{Elem: e.Blocks * width, Vectors: e.Vectors.Evenly(p.vectorBytes), Block: width}
}

// panel takes scratch for a tile of n elements, in their order.
func (p *Solver) panel(n int, e Extent) View {
	v := p.packed(e)
	v.Place = p.Scratch(float64(n) * float64(v.Elem))
	return v
}

// paddedPanel takes scratch in output order, with no digit's rows crowded into a few cache sets.
func (p *Solver) paddedPanel(radices []int, e Extent) Layout {
	const crowdedBytes = 1024
	l := Layout{View: p.packed(e)}
	stride := float64(l.Elem)
	for _, radix := range radices {
		if int64(stride)%crowdedBytes == 0 {
			stride += float64(max(kernel.LineBytes, min(l.Elem, crowdedBytes/4)))
		}
		l.Digits = append(l.Digits, int(stride))
		stride *= float64(radix)
	}
	l.Place = p.Scratch(stride)
	return l
}
