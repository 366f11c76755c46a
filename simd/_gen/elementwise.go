package main

import "math"

// The elementwise kinds. A body takes a vector of reals, or two of complex numbers. Each has a twin in
// internal/kernel, which for these first ones does the same operations in the same order.
var elementwiseKinds = []kind{
	unrolled(ofReals("RealSum", (*graph).plus)),
	unrolled(ofReals("RealDifference", (*graph).minus)),
	unrolled(ofReals("RealProduct", (*graph).times)),
	ofReals("RealQuotient", (*graph).over),
	ofReal("RealModulus", (*graph).abs),
	ofReal("RealPower", func(g *graph, x *node) *node { return g.times(x, x) }),
	ofReal("RealSqrt", (*graph).sqrt),
	ofReals("Minimum", (*graph).minimum),
	ofReals("Maximum", (*graph).maximum),

	ofReals("Less", (*graph).less),
	ofReals("LessOrEqual", (*graph).atMost),
	ofReals("Equal", func(g *graph, a, b *node) *node { return g.binary(opEqual, a, b) }),
	ofReals("RealAnd", (*graph).and),
	ofReals("RealXor", (*graph).xor),
	eachPartWithReal("And", opAnd),
	partByPart("Xor", opXor),

	unrolled(elementwise("Widen", func(g *graph) { g.storeWithinChunks(g.dealHalves(g.row(0)), g.uniform(0)) })),
	elementwise("Join", func(g *graph) { g.storeWithinChunks(g.dealHalves(g.row(0)), g.operandWithinChunks()) }),
	elementwise("TakeReal", func(g *graph) {
		re, _ := g.parts()
		g.store(re, place{})
	}),
	elementwise("TakeImaginary", func(g *graph) {
		_, im := g.parts()
		g.store(im, place{})
	}),
	elementwise("Conjugate", func(g *graph) {
		signs := g.xor(g.constant(constant{re: 1, im: -1}), g.uniform(1))
		g.storeBoth(g.xor(g.row(0), signs), g.xor(g.vector(1), signs))
	}),
	elementwise("Modulus", func(g *graph) {
		u, v, binade := g.normalized(g.parts())
		g.store(g.times(g.times(g.sqrt(g.squares(u, v)), g.uniform(0.5)), binade), place{})
	}),
	unrolled(elementwise("Power", func(g *graph) { g.store(g.squares(g.parts()), place{}) })),
	elementwise("Phase", func(g *graph) { g.storeWithinChunks(g.phase()) }),
	elementwise("SetModulus", func(g *graph) {
		re, im := g.phase()
		modulus := g.abs(g.operandWithinChunks())
		g.storeWithinChunks(g.times(re, modulus), g.times(im, modulus))
	}),

	unrolled(partByPart("Sum", opAdd)),
	unrolled(partByPart("Difference", opSub)),
	unrolled(complexProduct("Product", constant{re: -1, im: 1})),
	unrolled(complexProduct("ConjugateProduct", constant{re: 1, im: -1})),
	unrolled(eachPartWithReal("Weight", opMul)),
	eachPartWithReal("QuotientByReal", opDiv),

	// These round otherwise than their twins. All but the first leave unusual arguments to those.

	ofReal("RealExp", func(g *graph, x *node) *node { return g.exp(x, nil) }),
	toReal("RealLog", func(g *graph) (log, usual *node) { return g.log(g.row(0)) }),
	toReal("RealSin", func(g *graph) (sin, usual *node) {
		sin, _, usual = g.sincos(g.row(0))
		return sin, usual
	}),
	toReal("RealCos", func(g *graph) (cos, usual *node) {
		_, cos, usual = g.sincos(g.row(0))
		return cos, usual
	}),
	toReal("RealRaise", func(g *graph) (power, usual *node) { return g.raise(g.row(0), g.operand()) }),
	toReal("Angle", func(g *graph) (angle, usual *node) { return g.angle(g.parts()) }),
	toComplex("Cis", func(g *graph) (parts, *node) { return g.cis(g.dealHalves(g.row(0))) }),
	ofComplex("Sqrt", (*graph).complexSqrt),
	ofComplex("Exp", (*graph).complexExp),
	ofComplex("Log", (*graph).complexLog),
	ofComplex("Sin", (*graph).complexSin),
	ofComplex("Cos", (*graph).complexCos),
	ofComplexes("Quotient", (*graph).quotient),
	ofComplexes("Raise", (*graph).complexRaise),
}

func elementwise(name string, build func(*graph)) kind {
	return kind{name: name, radices: noButterfly, byHand: true, borrowsTable: true, build: func(g *graph, _ int) { build(g) }}
}

func ofReal(name string, f func(g *graph, x *node) *node) kind {
	return elementwise(name, func(g *graph) { g.store(f(g, g.row(0)), place{}) })
}

