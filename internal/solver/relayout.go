package solver

import "slices"

// Lines that lie badly for their transform are copied to scratch a tile at a time, on one side or on both.
// ascolumns.go lays them side by side there, and channels.go one after another. This is what the two share.

// A lineSide is the source or the destination of some lines.
type lineSide struct {
	length, size  int
	stride        int
	isInterleaved bool // channels fill its gaps
}

func (s lineSide) isRow() bool { return s.stride == s.size }

// A lineSet is some lines of a pass, with the two sides that they have.
type lineSet struct {
	src, dst lineSide
	whole    []axis // the line, and then any axis that its transform needs whole
	others   []axis

	isPoorAsRows bool // they are quicker side by side, even where they are contiguous
}

// realLines takes a line whose Len is that of the reals.
func (p *Solver) realLines(ps pass, whole, others []axis) lineSet {
	line := whole[0]
	src := lineSide{length: line.Len, size: p.elemBytes / 2}
	dst := lineSide{length: line.Len/2 + 1, size: p.elemBytes}
	if ps.Inverse {
		src, dst = dst, src
	}
	src.stride, dst.stride = line.Src, line.Dst
	isPoorAsRows := len(whole) == 1 && p.isPoorOddRow(line.Len)
	return lineSet{src, dst, whole, others, isPoorAsRows}
}

func (l lineSet) areRows() bool { return l.src.isRow() && l.dst.isRow() }

// A linesPlanner plans the transform of a [lineSet]'s axes.
type linesPlanner func(ps pass, whole, others []axis) node

// A relayout takes some lines through scratch, on the sides that it copies.
type relayout struct {
	lineSet
	copiesSrc, copiesDst bool
}

// A sideCopier takes scratch for one side's lines, which start at From and have their strides in Src. It gives
// the lines as they lie in the scratch, and the nodes that copy them: into it from a source, or else out of it.
type sideCopier func(side lineSide, lines Sweep, isSource bool) (inScratch Sweep, nodes []node)

// throughScratch plans the lines along a tile's axes: the copy in, the transform, and the copy out.
func (r relayout) throughScratch(ps pass, tile []axis, copySide sideCopier, transform linesPlanner) []node {
	lines := Sweep{ps.Ports, r.whole[0], slices.Concat(tile, r.whole[1:])}
	var before, after []node
	if r.copiesSrc {
		lines, before = copySide(r.src, lines, true)
	}
	if r.copiesDst {
		lines, after = copySide(r.dst, lines.reversed(), false)
		lines = lines.reversed()
	}
	ps.Ports = lines.Ports
	whole := slices.Concat([]axis{lines.Line}, lines.Around[len(tile):])
	return slices.Concat(before, []node{transform(ps, whole, lines.Around[:len(tile)])}, after)
}
