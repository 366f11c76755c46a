package main

import "slices"

// unrolling is kernel.Unrolling.
const unrolling = 4

// unrolled gives an elementwise kind a second kernel, whose body is several of the first's, end to end.
// It is for the short bodies, which take less time than their loop's own counting.
func unrolled(k kind) kind {
	build := k.build
	k.radices = []int{1, unrolling}
	k.build = func(g *graph, copies int) {
		build(g, 1)
		g.repeatBody(copies)
	}
	return k
}

// arrayOf names the source, the operand and the destination by the plainest operation on each.
var arrayOf = map[op]op{
	opLoad:  opLoad,
	opTable: opTable, opTableRe: opTable, opTableIm: opTable, opLanesRe: opTable, opLanesIm: opTable,
	opStore: opStore,
}

// repeatBody adds copies of the graph so far, each on the vectors that follow those of the one before.
func (g *graph) repeatBody(copies int) {
	body := slices.Clone(g.nodes)
	reach := map[op]int{} // of the body in each array
	for _, n := range body {
		if array, moves := arrayOf[n.op]; moves {
			reach[array] = max(reach[array], n.at.elem+g.target.lanes)
		}
	}
	for i := 1; i < copies; i++ {
		twin := map[*node]*node{}
		for _, n := range body {
			e := n.expr
			e.a, e.b, e.c = twin[e.a], twin[e.b], twin[e.c]
			if array, moves := arrayOf[e.op]; moves {
				e.at.elem += i * reach[array]
			}
			twin[n] = g.intern(e)
		}
	}
}

// widened makes a kind whose body is the first's on neighbouring vectors, which share their table entries.
// Loading those and counting the loops is half of a short body.
func widened(k kind, vectors int) kind {
	build := k.build
	k.name, k.needsLanes = "Wide"+k.name, true
	k.build = func(g *graph, radix int) {
		narrow := newGraph(g.target, g.constants)
		narrow.unfused = g.unfused
		build(narrow, radix)
		g.addSideBySide(narrow.nodes, vectors)
	}
	return k
}

// addSideBySide adds a body for each of some vectors. Two at a time go in step, so an entry is soon done with.
func (g *graph) addSideBySide(body []*node, vectors int) {
	const inStep = 2
	indexedVectors := map[op]int{} // in a row, on each side
	for _, n := range body {
		indexedVectors[n.op] = max(indexedVectors[n.op], n.at.row+1)
	}
	for first := 0; first < vectors; first += inStep {
		twins := [inStep]map[*node]*node{{}, {}}
		for _, n := range body {
			for i, twin := range twins {
				e, vector := n.expr, first+i
				e.a, e.b, e.c = twin[e.a], twin[e.b], twin[e.c]
				switch e.op {
				case opLoad, opStore:
					e.at.elem += vector * g.target.lanes
				case opLoadParts, opStoreParts:
					e.at.elem += vector * g.target.lanes / 2
				case opLoadIndexed, opStoreIndexed:
					e.at.row += vector * indexedVectors[e.op]
				}
				twin[n] = g.intern(e)
			}
		}
	}
}

// withWideKinds adds one for each of the kinds that kernel.Widened lists.
func withWideKinds(all []kind) []kind {
	const sweepVectors, mapVectors = 4, 2
	vectors := map[string]int{
		"Pack": sweepVectors, "Unpack": sweepVectors, "Untangle": sweepVectors, "Separate": sweepVectors, "Combine": sweepVectors,
		"Multiply": sweepVectors, "ToBins": mapVectors, "FromBins": mapVectors,
	}
	for _, k := range all {
		if vectors[k.name] != 0 {
			all = append(all, widened(k, vectors[k.name]))
		}
	}
	return all
}
