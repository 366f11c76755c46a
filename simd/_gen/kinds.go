package main

import "slices"

// A kind is a family of kernels. Package internal/kernel says what each does.
type kind struct {
	name    string
	radices []int
	build   func(g *graph, radix int)

	gridding gridding // zero but for the non-uniform FFT

	transposes               bool // moves a butterfly between rows and lanes
	inRegisters              bool // it gains only if at least half of its rows fit in registers
	wholeBlocks              bool // its radix is a multiple of the lane count
	realBlocks               bool // likewise of the reals in a vector, and at most half the registers
	fewerThanLanes           bool // its radix counts lines that cannot fill a vector
	fewReals                 bool // its radix counts lines that fill neither a vector of reals nor, exactly, one of complex numbers
	needsLanes               bool // would repeat another kind on a target with one lane
	optional                 bool // beyond radix 1 it only fuses other kinds, which does not repay its bulk in portable Go
	byHand                   bool // portable Go has it written by hand, for any strides
	narrow                   narrowFormat
	stepsStrides             bool // its loops change its strides
	prefetchSrc, prefetchDst bool
	prefetchTable            bool // by the source's distance, in its place

	// An unfused kind gives the same bits on every target, so portable code can finish what a vector does not cover.
	unfused bool
	// One that borrows its table reads no byte past it.
	borrowsTable bool
}

var (
	smallRadices  = []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}
	allRadices    = slices.Concat(smallRadices, []int{20, 32})
	largePrimes   = []int{17, 19, 23, 29, 31}               // still cheaper straight than as convolutions
	coreRadices   = []int{6, 9, 10, 11, 12, 13, 14, 15, 16} // a convolution is best fused at its largest radix
	primeCores    = []int{17, 19, 23}                       // a larger one serves too few primes to repay its bulk
	filterRadices = []int{4, 8, 9, 10, 12, 15, 16}          // one of them divides nearly any fast length
	rowEndRadices = []int{16, 20}                           // a smaller stage is no quicker at the end of a row than at its start
	noButterfly   = []int{1}
)

var kinds = withWideKinds(slices.Concat(complexKinds, realKinds, oddRowKinds, channelKinds, wholeRowKinds, paddedKinds, binKinds, matrixKinds, tapKinds, pairedKinds, rowMapKinds, elementwiseKinds, conversionKinds()))

