package main

// The elementary functions of complex numbers, from those of reals. Each also gives a mask of the usual arguments.

type parts struct{ re, im *node }

func (g *graph) productOfParts(z, w parts) parts {
	return parts{g.minusProduct(g.times(z.re, w.re), z.im, w.im), g.plusProduct(g.times(z.re, w.im), z.im, w.re)}
}

// isModerate tests a squared modulus. Within these bounds its reciprocal and its rounding error are in range too.
func (g *graph) isModerate(square *node) *node {
	bound := pick(g.target, 0x1p120, 0x1p1000)
	return g.within(square, 1/bound, bound)
}

func (g *graph) squaredModulus(z parts) *node { return g.plusProduct(g.times(z.re, z.re), z.im, z.im) }

// quotient takes the reciprocal first, so that no product is larger than the result.
func (g *graph) quotient(z, w parts) (quotient parts, usual *node) {
	square := g.squaredModulus(w)
	inverse := g.over(g.uniform(1), square)
	quotient = g.productOfParts(z, parts{g.times(w.re, inverse), g.xor(g.times(w.im, inverse), g.signBit())})
	isFinite := g.atMost(g.abs(g.plus(quotient.re, quotient.im)), g.uniform(g.target.largest()))
	return quotient, g.and(g.isModerate(square), isFinite)
}

// complexSqrt finds the larger part by a sum that cannot cancel, and the other by a quotient.
func (g *graph) complexSqrt(z parts) (root parts, usual *node) {
	square, across, up := g.squaredModulus(z), g.abs(z.re), g.abs(z.im)
	usual = g.or(g.isModerate(square), g.isZero(g.or(across, up)))
	large := g.sqrt(g.times(g.plus(across, g.sqrt(square)), g.uniform(0.5)))
	small := g.over(up, g.binary(opMax, g.plus(large, large), g.uniform(g.target.leastNormal())))
	isLeft := g.less(z.re, g.uniform(0))
	return parts{g.choose(isLeft, small, large), g.or(g.choose(isLeft, large, small), g.signOf(z.im))}, usual
}

func (g *graph) cis(x *node) (z parts, usual *node) {
	z.im, z.re, usual = g.sincos(x)
	return z, usual
}

func (g *graph) complexExp(z parts) (exp parts, usual *node) {
	unit, usual := g.cis(z.im)
	modulus := g.exp(z.re, nil)
	staysFinite := g.atMost(z.re, g.uniform(pick(g.target, 88.0, 709)))
	return parts{g.times(unit.re, modulus), g.times(unit.im, modulus)}, g.and(usual, staysFinite)
}

// complexLog corrects for the rounding of the squared modulus, which would swamp a logarithm near zero.
func (g *graph) complexLog(z parts) (log parts, usual *node) {
	small, large := g.binary(opMin, g.abs(z.re), g.abs(z.im)), g.binary(opMax, g.abs(z.re), g.abs(z.im))
	first := g.times(large, large)
	square := g.plusProduct(first, small, small)
	lost := g.minus(g.plusProduct(g.minus(first, square), small, small), g.minusProduct(first, large, large))
	log.re = g.times(g.plus(g.logOfNormal(square), g.over(lost, square)), g.uniform(0.5))
	log.im, usual = g.angle(z.re, z.im)
	return log, g.and(usual, g.isModerate(square))
}

func (g *graph) complexSin(z parts) (result parts, usual *node) {
	sin, cos, usual := g.sincos(z.re)
	return g.timesHyperbolic(sin, cos, z.im, usual)
}

func (g *graph) complexCos(z parts) (result parts, usual *node) {
	sin, cos, usual := g.sincos(z.re)
	return g.timesHyperbolic(cos, g.xor(sin, g.signBit()), z.im, usual)
}

// timesHyperbolic is a·cosh y + i·b·sinh y.
func (g *graph) timesHyperbolic(a, b, y, usualSoFar *node) (result parts, usual *node) {
	sinh, cosh, usual := g.hyperbolic(y)
	return parts{g.times(a, cosh), g.times(b, sinh)}, g.and(usual, usualSoFar)
}

func (g *graph) complexRaise(z, w parts) (power parts, usual *node) {
	log, usualBase := g.complexLog(z)
	power, usual = g.complexExp(g.productOfParts(w, log))
	return power, g.and(usual, usualBase)
}
