package main

// The kernels for the elementwise steps of a chain. A body takes a vector of reals, or two of complex numbers.
// Each has a twin in internal/kernel/elementwise.go, with the same operations in the same order.
var elementwiseKinds = []kind{
	elementwise("Modulus", func(g *graph) {
		u, v, binade := g.normalized(g.parts())
		g.store(g.binary(opMul, g.binary(opMul, g.sqrt(g.squares(u, v)), g.uniform(0.5)), binade), place{})
	}),
	elementwise("Power", func(g *graph) { g.store(g.squares(g.parts()), place{}) }),
	elementwise("TakeReal", func(g *graph) {
		re, _ := g.parts()
		g.store(re, place{})
	}),
	elementwise("Phase", func(g *graph) { g.storeWithinChunks(g.phase()) }),
	elementwise("SetModulus", func(g *graph) {
		re, im := g.phase()
		modulus := g.abs(g.operandWithinChunks())
		g.storeWithinChunks(g.binary(opMul, re, modulus), g.binary(opMul, im, modulus))
	}),
	elementwise("Weight", func(g *graph) {
		w := g.operandWithinChunks()
		g.storeBoth(g.binary(opMul, g.row(0), g.binary(opPairLow, w, w)), g.binary(opMul, g.vector(1), g.binary(opPairHigh, w, w)))
	}),
	elementwise("Widen", func(g *graph) { g.storeWithinChunks(g.dealHalves(g.row(0)), g.uniform(0)) }),
	elementwise("RealModulus", func(g *graph) { g.store(g.abs(g.row(0)), place{}) }),
	elementwise("RealPower", func(g *graph) { g.store(g.binary(opMul, g.row(0), g.row(0)), place{}) }),
	elementwise("RealProduct", func(g *graph) { g.store(g.binary(opMul, g.row(0), g.operand()), place{}) }),
	elementwise("RealSum", func(g *graph) { g.store(g.binary(opAdd, g.row(0), g.operand()), place{}) }),
}

func elementwise(name string, build func(*graph)) kind {
	return kind{name: name, radices: noButterfly, byHand: true, build: func(g *graph, _ int) { build(g) }}
}

// A narrowFormat is a type of number that converts exactly to single precision.
type narrowFormat struct {
	name     string
	bytes    int
	integer  bool
	signed   bool
	truncate bool // it is the upper half of a single
}

func conversionKinds() (kinds []kind) {
	for _, format := range []narrowFormat{
		{name: "Int8", bytes: 1, integer: true, signed: true}, {name: "Uint8", bytes: 1, integer: true},
		{name: "Int16", bytes: 2, integer: true, signed: true}, {name: "Uint16", bytes: 2, integer: true},
		{name: "Float16", bytes: 2}, {name: "BFloat16", bytes: 2, truncate: true},
	} {
		k := elementwise("From"+format.name, func(g *graph) { g.store(g.leaf(opLoadNarrow, place{}), place{}) })
		k.narrow = format
		kinds = append(kinds, k)
	}
	return kinds
}

func (g *graph) uniform(x float64) *node { return g.constant(constant{re: x, im: x}) }

func (g *graph) operand() *node { return g.leaf(opTable, place{}) }

func (g *graph) parts() (re, im *node) { return g.unzip(g.row(0), g.vector(1)) }

// Parts that are split and joined within 128-bit chunks need fewer shuffles, but are not in order. These three agree on their order.

func (g *graph) partsWithinChunks() (re, im *node) {
	return g.binary(opFirsts, g.row(0), g.vector(1)), g.binary(opSeconds, g.row(0), g.vector(1))
}

func (g *graph) operandWithinChunks() *node { return g.dealHalves(g.operand()) }

func (g *graph) storeWithinChunks(re, im *node) {
	g.storeBoth(g.binary(opPairLow, re, im), g.binary(opPairHigh, re, im))
}

func (g *graph) dealHalves(x *node) *node {
	if g.target.lanes == g.target.chunkLanes() {
		return x
	}
	return g.intern(expr{op: opDealHalves, a: x})
}

func (g *graph) storeBoth(first, second *node) {
	g.store(first, place{})
	g.store(second, place{elem: g.target.lanes})
}

func (g *graph) squares(u, v *node) *node {
	return g.binary(opAdd, g.binary(opMul, u, u), g.binary(opMul, v, v))
}

func (g *graph) abs(x *node) *node {
	signBit := g.binary(opXor, g.uniform(1), g.uniform(-1))
	return g.binary(opXor, x, g.binary(opAnd, x, signBit))
}

// normalized gives the parts times 2/binade, a power of two that keeps their squares in range.
func (g *graph) normalized(re, im *node) (u, v, binade *node) {
	exponentBits := g.binary(opXor, g.uniform(1), g.uniform(2))
	binade = g.binary(opMax, g.binary(opAnd, re, exponentBits), g.binary(opAnd, im, exponentBits))
	binade = g.binary(opMax, binade, g.uniform(pick(g.target, 0x1p-126, 0x1p-1022)))
	binade = g.binary(opMin, binade, g.uniform(pick(g.target, 0x1p127, 0x1p1023)))
	factor := g.binary(opXor, binade, exponentBits)
	return g.binary(opMul, re, factor), g.binary(opMul, im, factor), binade
}

// phase nudges zero, and nothing else, along the real axis.
func (g *graph) phase() (re, im *node) {
	u, v, _ := g.normalized(g.partsWithinChunks())
	squares, least := g.squares(u, v), pick(g.target, 0x1p-50, 0x1p-110)
	nudge := g.binary(opMax, g.binary(opSub, g.uniform(least), squares), g.uniform(0))
	inverse := g.binary(opDiv, g.uniform(1), g.sqrt(g.binary(opMax, g.uniform(least*least), squares)))
	return g.binary(opMul, g.binary(opAdd, u, nudge), inverse), g.binary(opMul, v, inverse)
}
