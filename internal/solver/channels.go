package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// Real lines that are interleaved as a few channels, as stereo sound is, are too few to fill the lanes, and
// no line is contiguous. Those that do not go as columns are taken apart into rows, and their results are put
// together again. Odd lines with small gaps are copied to rows too, since an odd line is quickest as a row.

// Interleave is the leaf that makes Channels channels of as many rows, Pitch bytes apart, or if Inverse the reverse.
// Its Line counts whole vectors of a row. It touches a vector at each place of the channels, so it stops short of their end.
type Interleave struct {
	Sweep
	Channels, Pitch int
	Reals, Inverse  bool
}

func (l Interleave) String() string {
	if l.Inverse {
		return "deinterleave channels"
	}
	return "interleave channels"
}

// hasSmallGaps reports whether too few lines could lie side by side to be worth their lanes.
func (s lineSide) hasSmallGaps() bool {
	const fewLines = 4
	return max(s.stride, -s.stride) <= fewLines*s.size
}

// asRows plans such lines with a function that takes contiguous ones. For any other lines it returns nil.
func (p *Solver) asRows(ps pass, lines lineSet, transform linesPlanner) node {
	const shortestLine = 32 // below which the ends, which go an element at a time, are most of a line
	src, dst, line := lines.src, lines.dst, lines.whole[0]
	if line.Len < shortestLine || lines.areRows() {
		return nil
	}
	all := strided.Merged(lines.others)
	index := slices.IndexFunc(all, func(a axis) bool { return a.Src == src.size || a.Dst == dst.size })
	channels, others := strided.Take(all, max(index, 0))
	src.isInterleaved = channels.Src == src.size && line.Src == channels.Len*src.size
	dst.isInterleaved = channels.Dst == dst.size && line.Dst == channels.Len*dst.size
	if !src.isInterleaved && !dst.isInterleaved {
		channels, others = strided.Single, strided.Merged(others, []axis{channels})
	}

	hasLayout := (src.isInterleaved || src.isRow()) && (dst.isInterleaved || dst.isRow())
	goesByVectors := hasLayout && p.kernels.Find(kernel.InterleaveReals, channels.Len) != nil
	halvesWork := line.Len%2 == 1 && src.hasSmallGaps() && dst.hasSmallGaps() && len(p.oddRowMethods(line.Len)) > 0
	if !goesByVectors && !halvesWork || line.Len > maxCopyBytes/p.elemBytes/channels.Len {
		return nil
	}
	if !settle(p, ps.name("channels as rows"), func() []bool { return either(true) }) {
		return nil
	}

	along, _ := strided.Take(others, 0)
	together := max(p.cachedLines(line.Len)/channels.Len, 1)
	lines.src, lines.dst = src, dst
	r := relayout{lineSet: lines, copiesSrc: !src.isRow(), copiesDst: !dst.isRow()}
	return p.Loop(ps.Ports, CutInto(together, others), func(size int) []node {
		return r.throughScratch(ps, []axis{channels, along.Every(1, size)}, p.copyAsRows, transform)
	})
}

// copyAsRows is the [sideCopier] that makes a row of each line. The axes around them are the channels, and then groups of those.
func (p *Solver) copyAsRows(side lineSide, lines Sweep, isSource bool) (Sweep, []node) {
	stride := CeilDiv(side.length*side.size, p.vectorBytes) * p.vectorBytes
	rows := lines
	rows.Line.Src = side.size
	rows.Around = slices.Clone(lines.Around)
	for i, a := range rows.Around {
		rows.Around[i].Src = stride
		stride *= a.Len
	}
	rows.From = p.Scratch(float64(stride))
	return rows, p.interleave(side, Ports{From: rows.From, To: lines.From}, rows, lines.Around[0].Src, lines.Around[1].Src, isSource)
}

// interleave goes from rows, whose strides are in Src, to channels with the given ones. If inverse is set, it goes back.
func (p *Solver) interleave(side lineSide, at Ports, rows Sweep, channelStride, groupStride int, inverse bool) []node {
	channels := axis{Len: rows.Around[0].Len, Src: rows.Around[0].Src, Dst: channelStride}
	groups := axis{Len: rows.Around[1].Len, Src: rows.Around[1].Src, Dst: groupStride}
	line := axis{Len: side.length, Src: side.size, Dst: side.stride}

	kind := kernel.Interleave
	if side.size < p.elemBytes {
		kind = kernel.InterleaveReals
	}
	perVector := p.vectorBytes / side.size
	overhang := CeilDiv(perVector, channels.Len) - 1
	vectors := 0
	if side.isInterleaved && p.kernels.Find(kind, channels.Len) != nil {
		vectors = (line.Len - overhang) / perVector
	}
	done := vectors * perVector
	most := Sweep{at, line.Every(perVector, vectors), []axis{groups}}
	end := Sweep{Ports{From: at.From.Plus(done * line.Src), To: at.To.Plus(done * line.Dst)}, line.Every(1, line.Len-done), []axis{channels, groups}}
	if inverse {
		most, end = most.reversed(), end.reversed()
	}
	if vectors == 0 {
		return []node{p.copy(end, side.size)}
	}
	leaf := Interleave{most, channels.Len, channels.Src, side.size < p.elemBytes, inverse}
	elements := vectors * p.lanes * channels.Len * groups.Len
	return []node{p.Leaf(leaf, most.From, most.To, elements, p.accessCost(transposed), 0), p.copy(end, side.size)}
}
