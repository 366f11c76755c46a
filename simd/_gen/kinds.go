package main

import (
	"fmt"
	"slices"
)

// A kind is a family of kernels. Package internal/kernel says what each does.
type kind struct {
	name    string
	radices []int
	build   func(g *graph, radix int)

	turns                    bool // moves a butterfly between rows and lanes
	needsLanes               bool // would repeat another kind on a target with one lane
	drifts                   bool // its loops change its strides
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
	filterRadices = []int{4, 8, 9, 10, 12, 15, 16}          // one of them divides nearly any fast length
	noButterfly   = []int{1}
)

var kinds = slices.Concat(complexKinds, realKinds)

var complexKinds = []kind{
	{name: "Plain", radices: slices.Concat(noButterfly, allRadices), prefetchSrc: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, g.row))
	}},
	{name: "Scaled", radices: slices.Concat(noButterfly, allRadices, largePrimes), prefetchSrc: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, func(j int) *node { return g.scaled(g.row(j)) }))
	}},
	{name: "Join", radices: allRadices, prefetchDst: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, func(j int) *node { return twiddled(g.weigh, g.row(j), j) }))
	}},
	{name: "Split", radices: smallRadices, prefetchSrc: true, build: func(g *graph, r int) {
		g.storeRows(g.twiddleOutputs(g.weigh, g.butterfly(r, g.row)))
	}},
	{name: "Convolve", radices: slices.Concat(coreRadices, largePrimes), build: func(g *graph, r int) {
		g.convolve(r, g.weigh)
	}},
	{name: "ConvolveLanes", radices: filterRadices, needsLanes: true, prefetchTable: true, build: func(g *graph, r int) {
		g.convolve(r, g.weighLanes)
	}},
	{name: "Turn", radices: allRadices, turns: true, prefetchSrc: true, build: func(g *graph, r int) {
		out := g.twiddleOutputs(g.weighLanes, g.butterfly(r, g.row))
		for block, start := range g.blockStarts(r) {
			g.storeTurned(out[start:], block*g.target.lanes)
		}
	}},
	{name: "Rows", radices: allRadices, turns: true, prefetchSrc: true, build: func(g *graph, r int) {
		g.alongRows(r, func(x *node) *node { return x })
	}},
	{name: "ScaledRows", radices: allRadices, turns: true, prefetchSrc: true, build: func(g *graph, r int) {
		g.alongRows(r, g.scaled)
	}},
	{name: "Transpose", radices: noButterfly, prefetchSrc: true, prefetchDst: true, build: func(g *graph, _ int) {
		g.storeRows(g.loadTurned(0))
	}},
	{name: "WeighTranspose", radices: noButterfly, prefetchDst: true, build: func(g *graph, _ int) {
		block := make([]*node, g.target.lanes)
		for j := range block {
			block[j] = g.weighLanes(g.row(j), j)
		}
		g.storeTurned(block, 0)
	}},
	{name: "Weigh", radices: noButterfly, unfused: true, build: func(g *graph, _ int) {
		g.store(g.scaled(g.weigh(g.row(0), 0)), place{})
	}},
	{name: "WeighLanes", radices: noButterfly, needsLanes: true, unfused: true, borrowsTable: true, build: func(g *graph, _ int) {
		g.store(g.scaled(g.weighLanes(g.row(0), 0)), place{})
	}},
	{name: "Pick", radices: []int{2}, build: func(g *graph, rows int) {
		for j := range rows {
			g.store(g.leaf(opLoadIndexed, place{elem: j}), place{row: j})
		}
	}},
	{name: "Place", radices: []int{1, 2}, build: func(g *graph, rows int) {
		bias := g.leaf(opConstant, place{})
		for j := range rows {
			g.intern(expr{op: opStoreIndexed, a: g.scaled(g.binary(opAdd, g.row(j), bias)), at: place{elem: j}})
		}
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

// neverPlanned lists the kernels that always lose to others. The engine's tests find them.
var neverPlanned = map[string][]string{
	"portableSingle": {"Transpose1"},
	"portableDouble": {"Transpose1"},
	"avx2Single":     {"Turn32", "Rows32", "ScaledRows32"},
	"avx512Single":   {"Rows9", "ScaledRows9"},
	"neonDouble":     {"Transpose1"},
}

// existsOn reports whether the kernel is worth having on a target.
func (k kind) existsOn(t target, radix int) bool {
	if (k.turns || k.needsLanes) && t.lanes == 1 || k.turns && radix < t.lanes {
		return false
	}
	if slices.Contains(neverPlanned[t.name()], fmt.Sprint(k.name, radix)) {
		return false
	}
	// Compiled Go is too bulky for larger radices, or for Plain beside Scaled.
	return t.registers > 0 || radix <= 16 && (k.name != "Plain" || radix == 1)
}

func (g *graph) row(j int) *node { return g.leaf(opLoad, place{row: j}) }

func (g *graph) scaled(x *node) *node { return g.binary(opMul, x, g.leaf(opScale, place{})) }

func (g *graph) weigh(x *node, entry int) *node {
	at := place{elem: entry}
	return g.product(x, g.leaf(opTableRe, at), g.leaf(opTableIm, at))
}

func (g *graph) weighLanes(x *node, entry int) *node {
	if g.target.lanes == 1 {
		return g.weigh(x, entry)
	}
	at := place{elem: entry * g.target.lanes}
	return g.product(x, g.leaf(opLanesRe, at), g.leaf(opLanesIm, at))
}

// twiddled skips leg 0, whose twiddle is 1 and is not in the table.
func twiddled(weigh func(*node, int) *node, x *node, leg int) *node {
	if leg == 0 {
		return x
	}
	return weigh(x, leg-1)
}

func (g *graph) twiddleOutputs(weigh func(*node, int) *node, out []*node) []*node {
	g.eager = true
	for k := range out {
		out[k] = twiddled(weigh, out[k], k)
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

func (g *graph) convolve(radix int, weigh func(*node, int) *node) {
	spectrum := g.butterfly(radix, g.row)
	out := g.butterfly(radix, func(k int) *node { return weigh(spectrum[k], k) })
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
		return prepare(g.loadTurned(start)[j-start])
	})
	for _, start := range starts {
		g.storeTurned(out[start:], start)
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

// loadTurned reads a vector from each of a lane-count of rows, and puts one row in each lane.
func (g *graph) loadTurned(elem int) []*node {
	rows := make([]*node, g.target.lanes)
	for j := range rows {
		rows[j] = g.leaf(opLoad, place{j, elem})
	}
	return g.transpose(rows)
}

// storeTurned undoes loadTurned for the first lane-count of vectors.
func (g *graph) storeTurned(vectors []*node, elem int) {
	g.eager = true
	for j, x := range g.transpose(vectors[:g.target.lanes]) {
		g.store(x, place{j, elem})
	}
}
