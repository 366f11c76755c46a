package main

// The kernels around a cosine or sine transform of a contiguous line, with the lanes along it.
var rowMapKinds = []kind{
	{name: "Deal", radices: []int{1, 2}, stepsStrides: true, build: (*graph).deal},
	{name: "Undeal", radices: noButterfly, stepsStrides: true, build: (*graph).undeal},
	{name: "CrossToBins", radices: noButterfly, stepsStrides: true, build: (*graph).crossToBins},
	{name: "CrossFromBins", radices: noButterfly, stepsStrides: true, build: (*graph).crossFromBins},
	{name: "MirrorToBins", radices: noButterfly, build: (*graph).mirrorToBins},
	{name: "MirrorFromBins", radices: noButterfly, build: (*graph).mirrorFromBins},
}

// run loads a vector of the run that an entry of the table places.
func (g *graph) run(index, vector int) *node { return g.leaf(opLoadIndexed, place{vector, index}) }

func (g *graph) reverseReals(x *node) *node { return g.reverse(g.swap(x)) }

func (g *graph) fallingReals(index int) *node { return g.reverseReals(g.run(index, 0)) }

// weightedSum multiplies, part by part, by the vectors of the table from entry first on.
func (g *graph) weightedSum(first int, terms ...*node) (sum *node) {
	for i, x := range terms {
		sum = g.plusProduct(sum, x, g.leaf(opTable, place{elem: first + i*g.target.lanes}))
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

// dealt multiplies by the factor of the rising row, or by that of the falling one.
func (g *graph) dealt(x *node, factor op) *node { return g.binary(opMul, x, g.leaf(factor, place{})) }

func (g *graph) deal(vectors int) {
	rising, falling := g.row(0), g.row(0)
	if vectors == 2 {
		rising, falling = g.unzip(g.row(0), g.leaf(opLoad, place{elem: g.target.lanes}))
	}
	g.storeRows([]*node{g.dealt(rising, opTableRe), g.dealt(g.reverseReals(falling), opTableIm)})
}

func (g *graph) undeal(int) {
	a, b := g.zip(g.dealt(g.row(0), opTableRe), g.dealt(g.reverseReals(g.row(1)), opTableIm))
	g.store(a, place{})
	g.store(b, place{elem: g.target.lanes})
}

func (g *graph) crossToBins(int) {
	ends := g.binary(opRealParts, g.row(0), g.reverseReals(g.row(1)))
	g.store(g.weightedSum(0, ends, g.swap(ends)), place{})
}

func (g *graph) crossFromBins(int) {
	z := g.row(0)
	image := g.reverse(g.row(1))
	straight := g.binary(opRealParts, z, g.swap(image))
	swapped := g.binary(opRealParts, g.swap(z), image)
	g.store(g.weightedSum(0, straight, swapped), place{})
}

// mirrorSum is one of the four sums of a Mirror kind, whose factors follow its places.
func (g *graph) mirrorSum(sum int, terms ...*node) *node {
	const placesBytes = 32
	t := g.target
	start := max(placesBytes, t.vectorBytes()) / t.elemBytes()
	return g.weightedSum(start+sum*len(terms)*t.lanes, terms...)
}

func (g *graph) mirrorToBins(int) {
	reals := []*node{g.run(0, 0), g.run(1, 0), g.fallingReals(2), g.fallingReals(3)}
	a, b := g.zip(g.mirrorSum(0, reals...), g.mirrorSum(1, reals...))
	g.storeIndexed(a, 4, 0)
	g.storeIndexed(b, 4, 1)
	a, b = g.zip(g.mirrorSum(2, reals...), g.mirrorSum(3, reals...))
	g.storeIndexed(g.reverse(b), 5, 0)
	g.storeIndexed(g.reverse(a), 5, 1)
}

func (g *graph) mirrorFromBins(int) {
	re, im := g.unzip(g.run(4, 0), g.run(4, 1))
	imageRe, imageIm := g.unzip(g.reverse(g.run(5, 1)), g.reverse(g.run(5, 0)))
	for row := range 4 {
		reals := g.mirrorSum(row, re, im, imageRe, imageIm)
		if row >= 2 {
			reals = g.reverseReals(reals)
		}
		g.storeIndexed(reals, row, 0)
	}
}