var complexKinds = []kind{
	{name: "Plain", radices: slices.Concat(noButterfly, allRadices), prefetchSrc: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, g.row))
	}},
	{name: "Scaled", radices: slices.Concat(noButterfly, allRadices, largePrimes), prefetchSrc: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, g.scaledRow))
	}},
	{name: "DIT", radices: allRadices, prefetchDst: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, func(j int) *node { return twiddled(g.timesEntry, g.row(j), j) }))
	}},
	{name: "DITLanes", radices: allRadices[1:], needsLanes: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, func(j int) *node { return twiddled(g.timesSplit, g.row(j), j) }))
	}},
	{name: "DIF", radices: smallRadices, prefetchSrc: true, build: func(g *graph, r int) {
		g.storeRows(g.twiddleOutputs(g.timesEntry, g.butterfly(r, g.row)))
	}},
	{name: "ScaledDIF", radices: smallRadices, build: func(g *graph, r int) {
		g.storeRows(g.twiddleOutputs(g.timesEntry, g.butterfly(r, g.scaledRow)))
	}},
	{name: "Convolve", radices: slices.Concat(coreRadices, primeCores), build: func(g *graph, r int) {
		g.convolve(r, g.timesEntry)
	}},
	{name: "ConvolveLanes", radices: filterRadices, needsLanes: true, prefetchTable: true, build: func(g *graph, r int) {
		g.convolve(r, g.timesLaneEntries)
	}},
	{name: "DIFTranspose", radices: allRadices, transposes: true, build: func(g *graph, r int) {
		g.difTranspose(r, g.row)
	}},
	{name: "TransposeDIT", radices: rowEndRadices, transposes: true, build: (*graph).transposeDIT},
	{name: "Rows", radices: allRadices, transposes: true, prefetchSrc: true, build: func(g *graph, r int) {
		g.alongRows(r, func(x *node) *node { return x })
	}},
	{name: "ScaledRows", radices: allRadices, transposes: true, prefetchSrc: true, build: func(g *graph, r int) {
		g.alongRows(r, g.scaled)
	}},
	{name: "Transpose", radices: noButterfly, needsLanes: true, prefetchSrc: true, prefetchDst: true, build: func(g *graph, _ int) {
		g.storeRows(g.loadTransposed(0))
	}},
	{name: "TwiddleTranspose", radices: noButterfly, prefetchDst: true, build: func(g *graph, _ int) {
		block := make([]*node, g.target.lanes)
		for j := range block {
			block[j] = g.timesLaneEntries(g.row(j), j)
		}
		g.storeTransposed(block, 0)
	}},
	{name: "Multiply", radices: noButterfly, unfused: true, build: func(g *graph, _ int) {
		g.store(g.scaled(g.timesEntry(g.row(0), 0)), place{})
	}},
	{name: "MultiplyLanes", radices: noButterfly, needsLanes: true, unfused: true, borrowsTable: true, build: func(g *graph, _ int) {
		g.store(g.scaled(g.timesLaneEntries(g.row(0), 0)), place{})
	}},
	{name: "Pick", radices: []int{2}, build: func(g *graph, rows int) {
		for j := range rows {
			g.store(g.leaf(opLoadIndexed, place{elem: j}), place{row: j})
		}
	}},
	{name: "Place", radices: []int{1, 2}, build: func(g *graph, rows int) {
		bias := g.leaf(opConstant, place{})
		for j := range rows {
			g.storeIndexed(g.scaled(g.binary(opAdd, g.row(j), bias)), j, 0)
		}
	}},
	{name: "Negate", radices: noButterfly, build: func(g *graph, _ int) {
		g.store(g.binary(opMul, g.row(0), g.constant(constant{re: -1, im: -1})), place{})
	}},
	{name: "Reverse", radices: noButterfly, needsLanes: true, build: func(g *graph, _ int) {
		g.store(g.reverse(g.row(0)), place{})
	}},
	{name: "ReverseReals", radices: noButterfly, needsLanes: true, build: func(g *graph, _ int) {
		g.store(g.swap(g.reverse(g.row(0))), place{})
	}},
	{name: "Zero", radices: noButterfly, build: func(g *graph, _ int) {
		g.store(g.constant(constant{}), place{})
	}},
	{name: "Burn", radices: noButterfly, build: func(g *graph, _ int) {
		const chains, rounds = 12, 16 // enough chains to hide the latency of two FMA pipes
		factor, x := g.row(chains), make([]*node, chains)
		for j := range x {
			x[j] = g.row(j)
		}
		for i := range chains * rounds {
			x[i%chains] = g.fused(opMulAdd, factor, factor, x[i%chains])
		}
		g.storeRows(x)
	}},
}

// existsOn reports whether the kernel is worth having on a target.
func (k kind) existsOn(t target, radix int) bool {
	if (k.transposes || k.needsLanes) && t.lanes == 1 || k.transposes && radix < t.lanes {
		return false
	}
	if (k.optional && radix > 1 || k.byHand) && t.registers == 0 || k.narrow.bytes > 0 && t.double {
		return false
	}
	if k.inRegisters && radix > 2*t.registers || k.wholeBlocks && radix%t.lanes != 0 {
		return false
	}
	if k.fewerThanLanes && radix >= t.lanes {
		return false
	}
	if k.fewReals && (radix >= 2*t.lanes || radix == t.lanes) {
		return false
	}
	if k.realBlocks && (radix%(2*t.lanes) != 0 || radix > t.registers/2) {
		return false
	}
	// Compiled Go is too bulky for larger radices, or for Plain beside Scaled.
	return t.registers > 0 || radix <= 16 && (k.name != "Plain" || radix == 1)
}

func (g *graph) row(j int) *node { return g.leaf(opLoad, place{row: j}) }

func (g *graph) scaled(x *node) *node { return g.binary(opMul, x, g.leaf(opScale, place{})) }

func (g *graph) scaledRow(j int) *node { return g.scaled(g.row(j)) }

func (g *graph) timesEntry(x *node, entry int) *node {
	at := place{elem: entry}
	return g.product(x, g.leaf(opTableRe, at), g.leaf(opTableIm, at))
}

func (g *graph) timesLaneEntries(x *node, entry int) *node {
	if g.target.lanes == 1 {
		return g.timesEntry(x, entry)
	}
	at := place{elem: entry * g.target.lanes}
	return g.product(x, g.leaf(opLanesRe, at), g.leaf(opLanesIm, at))
}

