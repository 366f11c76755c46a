package main

// The kernels of the non-uniform FFT. Package internal/gridkernel says what each does, and how its table lies.

import "fmt"

// widestWindow and windowDegrees are those of gridkernel.Set.
func (t target) widestWindow() int    { return pick(t, 10, 16) }
func (t target) windowDegrees() []int { return pick(t, []int{3}, []int{3, 4, 5}) }

// A gridding describes a kind of the non-uniform FFT, and is zero for any other.
// The body of such a kind starts by finding its point's memory, from the table.
type gridding struct {
	spreads, interpolates bool
	axes, degree          int // of one that weighs
	vectors               int // along a row

	lineHeader int // where a volume's second header goes, in bytes
}

func (g gridding) visitsFootprint() bool { return g.spreads || g.interpolates }

// Byte offsets in gridkernel.Header and gridkernel.Point.
const (
	headerCell   = 0
	headerValue  = 8
	headerWanted = 16

	pointCell   = 0
	pointIndex  = 4
	pointPlaces = 8
)

// headerElems is the room for a header, in whole vectors.
func (t target) headerElems() int { return max(32, t.vectorBytes()) / t.elemBytes() }

func (t target) placeOffset(axis int) int { return pointPlaces + axis*t.elemBytes()/2 }

// griddingKinds has a kind for each shape. The radix is the number of rows.
func griddingKinds(t target) (kinds []kind) {
	known := map[string]bool{}
	add := func(name string, rows int, shape gridding, build func(*graph, int, gridding)) {
		if id := fmt.Sprint(name, rows, shape); !known[id] {
			known[id] = true
			kinds = append(kinds, kind{name: name, radices: []int{rows}, gridding: shape, borrowsTable: true, build: func(g *graph, rows int) {
				build(g, rows, shape)
			}})
		}
	}
	for rows := 1; rows <= t.widestWindow(); rows++ {
		for _, vectors := range t.rowLengths(rows) {
			add("Spread", rows, gridding{spreads: true, vectors: vectors}, (*graph).spread)
			add("Interpolate", rows, gridding{interpolates: true, vectors: vectors}, (*graph).interpolate)
			along, across := weightVectors(vectors), (rows+2*t.lanes-1)/(2*t.lanes)
			for _, degree := range t.windowDegrees() {
				if rows == 1 {
					add("WeighLine", 0, gridding{axes: 1, degree: degree, vectors: along}, (*graph).weigh)
					continue
				}
				lineHeader := t.headerElems()*t.elemBytes() + (along+across)*t.vectorBytes()
				add("WeighPlane", across, gridding{axes: 2, degree: degree, vectors: along}, (*graph).weigh)
				add("WeighVolume", across, gridding{axes: 3, degree: degree, vectors: along, lineHeader: lineHeader}, (*graph).weigh)
			}
		}
	}
	return kinds
}

// rowLengths lists the vectors that a footprint's rows may have.
func (t target) rowLengths(rows int) (lengths []int) {
	for vectors := 1; vectors <= t.vectorsUnder(t.widestWindow()); vectors++ {
		// Where a square footprint would leave lanes empty, one with a vector less may be cheaper.
		isNearlySquare := vectors == t.vectorsUnder(rows) || vectors == 1+(rows-1)/t.lanes
		if rows == 1 || isNearlySquare && vectors > 1 {
			lengths = append(lengths, vectors)
		}
	}
	return lengths
}

// vectorsUnder counts the aligned vectors that a window reaches, if it starts in a last lane.
func (t target) vectorsUnder(width int) int { return 1 + (width-1+t.lanes-1)/t.lanes }

// weightVectors is the room for the real weights of that many vectors of cells.
func weightVectors(vectors int) int { return (vectors + 1) / 2 }

// weigh sums powers. Unlike Horner's rule, that takes each coefficient straight from memory.
// Its source row for each axis is that of the point's piece.
func (g *graph) weigh(across int, shape gridding) {
	lanes := g.target.lanes
	read, written := 0, g.target.headerElems()
	for axis := shape.axes - 1; axis >= 0; axis-- {
		vectors := across
		if axis == shape.axes-1 {
			vectors = shape.vectors
		}
		if isAcrossPlanes := axis == shape.axes-3; isAcrossPlanes {
			written += g.target.headerElems()
		}
		powers := []*node{nil, g.realOfTable(2 * g.target.placeOffset(axis) / g.target.elemBytes())}
		for k := 2; k <= shape.degree; k++ {
			powers = append(powers, g.times(powers[k/2], powers[k-k/2]))
		}
		for range vectors {
			sum := g.vectorOfRow(axis, read)
			for k := 1; k <= shape.degree; k++ {
				sum = g.plusProduct(sum, powers[k], g.vectorOfRow(axis, read+k))
			}
			g.store(sum, place{elem: written})
			read, written = read+shape.degree+1, written+lanes
		}
	}
}

func (g *graph) realOfTable(i int) *node {
	return g.leaf([2]op{opTableRe, opTableIm}[i%2], place{elem: i / 2})
}

func (g *graph) spread(rows int, shape gridding) {
	vectors := shape.vectors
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

func (g *graph) interpolate(rows int, shape gridding) {
	vectors := shape.vectors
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
	return g.leaf(parts[vector%2], place{elem: g.target.headerElems() + vector/2*g.target.lanes})
}

func (g *graph) rowWeight(row, vectors int) *node {
	return g.realOfTable(2*(g.target.headerElems()+weightVectors(vectors)*g.target.lanes) + row)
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
