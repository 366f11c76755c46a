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
