package main

// The kernels of the non-uniform FFT. Package internal/gridkernel says what each does, and how its table lies.

// widestWindow is gridkernel.Set.WidestWindow, and windowDegree is gridkernel.Set.Degree.
func (t target) widestWindow() int { return pick(t, 10, 16) }
func (t target) windowDegree() int { return pick(t, 3, 5) }

// An indexing moves a body's source or destination by a number at the start of its table.
type indexing int

const (
	unindexed     indexing = iota
	pieceOfSource          // by that real's lowest byte, in strides
	cellOfSource           // by that uint32, in vectors
	cellOfDestination
)

// griddingKinds has a kind for each number of vectors in a row. The radix is the number of rows.
func griddingKinds(t target) (kinds []kind) {
	for vectors := 1; vectors <= t.vectorsUnder(t.widestWindow()); vectors++ {
		rows := []int{1}
		for width := 2; width <= t.widestWindow(); width++ {
			// Where a square footprint would leave lanes empty, one with a vector less may be cheaper.
			if vectors > 1 && (vectors == t.vectorsUnder(width) || vectors == 1+(width-1)/t.lanes) {
				rows = append(rows, width)
			}
		}
		kinds = append(kinds,
			kind{name: "Spread", radices: rows, vectors: vectors, indexing: cellOfDestination, borrowsTable: true, build: func(g *graph, rows int) {
				g.spread(rows, vectors)
			}},
			kind{name: "Interpolate", radices: rows, vectors: vectors, indexing: cellOfSource, borrowsTable: true, build: func(g *graph, rows int) {
				g.interpolate(rows, vectors)
			}})
		if vectors <= weightVectors(t.vectorsUnder(t.widestWindow())) {
			kinds = append(kinds, kind{name: "Weigh", radices: noButterfly, vectors: vectors, indexing: pieceOfSource, build: func(g *graph, _ int) {
				g.weigh(vectors)
			}})
		}
	}
	return kinds
}

// vectorsUnder counts the aligned vectors that a window reaches, if it starts in a last lane.
func (t target) vectorsUnder(width int) int { return 1 + (width-1+t.lanes-1)/t.lanes }

// weightVectors is the room for the real weights of that many vectors of cells.
func weightVectors(vectors int) int { return (vectors + 1) / 2 }

// weigh sums powers. Unlike Horner's rule, that takes each coefficient straight from memory.
func (g *graph) weigh(vectors int) {
	degree := g.target.windowDegree()
	powers := []*node{nil, g.leaf(opTableRe, place{})}
	for k := 2; k <= degree; k++ {
		powers = append(powers, g.times(powers[k/2], powers[k-k/2]))
	}
	for v := range vectors {
		sum := g.vectorOfRow(0, v)
		for k := 1; k <= degree; k++ {
			sum = g.plusProduct(sum, powers[k], g.vectorOfRow(0, k*vectors+v))
		}
		g.store(sum, place{elem: v * g.target.lanes})
	}
}

func (g *graph) spread(rows, vectors int) {
	value := g.firstInAllLanes()
	line := make([]*node, vectors)
	for v := range line {
		line[v] = g.times(value, g.cellWeights(v))
	}
	for row := range rows {
		for v, x := range line {
			at := place{row, v * g.target.lanes}
			cells := g.leaf(opLoadDestination, at)
			if rows == 1 {
				g.store(g.addedTo(cells, value, g.cellWeights(v)), at)
			} else {
				g.store(g.addedTo(cells, x, g.rowWeight(row, vectors)), at)
			}
		}
	}
}

// addedTo is cells + a·b, for a store. On amd64 it is not fused. The sum then reads memory, so it takes no more instructions,
// and Zen 3 stores a vector in every cycle, where beside fused operations it takes 1.6.
func (g *graph) addedTo(cells, a, b *node) *node {
	if g.target.readsMemory {
		return g.plus(g.times(a, b), cells)
	}
	return g.plusProduct(cells, a, b)
}

func (g *graph) interpolate(rows, vectors int) {
	line := make([]*node, vectors)
	for row := range rows {
		for v := range line {
			if rows == 1 {
				line[v] = g.vectorOfRow(0, v)
			} else {
				line[v] = g.plusProduct(line[v], g.rowWeight(row, vectors), g.vectorOfRow(row, v))
			}
		}
	}
	var sum *node
	for v, x := range line {
		sum = g.plusProduct(sum, g.cellWeights(v), x)
	}
	g.storeSumOfLanes(sum)
}

// cellWeights gives those of a vector of cells, each in both parts of its lane.
func (g *graph) cellWeights(vector int) *node {
	parts := [2]op{opLanesRe, opLanesIm}
	if g.target.lanes == 1 {
		parts = [2]op{opTableRe, opTableIm}
	}
	return g.leaf(parts[vector%2], place{elem: (1 + vector/2) * g.target.lanes})
}

func (g *graph) rowWeight(row, vectors int) *node {
	start := (1 + weightVectors(vectors)) * g.target.lanes
	return g.leaf([2]op{opTableRe, opTableIm}[row%2], place{elem: start + row/2})
}

func (g *graph) firstInAllLanes() *node {
	if g.target.lanes == 1 {
		return g.row(0)
	}
	return g.leaf(opLoadFirst, place{})
}

func (g *graph) storeSumOfLanes(x *node) {
	if g.target.lanes == 1 {
		g.store(x, place{})
		return
	}
	chunks := g.target.lanes / g.target.chunkLanes()
	for ; chunks > 2; chunks /= 2 {
		x = g.plus(g.binary(opEvenChunks, x, x), g.binary(opOddChunks, x, x))
	}
	if chunks == 2 {
		x = g.plus(x, g.binary(opOddChunks, x, x))
	}
	if g.target.chunkLanes() == 2 {
		x = g.plus(x, g.binary(opZipHigh, x, x))
	}
	g.intern(expr{op: opStoreFirst, a: x})
}
