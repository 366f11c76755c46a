package main

// The kernels around a cosine or sine transform. A vector holds a real from each of twice as many lines as it has lanes.
var binKinds = []kind{
	{name: "ToBins", radices: []int{1, 2}, build: (*graph).toBins},
	{name: "FromBins", radices: []int{1, 2}, build: (*graph).fromBins},
	{name: "TransposeReals", radices: noButterfly, prefetchSrc: true, prefetchDst: true, build: func(g *graph, _ int) {
		g.storeRows(g.transposeReals(g.row))
	}},
}

// factor is one part of the factor between a bin and a real.
func (g *graph) factor(part op, bins, bin, row int) *node {
	const rowsBytes = 16 // for each bin, before the factors
	return g.leaf(part, place{elem: rowsBytes*bins/g.target.elemBytes() + 2*bins*bin + row})
}

// plusProduct adds to a sum, which is nil at first.
func (g *graph) plusProduct(sum, x, factor *node) *node {
	if sum == nil {
		return g.binary(opMul, x, factor)
	}
	return g.fused(opMulAdd, x, factor, sum)
}

func (g *graph) toBins(bins int) {
	for bin := range bins {
		var re, im *node
		for row := range 2 * bins {
			x := g.leaf(opLoadIndexed, place{elem: row})
			re = g.plusProduct(re, x, g.factor(opTableRe, bins, bin, row))
			im = g.plusProduct(im, x, g.factor(opTableIm, bins, bin, row))
		}
		for vector, o := range []op{opPairLow, opPairHigh} {
			g.storeIndexed(g.binary(o, re, im), 2*bins+bin, vector)
		}
	}
}

func (g *graph) fromBins(bins int) {
	for row := range 2 * bins {
		var sum *node
		for bin := range bins {
			low, high := g.leaf(opLoadIndexed, place{0, 2*bins + bin}), g.leaf(opLoadIndexed, place{1, 2*bins + bin})
			sum = g.plusProduct(sum, g.binary(opFirsts, low, high), g.factor(opTableRe, bins, bin, row))
			sum = g.plusProduct(sum, g.binary(opSeconds, low, high), g.factor(opTableIm, bins, bin, row))
		}
		g.storeIndexed(sum, row, 0)
	}
}

func (g *graph) storeIndexed(x *node, index, vector int) {
	g.intern(expr{op: opStoreIndexed, a: x, at: place{vector, index}})
}

// transposeReals makes complex numbers of each two rows, and transposes those.
func (g *graph) transposeReals(row func(j int) *node) []*node {
	lanes := g.target.lanes
	columns := make([]*node, 2*lanes)
	chunk := min(g.target.chunkLanes(), lanes)
	for half, o := range []op{opPairLow, opPairHigh} {
		pairs := make([]*node, lanes)
		for i := range pairs {
			pairs[i] = g.binary(o, row(2*i), row(2*i+1))
		}
		for i, x := range g.transpose(pairs) {
			columns[(2*(i/chunk)+half)*chunk+i%chunk] = x
		}
	}
	return columns
}
