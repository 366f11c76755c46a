package main

// The kernels that keep a contiguous row of radix vectors in registers. They
// transform across the vectors, twiddle, transpose, and transform across again.

var wholeRowRadices = []int{4, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32}

var wholeRowKinds = []kind{
	{name: "WholeRow", radices: wholeRowRadices, transposes: true, inRegisters: true, build: func(g *graph, r int) {
		g.wholeRow(r, g.vector, g.storeAt)
	}},
	{name: "ScaledWholeRow", radices: wholeRowRadices, transposes: true, inRegisters: true, build: func(g *graph, r int) {
		factors := g.scaled(g.leaf(opTable, place{elem: 2 * (r - 1) * g.target.lanes}))
		g.wholeRow(r, func(j int) *node { return g.binary(opMul, g.vector(j), factors) }, g.storeAt)
	}},
	{name: "WholeRealRow", radices: wholeRowRadices, transposes: true, inRegisters: true, wholeBlocks: true, build: (*graph).wholeRealRow},
}

func (g *graph) vector(j int) *node { return g.leaf(opLoad, place{elem: j * g.target.lanes}) }

func (g *graph) scaledVector(j int) *node { return g.scaled(g.vector(j)) }

func (g *graph) storeAt(x *node, elem int) { g.store(x, place{elem: elem}) }

// wholeRow gives each output to finish with its place in the row.
func (g *graph) wholeRow(radix int, input func(j int) *node, finish func(x *node, elem int)) {
	lanes := g.target.lanes
	across := g.twiddleOutputs(g.timesSplit, g.butterfly(radix, input))
	for _, start := range g.blockStarts(radix) {
		g.eager = false
		block := g.transpose(across[start : start+lanes])
		out := g.butterfly(lanes, func(j int) *node { return block[j] })
		g.eager = true
		for q, x := range out {
			finish(x, start+q*radix)
		}
	}
}

func (g *graph) wholeRealRow(radix int) {
	lanes, z := g.target.lanes, make([]*node, radix)
	g.wholeRow(radix, g.scaledVector, func(x *node, elem int) { z[elem/lanes] = x })

	// The middle bin is its own mirror image. It is stored first, as later stores mend the lanes after it.
	g.eager = false
	g.storeAt(g.binary(opMul, z[radix/2], g.constant(conjugator)), radix/2*lanes)
	for v := range radix / 2 {
		times := func(x *node, _ int) *node { return g.timesSplit(x, radix-1+v) }
		pair := untangled(g, orientation{g.reverse, times}, z[v], g.binary(opShift, z[radix-1-v], z[(radix-v)%radix]))
		g.storeAt(pair[0], v*lanes)
		g.storeAt(pair[1], (radix-1-v)*lanes+1)
	}
}
