package main

// The kernels between a few interleaved channels and a row for each. They are transpositions of a square
// block of which only radix rows matter. On the interleaved side the block's rows overlap.

var channelCounts = []int{2, 3, 4, 5, 6, 7}

var channelKinds = []kind{
	{name: "Deinterleave", radices: channelCounts, fewerThanLanes: true, build: func(g *graph, channels int) {
		g.storeRows(g.loadTransposed(0)[:channels])
	}},
	{name: "DeinterleaveReals", radices: channelCounts, fewReals: true, build: func(g *graph, channels int) {
		g.storeRows(g.transposeReals(g.row)[:channels])
	}},
	{name: "Interleave", radices: channelCounts, fewerThanLanes: true, build: func(g *graph, channels int) {
		rows := make([]*node, g.target.lanes)
		for j := range rows {
			rows[j] = g.row(j % channels)
		}
		g.storeInOrder(g.transpose(rows))
	}},
	{name: "InterleaveReals", radices: channelCounts, fewReals: true, build: func(g *graph, channels int) {
		g.storeInOrder(g.transposeReals(func(j int) *node { return g.row(j % channels) }))
	}},
}

// storeInOrder lets each row overwrite the end of the one before.
func (g *graph) storeInOrder(rows []*node) {
	g.eager = false
	for j, x := range rows {
		g.store(x, place{row: j})
	}
}
