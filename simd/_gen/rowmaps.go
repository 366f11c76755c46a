package main

// The kernels around a cosine or sine transform of a contiguous line, with the lanes along it.
var rowMapKinds = []kind{
	{name: "Deal", radices: []int{1, 2}, build: (*graph).deal},
	{name: "Undeal", radices: noButterfly, build: (*graph).undeal},
	{name: "CrossToBins", radices: noButterfly, build: func(g *graph, _ int) {
		ends := g.binary(opRealParts, g.run(0, 0), g.fallingReals(1))
		g.storeIndexed(g.weightedSum(0, ends, g.swap(ends)), 2, 0)
	}},
	{name: "CrossFromBins", radices: noButterfly, build: func(g *graph, _ int) {
		z, image := g.run(0, 0), g.reverse(g.run(1, 0))
		g.storeIndexed(g.weightedSum(0, g.binary(opRealParts, z, g.swap(image)), g.binary(opRealParts, g.swap(z), image)), 2, 0)
	}},
	{name: "MirrorToBins", radices: noButterfly, build: (*graph).mirrorToBins},
	{name: "MirrorFromBins", radices: noButterfly, build: (*graph).mirrorFromBins},
}

// run loads a vector of the run that an entry of the table places.
func (g *graph) run(index, vector int) *node { return g.leaf(opLoadIndexed, place{vector, index}) }

func (g *graph) reverseReals(x *node) *node { return g.reverse(g.swap(x)) }

func (g *graph) fallingReals(index int) *node { return g.reverseReals(g.run(index, 0)) }

// weightedSum multiplies, part by part, by the vectors of the table from the first on.
func (g *graph) weightedSum(first int, terms ...*node) (sum *node) {
	t := g.target
	for i, x := range terms {
		sum = g.plusProduct(sum, x, g.leaf(opTable, place{elem: max(32, t.vectorBytes())/t.elemBytes() + (first+i)*t.lanes}))
	}
	return sum
}

// unzip parts the reals of two vectors into those at even places and those at odd ones.
func (g *graph) unzip(a, b *node) (evens, odds *node) {
	if g.target.lanes > g.target.chunkLanes() {
		a, b = g.binary(opEvenChunks, a, b), g.binary(opOddChunks, a, b)
	}
	return g.binary(opFirsts, a, b), g.binary(opSeconds, a, b)
}

func (g *graph) zip(evens, odds *node) (a, b *node) {
	a, b = g.binary(opPairLow, evens, odds), g.binary(opPairHigh, evens, odds)
	for lanes := g.target.chunkLanes(); lanes < g.target.lanes; lanes *= 2 {
		a, b = g.binary(opEvenChunks, a, b), g.binary(opOddChunks, a, b)
	}
	return a, b
}

// dealt multiplies by the factor of the rising run, or by that of the falling one.
func (g *graph) dealt(x *node, factor op) *node {
	return g.binary(opMul, x, g.leaf(factor, place{elem: 16 / g.target.elemBytes()}))
}

func (g *graph) deal(vectors int) {
	rising, falling := g.run(0, 0), g.run(0, 0)
	if vectors == 2 {
		rising, falling = g.unzip(rising, g.run(0, 1))
	}
	g.storeIndexed(g.dealt(rising, opTableRe), 1, 0)
	g.storeIndexed(g.dealt(g.reverseReals(falling), opTableIm), 2, 0)
}

func (g *graph) undeal(int) {
	a, b := g.zip(g.dealt(g.run(1, 0), opTableRe), g.dealt(g.fallingReals(2), opTableIm))
	g.storeIndexed(a, 0, 0)
	g.storeIndexed(b, 0, 1)
}

func (g *graph) mirrorToBins(int) {
	reals := []*node{g.run(0, 0), g.run(1, 0), g.fallingReals(2), g.fallingReals(3)}
	a, b := g.zip(g.weightedSum(0, reals...), g.weightedSum(4, reals...))
	g.storeIndexed(a, 4, 0)
	g.storeIndexed(b, 4, 1)
	a, b = g.zip(g.weightedSum(8, reals...), g.weightedSum(12, reals...))
	g.storeIndexed(g.reverse(b), 5, 0)
	g.storeIndexed(g.reverse(a), 5, 1)
}

func (g *graph) mirrorFromBins(int) {
	re, im := g.unzip(g.run(4, 0), g.run(4, 1))
	imageRe, imageIm := g.unzip(g.reverse(g.run(5, 1)), g.reverse(g.run(5, 0)))
	for row := range 4 {
		reals := g.weightedSum(4*row, re, im, imageRe, imageIm)
		if row >= 2 {
			reals = g.reverseReals(reals)
		}
		g.storeIndexed(reals, row, 0)
	}
}
