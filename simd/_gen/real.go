package main

import "slices"

// The kernels around a real transform. Each pairs an element with its mirror
// image. Where the lanes lie along the line, the mirrored vector is reversed.
var realKinds = slices.Concat(
	[]kind{
		{name: "Pack", radices: noButterfly, build: func(g *graph, _ int) {
			g.store(g.leaf(opLoadParts, place{}), place{})
		}},
		{name: "Unpack", radices: noButterfly, build: func(g *graph, _ int) {
			g.intern(expr{op: opStoreParts, a: g.row(0)})
		}},
		{name: "RealParts", radices: noButterfly, build: func(g *graph, _ int) {
			g.store(g.binary(opRealParts, g.row(0), g.row(1)), place{})
		}},
		{name: "UntangleRun", radices: runRadices, needsLanes: true, stepsStrides: true, unfused: true, build: func(g *graph, vectors int) {
			g.untangleRun(vectors, g.timesLaneEntries)
		}},
		{name: "SplitUntangleRun", radices: runRadices, needsLanes: true, stepsStrides: true, build: func(g *graph, vectors int) {
			g.untangleRun(vectors, g.timesSplit)
		}},
		{name: "Reflect", radices: noButterfly, build: func(g *graph, _ int) {
			g.store(g.binary(opMul, g.row(0), g.constant(conjugator)), place{})
		}},
		{name: "ReflectReversed", radices: noButterfly, needsLanes: true, build: func(g *graph, _ int) {
			g.store(g.binary(opMul, g.reverse(g.row(0)), g.constant(conjugator)), place{})
		}},
	},
	bothWays("Untangle", untangle), bothWays("Separate", separate), bothWays("Combine", combine),
)

// runRadices is the vectors that a body takes from each end of a line. With one, a loop's counting is a third of the work.
var runRadices = []int{4}

// An orientation says how a kernel reaches a mirror image, and its table.
type orientation struct {
	mirror func(*node) *node
	times  func(x *node, entry int) *node
}

// bothWays makes one kind with a line in each lane, and one with the lanes along a line.
func bothWays(name string, build func(*graph, orientation) []*node) []kind {
	across := kind{name: name, radices: noButterfly, stepsStrides: true, unfused: true, build: func(g *graph, _ int) {
		g.storeRows(build(g, orientation{func(x *node) *node { return x }, g.timesEntry}))
	}}
	along := across
	along.name, along.needsLanes, along.build = name+"Lanes", true, func(g *graph, _ int) {
		g.storeRows(build(g, orientation{g.reverse, g.timesLaneEntries}))
	}
	return []kind{across, along}
}

var conjugator = constant{re: 1, im: -1}

func untangle(g *graph, o orientation) []*node { return untangled(g, o, g.row(0), g.row(1)) }

func untangled(g *graph, o orientation, z, partner *node) []*node {
	image, conj := o.mirror(partner), g.constant(conjugator)
	t := o.times(g.fused(opMulSub, image, conj, z), 0)
	return []*node{g.fused(opMulAdd, image, conj, t), o.mirror(g.conjugateDifference(z, t))}
}

func (g *graph) conjugateDifference(a, b *node) *node {
	conj := g.constant(conjugator)
	if g.target.hasMulAddSub && !g.unfused { // it differs in the sign of a zero
		return g.fused(opMulAddSub, a, conj, b)
	}
	return g.binary(opMul, g.binary(opSub, a, b), conj)
}

// untangleRun takes some vectors upwards from row 0, and their mirror images downwards from row 1.
func (g *graph) untangleRun(vectors int, times func(x *node, entry int) *node) {
	for v := range vectors {
		front := place{row: 0, elem: v * g.target.lanes}
		back := place{row: 1, elem: -v * g.target.lanes}
		timesFactor := func(x *node, _ int) *node { return times(x, v) }
		pair := untangled(g, orientation{g.reverse, timesFactor}, g.leaf(opLoad, front), g.leaf(opLoad, back))
		g.store(pair[0], front)
		g.store(pair[1], back)
	}
}

func separate(g *graph, o orientation) []*node {
	z, image, conj := g.row(0), o.mirror(g.row(1)), g.constant(conjugator)
	halve := func(x *node) *node { return g.binary(opMul, x, g.constant(constant{re: 0.5, im: 0.5})) }
	return []*node{halve(g.fused(opMulAdd, image, conj, z)), halve(g.swap(g.fused(opMulSub, z, conj, image)))}
}

func combine(g *graph, o orientation) []*node {
	a, swapped, conj := g.row(0), g.swap(g.row(1)), g.constant(conjugator)
	return []*node{g.fused(opMulSub, swapped, conj, a), o.mirror(g.binary(opMul, g.fused(opMulAdd, swapped, conj, a), conj))}
}
