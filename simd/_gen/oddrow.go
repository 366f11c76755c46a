package main

// The kernels around a real row of odd length R·m. Its first stage reads two neighbouring columns of
// reals as one of complex numbers, and tells their spectra apart by their symmetry. Only the
// outputs up to R/2 go on, since the others are their conjugates.

// Powers of three and five need a radix above 16, whose half fills the lanes.
var oddRadices = []int{3, 5, 7, 9, 11, 13, 15, 21, 25, 27}

var oddRowKinds = []kind{
	{name: "HalveColumns", radices: oddRadices, transposes: true, build: (*graph).halveColumns},
	{name: "UnhalveColumns", radices: oddRadices, transposes: true, build: (*graph).unhalveColumns},
	{name: "Unfold", radices: oddRadices, transposes: true, stepsStrides: true, build: (*graph).unfold},
	{name: "Fold", radices: oddRadices, transposes: true, stepsStrides: true, build: (*graph).fold},
}

// halfWidth is the outputs that go on: those up to R/2, and more if they would not fill a vector.
func (g *graph) halfWidth(radix int) int { return max((radix+1)/2, g.target.lanes) }

func (g *graph) halveColumns(radix int) {
	lanes, half := g.target.lanes, g.halfWidth(radix)
	z := g.butterfly(radix, g.row)
	conj := g.constant(conjugator)

	g.eager = true
	var spectra [2][]*node // of the even columns, and of the odd ones
	for k := range half {
		image := z[(radix-k)%radix]
		spectra[0] = append(spectra[0], g.timesSplit(g.fused(opMulAdd, image, conj, z[k]), 2*k))
		spectra[1] = append(spectra[1], g.timesSplit(g.fused(opMulSub, image, conj, z[k]), 2*k+1))
	}
	for block, start := range g.blockStarts(half) {
		for parity, spectrum := range spectra {
			for lane, x := range g.transpose(spectrum[start : start+lanes]) {
				g.store(x, place{row: 2*lane + parity, elem: block * lanes})
			}
		}
	}
}

func (g *graph) unhalveColumns(radix int) {
	lanes, starts := g.target.lanes, g.blockStarts(g.halfWidth(radix))
	bin := func(parity, k int) *node {
		block := k / lanes
		rows := make([]*node, lanes)
		for lane := range rows {
			rows[lane] = g.leaf(opLoad, place{row: 2*lane + parity, elem: block * lanes})
		}
		return g.timesSplit(g.transpose(rows)[k-starts[block]], 2*k+parity)
	}
	g.storeRows(g.butterfly(radix, func(k int) *node {
		if k <= radix/2 {
			return g.binary(opAdd, bin(0, k), bin(1, k))
		}
		return g.conjugateDifference(bin(0, radix-k), bin(1, radix-k))
	}))
}

// mirrored gives the conjugates of a vector's lanes, in reverse.
func (g *graph) mirrored(x *node) *node { return g.binary(opMul, g.reverse(x), g.constant(conjugator)) }

// imageStart is where the mirror images of the vector at start begin, in a run of radix+1 bins.
func (g *graph) imageStart(radix, start int) int { return radix - start - (g.target.lanes - 1) }

func (g *graph) unfold(radix int) {
	for block, start := range g.blockStarts(g.halfWidth(radix)) {
		slot := block * g.target.lanes
		g.storeAt(g.leaf(opLoad, place{row: 0, elem: slot}), start)
		g.storeAt(g.mirrored(g.leaf(opLoad, place{row: 1, elem: slot})), g.imageStart(radix, start))
	}
}

func (g *graph) fold(radix int) {
	for block, start := range g.blockStarts(g.halfWidth(radix)) {
		slot := block * g.target.lanes
		g.store(g.leaf(opLoad, place{elem: start}), place{row: 0, elem: slot})
		g.store(g.mirrored(g.leaf(opLoad, place{elem: g.imageStart(radix, start)})), place{row: 1, elem: slot})
	}
}
