package main

// The elementary functions of reals. Each reduces its argument, and takes a fitted polynomial of what is left.
// One that covers only the usual arguments also gives a mask of those; see opDivert.

import "math"

// expReduced writes exp(x + low) as 2ᵏ·(1 + excess). The low bits of counter hold k + offset. Low may be nil.
func (g *graph) expReduced(x, low *node, offset float64) (k, counter, excess *node) {
	const most = 0.347 // of r = x − k·log 2
	rounder, log2 := g.uniform(g.target.rounder()+offset), g.words(ln2, 2)
	counter = g.plusProduct(rounder, x, g.uniform(math.Log2E))
	k = g.minus(counter, rounder)
	if low == nil {
		low = g.uniform(0)
	}
	exact, rest := g.minusProduct(x, k, log2[0]), g.minusProduct(low, k, log2[1])
	r := g.plus(exact, rest)
	tail := g.polynomial(r, func(n int) number { return inverseFactorial(n + 2) }, -most, most, 1)
	return k, counter, g.plus(exact, g.plusProduct(rest, g.times(r, r), tail))
}

// powerOfTwo moves a counter's low bits, which include the bias, into the exponent.
func (g *graph) powerOfTwo(counter *node) *node {
	return g.shifted(opShiftLeft, counter, g.target.fractionBits())
}

// exp covers every argument. It applies 2ᵏ in two halves, so that the last product overflows or underflows as it should.
func (g *graph) exp(x, low *node) *node {
	t := g.target
	beyondRange := pick(t, 110.0, 760)
	k, counter, excess := g.expReduced(g.clamp(x, -beyondRange, beyondRange), low, 2*t.bias())
	half := g.powerOfTwo(g.plusProduct(g.uniform(t.rounder()+t.bias()), k, g.uniform(0.5)))
	otherHalf := g.binary(opSubBits, g.powerOfTwo(counter), half)
	return g.times(g.plusProduct(half, excess, half), otherHalf)
}

// hyperbolic works from exp|x| − 1, which keeps a small sinh accurate.
func (g *graph) hyperbolic(x *node) (sinh, cosh, usual *node) {
	size, one, half := g.abs(x), g.uniform(1), g.uniform(0.5)
	usual = g.atMost(size, g.uniform(pick(g.target, 87.0, 708)))
	_, counter, excess := g.expReduced(size, nil, g.target.bias())
	scale := g.powerOfTwo(counter)
	exp, growth := g.plusProduct(scale, excess, scale), g.plusProduct(g.minus(scale, one), excess, scale)
	inverse := g.over(one, exp)
	sinh = g.xor(g.times(g.plusProduct(growth, growth, inverse), half), g.signOf(x))
	return sinh, g.times(g.plus(exp, inverse), half), usual
}

// logReduced writes a positive normal x as 2ᵏ·(1 + f), between √½ and √2. Then 1 + f = (1+s)/(1−s).
func (g *graph) logReduced(x *node) (k, f, s *node) {
	t := g.target
	least, twoToFraction := t.bitsOf(math.Sqrt2/2), math.Ldexp(1, t.fractionBits())
	carried := g.binary(opAddBits, x, g.pattern(t.bitsOf(1)-least))
	field := g.shifted(opShiftRight, carried, t.fractionBits())
	k = g.minus(g.or(field, g.uniform(twoToFraction)), g.uniform(twoToFraction+t.bias()))
	m := g.binary(opAddBits, g.and(carried, g.pattern(1<<t.fractionBits()-1)), g.pattern(least))
	f = g.minus(m, g.uniform(1))
	return k, f, g.over(f, g.plus(m, g.uniform(1)))
}

// mostLogSquare bounds s² in logReduced.
const mostLogSquare = 0.0295

// logOfNormal uses 2s = f − s·f, which leaves the rounded quotient only in a small term.
func (g *graph) logOfNormal(x *node) *node {
	k, f, s := g.logReduced(x)
	z, log2 := g.times(s, s), g.words(ln2, 2)
	tail := g.polynomial(z, logSeries(1), 0, mostLogSquare, 16)
	small := g.minusProduct(g.times(k, log2[1]), s, g.minusProduct(f, z, tail))
	return g.plusProduct(g.plus(f, small), k, log2[0])
}

func (g *graph) isPositiveNormal(x *node) *node {
	return g.within(x, g.target.leastNormal(), g.target.largest())
}

// log counts zero as usual, since silence and padding are.
func (g *graph) log(x *node) (log, usual *node) {
	usual = g.or(g.isPositiveNormal(x), g.isZero(x))
	return g.choose(g.isZero(x), g.pattern(g.target.bitsOf(math.Inf(-1))), g.logOfNormal(x)), usual
}

