package main

// Operations on vectors of reals, for the elementwise kinds.

import "math"

func (g *graph) plus(a, b *node) *node  { return g.binary(opAdd, a, b) }
func (g *graph) minus(a, b *node) *node { return g.binary(opSub, a, b) }
func (g *graph) times(a, b *node) *node { return g.binary(opMul, a, b) }
func (g *graph) over(a, b *node) *node  { return g.binary(opDiv, a, b) }
func (g *graph) and(a, b *node) *node   { return g.binary(opAnd, a, b) }
func (g *graph) or(a, b *node) *node    { return g.binary(opOr, a, b) }
func (g *graph) xor(a, b *node) *node   { return g.binary(opXor, a, b) }

// minusProduct is c − a·b. Like plusProduct, it rounds once.
func (g *graph) minusProduct(c, a, b *node) *node { return g.fused(opMulSub, a, b, c) }

func (g *graph) less(a, b *node) *node   { return g.binary(opLess, a, b) }
func (g *graph) atMost(a, b *node) *node { return g.binary(opLessOrEqual, a, b) }
func (g *graph) isZero(a *node) *node    { return g.binary(opEqual, a, g.uniform(0)) }

func (g *graph) within(x *node, low, high float64) *node {
	return g.and(g.atMost(g.uniform(low), x), g.atMost(x, g.uniform(high)))
}

func (g *graph) choose(mask, ifSet, ifClear *node) *node {
	return g.fused(opChoose, ifClear, ifSet, mask)
}

// clamp passes NaN on.
func (g *graph) clamp(x *node, low, high float64) *node {
	return g.binary(opMin, g.uniform(high), g.binary(opMax, g.uniform(low), x))
}

func (g *graph) shifted(o op, a *node, bits int) *node {
	return g.intern(expr{op: o, a: a, at: place{row: bits}})
}

// The format of the target's reals.

func (t target) realBits() int     { return pick(t, 32, 64) }
func (t target) fractionBits() int { return pick(t, 23, 52) }
func (t target) bias() float64     { return pick(t, 127.0, 1023) }

func (t target) leastNormal() float64 { return pick(t, 0x1p-126, 0x1p-1022) }
func (t target) largest() float64     { return pick(t, math.MaxFloat32, math.MaxFloat64) }

// roundoff is the largest relative error of one rounding.
func (t target) roundoff() float64 { return pick(t, 0x1p-24, 0x1p-53) }

// rounder, when added, rounds a small number to a whole one, and leaves that in the low bits of the sum.
func (t target) rounder() float64 { return pick(t, 0x1.8p23, 0x1.8p52) }

func (t target) bitsOf(x float64) uint64 {
	return pick(t, uint64(math.Float32bits(float32(x))), math.Float64bits(x))
}

func (g *graph) uniform(x float64) *node   { return g.constant(constant{re: x, im: x}) }
func (g *graph) pattern(bits uint64) *node { return g.constant(constant{bits: bits}) }

func (g *graph) signBit() *node       { return g.pattern(1 << (g.target.realBits() - 1)) }
func (g *graph) signOf(x *node) *node { return g.and(x, g.signBit()) }
func (g *graph) abs(x *node) *node    { return g.and(x, g.pattern(1<<(g.target.realBits()-1)-1)) }

// words splits a number into constants of the target's precision, each what the earlier ones leave.
func (g *graph) words(x number, count int) (words []*node) {
	for range count {
		word := pick(g.target, float64(float32(x.rounded())), x.rounded())
		words = append(words, g.uniform(word))
		x = x.minus(exactly(word))
	}
	return words
}

// polynomial fits a series between low and high, to within some roundoffs, and evaluates that at x.
// A long one is split into even and odd powers, so that two chains of products run side by side.
func (g *graph) polynomial(x *node, s series, low, high, roundoffs float64) *node {
	const longestChain = 6
	coefficients := fit(s, low, high, roundoffs*g.target.roundoff())
	horner := func(x *node, first, step int) (sum *node) {
		for i := len(coefficients) - 1; i >= 0; i-- {
			if i%step != first {
				continue
			}
			c := g.uniform(coefficients[i].rounded())
			if sum != nil {
				c = g.plusProduct(c, sum, x)
			}
			sum = c
		}
		return sum
	}
	if len(coefficients) <= longestChain {
		return horner(x, 0, 1)
	}
	square := g.times(x, x)
	return g.plusProduct(horner(square, 0, 2), horner(square, 1, 2), x)
}

// A twoWords is a sum, whose low word is a few of the high one's last places at most.
type twoWords struct{ high, low *node }

// wideProduct takes a nil low word for zero.
func (g *graph) wideProduct(a, b twoWords) twoWords {
	high := g.times(a.high, b.high)
	excess := g.minusProduct(high, a.high, b.high)
	if a.low != nil {
		excess = g.minusProduct(excess, a.low, b.high)
	}
	if b.low != nil {
		excess = g.minusProduct(excess, a.high, b.low)
	}
	return twoWords{high, g.xor(excess, g.signBit())}
}

// wideSum needs a to be zero or the larger.
func (g *graph) wideSum(a, b twoWords) twoWords {
	high := g.plus(a.high, b.high)
	lost := g.plus(g.minus(a.high, high), b.high)
	return twoWords{high, g.plus(lost, g.plus(a.low, b.low))}
}