// timesSplit multiplies by a vector of twiddles that the table holds as two, of (re, re) and of (−im, im).
func (g *graph) timesSplit(x *node, entry int) *node {
	re, im := g.leaf(opTable, place{elem: 2 * entry * g.target.lanes}), g.leaf(opTable, place{elem: (2*entry + 1) * g.target.lanes})
	return g.fused(opMulAdd, x, re, g.binary(opMul, g.swap(x), im))
}

// twiddled skips row 0, whose twiddle is 1 and is not in the table.
func twiddled(times func(*node, int) *node, x *node, row int) *node {
	if row == 0 {
		return x
	}
	return times(x, row-1)
}

func (g *graph) twiddleOutputs(times func(*node, int) *node, out []*node) []*node {
	g.eager = true
	for k := range out {
		out[k] = twiddled(times, out[k], k)
	}
	return out
}

func (g *graph) butterfly(radix int, input func(j int) *node) []*node {
	var out []*node
	for _, t := range g.dft(radix, func(j int) term { return unit(input(j)) }) {
		if !t.isUnit() {
			panic("a butterfly left a factor unapplied")
		}
		out = append(out, t.value)
	}
	return out
}

func (g *graph) difTranspose(radix int, input func(j int) *node) {
	out := g.twiddleOutputs(g.timesSplit, g.butterfly(radix, input))
	for block, start := range g.blockStarts(radix) {
		g.storeTransposed(out[start:], block*g.target.lanes)
	}
}

func (g *graph) transposeDIT(radix int) {
	starts := g.blockStarts(radix)
	g.storeRows(g.butterfly(radix, func(j int) *node {
		block := j / g.target.lanes
		return twiddled(g.timesSplit, g.loadTransposed(block * g.target.lanes)[j-starts[block]], j)
	}))
}

func (g *graph) convolve(radix int, times func(*node, int) *node) {
	spectrum := g.butterfly(radix, g.row)
	out := g.butterfly(radix, func(k int) *node { return times(spectrum[k], k) })
	slices.Reverse(out[1:]) // which makes the second butterfly an inverse
	g.storeRows(out)
}

func (g *graph) storeRows(rows []*node) {
	g.eager = true
	for k, x := range rows {
		g.store(x, place{row: k})
	}
}

// alongRows transforms a lane-count of contiguous rows, each input going through prepare.
func (g *graph) alongRows(radix int, prepare func(*node) *node) {
	starts := g.blockStarts(radix)
	out := g.butterfly(radix, func(j int) *node {
		start := starts[j/g.target.lanes]
		return prepare(g.loadTransposed(start)[j-start])
	})
	for _, start := range starts {
		g.storeTransposed(out[start:], start)
	}
}

// blockStarts covers n elements with whole vectors; the last may overlap the one before.
func (g *graph) blockStarts(n int) []int {
	var starts []int
	for start := 0; start < n; start += g.target.lanes {
		starts = append(starts, min(start, n-g.target.lanes))
	}
	return starts
}

// loadTransposed reads a vector from each of a lane-count of rows, and puts one row in each lane.
// Where a vector has several chunks, loading it by halves does one round of the shuffles.
func (g *graph) loadTransposed(elem int) []*node {
	t := g.target
	chunksOf := func(first int) (columns []*node) {
		if t.lanes == t.chunkLanes() {
			return []*node{g.leaf(opLoad, place{first, elem})}
		}
		for half := range 2 {
			var pairs []*node
			for row := first; row < t.lanes; row += 2 * t.chunkLanes() {
				pairs = append(pairs, g.leaf(opLoadHalves, place{row, elem + half*t.lanes/2}))
			}
			columns = append(columns, g.transposeChunks(pairs)...)
		}
		return columns
	}
	even := chunksOf(0)
	if len(even) == t.lanes {
		return even
	}
	var columns []*node
	for i, odd := range chunksOf(1) {
		columns = append(columns, g.binary(opZipLow, even[i], odd), g.binary(opZipHigh, even[i], odd))
	}
	return columns
}

// storeTransposed undoes loadTransposed for the first lane-count of vectors.
func (g *graph) storeTransposed(vectors []*node, elem int) {
	g.eager = true
	for j, x := range g.transpose(vectors[:g.target.lanes]) {
		g.store(x, place{j, elem})
	}
}
