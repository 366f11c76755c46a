package solver

import "github.com/dlfft/dlfft/internal/kernel"

// Transpose is the leaf that moves square blocks between contiguous lines and
// the lanes of a panel. In each view, Elem steps along the Len elements of a line.
type Transpose struct {
	Extent
	Len                  int
	Src, Dst             View
	SrcStride, DstStride int // between the rows of a block
	Kind                 kernel.Kind
	Side                 int // of a block
}

func (t Transpose) String() string {
	return "transpose" + note(t.Src.Ahead != 0 || t.Dst.Ahead != 0, "prefetching")
}

func (p *Solver) transposeIn(at Ports, t tile, panel View) Transpose {
	e, lines, _ := p.views(at, t)
	leaf := p.transposition(t.line.Len, e, lines, panel)
	leaf.Src.Ahead = t.readAhead(lines.Vectors.Step)
	return leaf
}

func (p *Solver) transposeOut(at Ports, t tile, panel View) Transpose {
	e, _, lines := p.views(at, t)
	leaf := p.transposition(t.line.Len, e, lines, panel)
	leaf.Src, leaf.Dst = leaf.Dst, leaf.Src
	leaf.SrcStride, leaf.DstStride = leaf.DstStride, leaf.SrcStride
	return leaf
}

func (p *Solver) transposition(n int, e Extent, lines, panel View) Transpose {
	if lines.Elem != p.elemBytes { // the blocks are interleaved channels, which make one long line
		n *= e.Blocks
		e.Blocks = 1
		lines.Elem, panel.Elem = p.elemBytes, panel.Block
	}
	return Transpose{e, n, lines, panel, lines.Vectors.Step / p.lanes, panel.Elem, p.transposer, p.lanes}
}

func (p *Solver) transposeLeaf(t Transpose) node {
	return p.Leaf(t, t.Src.Place, t.Dst.Place, t.Len*t.count()*p.lanes, p.accessCost(transposed), 0)
}