// wideLog has about ten more bits, as many as the largest exponent of a power takes away.
func (g *graph) wideLog(x *node) twoWords {
	k, f, high := g.logReduced(x)
	twice, half := g.plus(high, high), g.uniform(0.5)
	remainder := g.minusProduct(g.minus(f, twice), high, f)
	s := twoWords{high, g.times(remainder, g.minusProduct(half, high, half))} // 1/(2 + f) = (1 − s)/2
	z := g.wideProduct(s, s)

	// log(1 + f) = 2s + s³·(⅔ + z·tail)
	tail, twoThirds := g.polynomial(z.high, logSeries(2), 0, mostLogSquare, pick(g.target, 4.0, 0.5)), g.words(logSeries(1)(0), 2)
	factor := twoWords{high: g.plusProduct(twoThirds[0], z.high, tail)}
	factor.low = g.plus(g.plusProduct(g.minus(twoThirds[0], factor.high), z.high, tail), twoThirds[1])
	logOfFraction := g.wideSum(twoWords{twice, g.plus(s.low, s.low)}, g.wideProduct(g.wideProduct(z, s), factor))
	log2 := g.words(ln2, 2)
	return g.wideSum(g.wideProduct(twoWords{high: k}, twoWords{log2[0], log2[1]}), logOfFraction)
}

// raise covers normal bases, negative ones to whole powers, and zero to positive powers.
func (g *graph) raise(x, y *node) (power, usual *node) {
	t, zero, size := g.target, g.uniform(0), g.abs(x)
	counter := g.plus(y, g.uniform(t.rounder()))
	isWhole := g.binary(opEqual, g.minus(counter, g.uniform(t.rounder())), y)
	sign := g.and(g.and(g.shifted(opShiftLeft, counter, t.realBits()-1), x), isWhole)
	usual = g.or(g.isPositiveNormal(size), g.and(g.isZero(x), g.less(zero, y)))
	usual = g.and(usual, g.or(g.atMost(zero, x), isWhole))
	usual = g.and(usual, g.less(g.abs(y), g.uniform(t.rounder()/3)))

	exponent := g.wideProduct(g.wideLog(size), twoWords{high: y})
	const mostLow = 0x1p-10 // a low word passes it only where the high one is out of range
	power = g.exp(exponent.high, g.clamp(exponent.low, -mostLow, mostLow))
	return g.xor(g.and(power, g.less(zero, size)), sign), usual
}

// sincos takes whole quarter turns from |x|, with π/2 in three words. Those are too few for a huge angle.
func (g *graph) sincos(x *node) (sin, cos, usual *node) {
	t, size := g.target, g.abs(x)
	usual = g.atMost(size, g.uniform(pick(t, 0x1p20, 0x1p40)))
	counter := g.plusProduct(g.uniform(t.rounder()), size, g.uniform(2/math.Pi))
	quarters, r := g.minus(counter, g.uniform(t.rounder())), size
	for _, word := range g.words(pi.over(whole(2)), 3) {
		r = g.minusProduct(r, quarters, word)
	}
	mostSquare := pick(t, 0.69, 0.62) // more than (π/4)², since 2/π is rounded
	z := g.times(r, r)
	sinTail := g.polynomial(z, func(n int) number { return alternating(n + 1).times(inverseFactorial(2*n + 3)) }, 0, mostSquare, 0.6)
	cosTail := g.polynomial(z, func(n int) number { return alternating(n).times(inverseFactorial(2*n + 4)) }, 0, mostSquare, 0.6)
	sin = g.plusProduct(r, g.times(r, z), sinTail)
	cos = g.plusProduct(g.uniform(1), z, g.plusProduct(g.uniform(-0.5), z, cosTail))

	// A quarter turn takes (cos, sin) to (−sin, cos), and a half turn negates both.
	isOdd := g.binary(opSubBits, g.uniform(0), g.and(counter, g.pattern(1)))
	halfTurn := g.signOf(g.shifted(opShiftLeft, counter, t.realBits()-2))
	sin, cos = g.choose(isOdd, cos, sin), g.choose(isOdd, g.xor(sin, g.signBit()), cos)
	return g.xor(sin, g.xor(halfTurn, g.signOf(x))), g.xor(cos, halfTurn), usual
}

// angle is a whole number of eighths of a turn, plus or minus the arctangent of a t with |t| ≤ ½.
func (g *graph) angle(re, im *node) (angle, usual *node) {
	across, up, one := g.abs(re), g.abs(im), g.uniform(1)
	sum := g.plus(across, up)
	usual = g.atMost(sum, g.uniform(g.target.largest()))
	small, large := g.binary(opMin, across, up), g.binary(opMax, across, up)
	nearDiagonal := g.less(large, g.plus(small, small))
	notZero := g.binary(opMax, large, g.pattern(1))
	t := g.over(g.minus(small, g.and(large, nearDiagonal)), g.choose(nearDiagonal, sum, notZero))
	z := g.times(t, t)
	tail := g.polynomial(z, func(n int) number { return alternating(n + 1).over(whole(2*n + 3)) }, 0, 0.25, 1)
	arctangent := g.plusProduct(t, g.times(t, z), tail)

	// Reflect in the diagonal, and then in the imaginary axis. The sign of a zero counts.
	isSteep, isLeft := g.less(across, up), g.less(g.or(g.signOf(re), one), one)
	eighths := g.and(nearDiagonal, one)
	eighths = g.choose(isSteep, g.minus(g.uniform(2), eighths), eighths)
	eighths = g.choose(isLeft, g.minus(g.uniform(4), eighths), eighths)
	angle = g.xor(arctangent, g.signOf(g.xor(isSteep, re)))
	eighth := g.words(pi.over(whole(4)), 2)
	angle = g.plusProduct(g.plusProduct(angle, eighths, eighth[1]), eighths, eighth[0])
	return g.or(angle, g.signOf(im)), usual
}
