package main

// The kernels for the cosine and sine transforms of short lines, as products with a matrix that is half symmetric and half antisymmetric.

// A matrix's work grows as the square of its side, so these are the short blocks and the usual longer one.
var matrixRadices = []int{2, 3, 4, 5, 6, 7, 8, 9, 16}

var matrixKinds = []kind{
	{name: "Matrix", radices: matrixRadices, optional: true, build: func(g *graph, r int) { g.storeRows(g.matrix(r, g.row)) }},
	{name: "TransposedMatrix", radices: matrixRadices, optional: true, build: func(g *graph, r int) { g.storeRows(g.transposedMatrix(r, g.row)) }},
	{name: "MatrixRows", radices: []int{4, 8, 16}, optional: true, realBlocks: true, build: func(g *graph, r int) { g.alongRealRows(r, g.matrix) }},
	{name: "TransposedMatrixRows", radices: []int{4, 8, 16}, optional: true, realBlocks: true, build: func(g *graph, r int) {
		g.alongRealRows(r, g.transposedMatrix)
	}},
}

// alongRealRows takes a product along as many contiguous rows as a vector has reals.
func (g *graph) alongRealRows(side int, product func(int, func(int) *node) []*node) {
	var in []*node
	for first := 0; first < side; first += 2 * g.target.lanes {
		in = append(in, g.transposeReals(func(j int) *node { return g.leaf(opLoad, place{j, first / 2}) })...)
	}
	out := product(side, func(j int) *node { return in[j] })
	g.eager = true
	for first := 0; first < side; first += 2 * g.target.lanes {
		for j, x := range g.transposeReals(func(j int) *node { return out[first+j] }) {
			g.store(x, place{j, first / 2})
		}
	}
}

func (g *graph) matrixEntry(side, row, column int) *node {
	i := row*((side+1)/2) + column
	return g.leaf([]op{opTableRe, opTableIm}[i%2], place{elem: i / 2})
}

func (g *graph) matrix(side int, input func(j int) *node) []*node {
	var folded [2][]*node // for the even rows, and for the odd ones
	for j := range side / 2 {
		a, b := input(j), input(side-1-j)
		folded[0], folded[1] = append(folded[0], g.binary(opAdd, a, b)), append(folded[1], g.binary(opSub, a, b))
	}
	if side%2 == 1 {
		folded[0] = append(folded[0], input(side/2))
	}
	out := make([]*node, side)
	for k := range out {
		for j, x := range folded[k%2] {
			out[k] = g.plusProduct(out[k], x, g.matrixEntry(side, k, j))
		}
	}
	return out
}

func (g *graph) transposedMatrix(side int, input func(j int) *node) []*node {
	out := make([]*node, side)
	for j := range (side + 1) / 2 {
		sum := func(first int) (sum *node) {
			for k := first; k < side; k += 2 {
				sum = g.plusProduct(sum, input(k), g.matrixEntry(side, k, j))
			}
			return sum
		}
		if out[j] = sum(0); j < side/2 {
			even, odd := out[j], sum(1)
			out[j], out[side-1-j] = g.binary(opAdd, even, odd), g.binary(opSub, even, odd)
		}
	}
	return out
}
