package main

// The kernels of a direct convolution. Each adds a sum of products to its destination:
//
//	dst += Σ tap[j]·row[j]
//
// The products are summed first, so rounding errors grow with the number of such groups, and not of taps.

var tapCounts = []int{1, 2, 3, 4, 5, 6, 7, 8}

// tapVectors is kernel.TapVectors.
const tapVectors = 4

var tapKinds = []kind{
	{name: "RealTaps", radices: tapCounts, build: (*graph).realTaps},
	{name: "ComplexTaps", radices: tapCounts, build: (*graph).complexTaps},
	{name: "RealLaneTaps", radices: tapCounts, build: (*graph).realLaneTaps},
	{name: "ComplexLaneTaps", radices: tapCounts, build: (*graph).complexLaneTaps},
}

func (g *graph) vectorOfRow(row, v int) *node { return g.leaf(opLoad, place{row, v * g.target.lanes}) }

func (g *graph) addToDestination(x *node, v int) {
	at := place{elem: v * g.target.lanes}
	g.store(g.plus(x, g.leaf(opLoadDestination, at)), at)
}

func (g *graph) realTaps(taps int) {
	var sums [tapVectors]*node
	for j := range taps {
		tap := g.leaf([]op{opTableRe, opTableIm}[j%2], place{elem: j / 2})
		for v := range sums {
			sums[v] = g.plusProduct(sums[v], g.vectorOfRow(j, v), tap)
		}
	}
	for v, sum := range sums {
		g.addToDestination(sum, v)
	}
}

// complexTaps sums the products with the taps' two parts apart, and so multiplies by i only once.
func (g *graph) complexTaps(taps int) {
	var byReal, byImaginary [tapVectors]*node
	for j := range taps {
		for v := range tapVectors {
			x := g.vectorOfRow(j, v)
			byReal[v] = g.plusProduct(byReal[v], x, g.leaf(opTableRe, place{elem: j}))
			byImaginary[v] = g.plusProduct(byImaginary[v], x, g.leaf(opTableIm, place{elem: j}))
		}
	}
	signs := g.constant(constant{re: 1, im: -1, directed: true})
	for v := range tapVectors {
		g.addToDestination(g.minusProduct(byReal[v], g.swap(byImaginary[v]), signs), v)
	}
}

func (g *graph) realLaneTaps(taps int) {
	var sum *node
	for j := range taps {
		sum = g.plusProduct(sum, g.row(j), g.leaf(opLoadTableRow, place{row: j}))
	}
	g.addToDestination(sum, 0)
}

// complexLaneTaps sums the four products of parts apart: those of like parts in one vector, and the others in a second.
func (g *graph) complexLaneTaps(taps int) {
	var like, unlike *node
	for j := range taps {
		tap := g.leaf(opLoadTableRow, place{row: j})
		like = g.plusProduct(like, g.row(j), tap)
		unlike = g.plusProduct(unlike, g.swap(g.row(j)), tap)
	}
	sign := g.constant(constant{re: 1, im: -1, directed: true}) // only its real part counts
	re := g.minusProduct(like, g.swap(like), sign)
	im := g.plusProduct(unlike, g.swap(unlike), sign)
	g.addToDestination(g.binary(opRealParts, re, im), 0)
}