func ofReals(name string, f func(g *graph, a, b *node) *node) kind {
	return elementwise(name, func(g *graph) { g.store(f(g, g.row(0), g.operand()), place{}) })
}

func partByPart(name string, o op) kind {
	return elementwise(name, func(g *graph) {
		g.storeBoth(g.binary(o, g.row(0), g.operand()), g.binary(o, g.vector(1), g.secondOperand()))
	})
}

func eachPartWithReal(name string, o op) kind {
	return elementwise(name, func(g *graph) {
		w := g.operandWithinChunks()
		g.storeBoth(g.binary(o, g.row(0), g.binary(opPairLow, w, w)), g.binary(o, g.vector(1), g.binary(opPairHigh, w, w)))
	})
}

// complexProduct rounds all four products, as its twin does. The signs are those of the two with the table's imaginary part.
func complexProduct(name string, signs constant) kind {
	return elementwise(name, func(g *graph) {
		product := func(j int) *node {
			re, im, entry := opLanesRe, opLanesIm, place{elem: j * g.target.lanes}
			if g.target.lanes == 1 {
				re, im = opTableRe, opTableIm
			}
			z := g.vector(j)
			return g.plusProduct(g.times(z, g.leaf(re, entry)), g.times(g.swap(z), g.leaf(im, entry)), g.constant(signs))
		}
		g.storeBoth(product(0), product(1))
	})
}

func toReal(name string, f func(*graph) (result, usual *node)) kind {
	return elementwise(name, func(g *graph) {
		result, usual := f(g)
		g.intern(expr{op: opDivert, a: usual})
		g.store(result, place{})
	})
}

// toComplex takes parts, and their mask, that are split within chunks.
func toComplex(name string, f func(*graph) (result parts, usual *node)) kind {
	return elementwise(name, func(g *graph) {
		result, usual := f(g)
		g.intern(expr{op: opDivert, a: usual})
		g.storeWithinChunks(result.re, result.im)
	})
}

func ofComplex(name string, f func(g *graph, z parts) (result parts, usual *node)) kind {
	return toComplex(name, func(g *graph) (parts, *node) { return f(g, g.splitWithinChunks(g.row(0), g.vector(1))) })
}

func ofComplexes(name string, f func(g *graph, z, w parts) (result parts, usual *node)) kind {
	return ofComplex(name, func(g *graph, z parts) (parts, *node) {
		return f(g, z, g.splitWithinChunks(g.operand(), g.secondOperand()))
	})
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

func (g *graph) operand() *node { return g.leaf(opTable, place{}) }

func (g *graph) secondOperand() *node { return g.leaf(opTable, place{elem: g.target.lanes}) }

func (g *graph) parts() (re, im *node) { return g.unzip(g.row(0), g.vector(1)) }

// Parts that are split and joined within 128-bit chunks need fewer shuffles, but are not in order. These agree on their order.

func (g *graph) splitWithinChunks(first, second *node) parts {
	return parts{g.binary(opFirsts, first, second), g.binary(opSeconds, first, second)}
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

// minimum and maximum take both orders. Those differ only for a NaN, which then shows in their union, and for zeros of two signs.

func (g *graph) minimum(a, b *node) *node { return g.or(g.binary(opMin, a, b), g.binary(opMin, b, a)) }

func (g *graph) maximum(a, b *node) *node {
	one, other := g.binary(opMax, a, b), g.binary(opMax, b, a)
	return g.minus(g.or(one, other), g.xor(one, other))
}

// normalized gives the parts times 2/binade, a power of two that keeps their squares in range.
func (g *graph) normalized(re, im *node) (u, v, binade *node) {
	exponentBits := g.pattern(g.target.bitsOf(math.Inf(1)))
	binade = g.binary(opMax, g.binary(opAnd, re, exponentBits), g.binary(opAnd, im, exponentBits))
	binade = g.binary(opMax, binade, g.uniform(pick(g.target, 0x1p-126, 0x1p-1022)))
	binade = g.binary(opMin, binade, g.uniform(pick(g.target, 0x1p127, 0x1p1023)))
	factor := g.binary(opXor, binade, exponentBits)
	return g.binary(opMul, re, factor), g.binary(opMul, im, factor), binade
}

// phase nudges zero, and nothing else, along the real axis.
func (g *graph) phase() (re, im *node) {
	z := g.splitWithinChunks(g.row(0), g.vector(1))
	u, v, _ := g.normalized(z.re, z.im)
	squares, least := g.squares(u, v), pick(g.target, 0x1p-50, 0x1p-110)
	nudge := g.binary(opMax, g.binary(opSub, g.uniform(least), squares), g.uniform(0))
	inverse := g.binary(opDiv, g.uniform(1), g.sqrt(g.binary(opMax, g.uniform(least*least), squares)))
	return g.binary(opMul, g.binary(opAdd, u, nudge), inverse), g.binary(opMul, v, inverse)
}
