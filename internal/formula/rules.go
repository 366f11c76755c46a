package formula

// The rules of the operations that can do better than a kernel on stored arguments.

import (
	"math"

	"github.com/dlfft/dlfft/internal/kernel"
)

func (*lowering) negate(_ operation, args []value) value    { return args[0].negatedIf(true) }
func (*lowering) conjugate(_ operation, args []value) value { return args[0].conjugatedIf(true) }

func (*lowering) fromParts(_ operation, args []value) value {
	return value{re: args[0].re, im: args[1].re}
}

func (l *lowering) realPart(_ operation, args []value) value { return value{re: l.realOf(args[0])} }

func (l *lowering) realOf(v value) signed {
	switch {
	case v.isInterleaved():
		return at(l.apply(kernel.TakeReal, v.whole.place)).negatedIf(v.whole.negated)
	case v.re.present:
		return v.re
	}
	return at(l.number(0))
}

func (l *lowering) imaginaryPart(_ operation, args []value) value {
	v := args[0]
	if !v.isInterleaved() {
		return value{re: l.realOf(value{re: v.im})}
	}
	return value{re: at(l.apply(kernel.TakeImaginary, v.whole.place)).negatedIf(v.whole.negated != v.conjugated)}
}

// magnitude is for abs and abs2, which ignore signs.
func (l *lowering) magnitude(o operation, args []value) value {
	part, _, single := args[0].onePart()
	if single {
		return l.valueAt(l.apply(o.ofReal, part.place))
	}
	return l.valueAt(l.apply(o.ofComplex, l.interleaved(args[0]).whole.place))
}

func (l *lowering) add(_ operation, args []value) value { return l.sum(args[0], args[1]) }

func (l *lowering) subtract(_ operation, args []value) value {
	return l.sum(args[0], args[1].negatedIf(true))
}

func (l *lowering) sum(a, b value) value {
	if !a.isInterleaved() && !b.isInterleaved() {
		return value{re: l.sumOfParts(a.re, b.re), im: l.sumOfParts(a.im, b.im)}
	}
	z, w := l.unconjugated(a), l.unconjugated(b)
	if z.negated {
		z, w = w, z
	}
	first := l.stored(value{whole: z}, true)
	if w.negated {
		return l.valueAt(l.apply(kernel.Difference, first, w.place))
	}
	return l.valueAt(l.apply(kernel.Sum, first, w.place))
}

// sumOfParts does not put off a sign, since 0 − a is not −a at zero, and that chooses the side of a branch cut.
func (l *lowering) sumOfParts(a, b signed) signed {
	if !b.present || a.negated {
		a, b = b, a
	}
	switch {
	case !a.present && !b.negated:
		return b
	case b.negated:
		return at(l.apply(kernel.RealDifference, l.reals(a), b.place))
	}
	return at(l.apply(kernel.RealSum, a.place, b.place))
}

func (l *lowering) multiply(_ operation, args []value) value { return l.product(args[0], args[1]) }

func (l *lowering) product(a, b value) value {
	p, pImaginary, pSingle := a.onePart()
	q, qImaginary, qSingle := b.onePart()
	switch {
	case pSingle && qSingle && pImaginary != qImaginary:
		return value{im: l.productOfParts(p, q)}
	case pSingle && qSingle:
		return value{re: l.productOfParts(p, q).negatedIf(pImaginary)}
	case a.isReal():
		return l.scaled(kernel.Weight, b, p)
	case b.isReal():
		return l.scaled(kernel.Weight, a, q)
	}
	a, b = l.interleaved(a), l.interleaved(b)
	if a.conjugated {
		a, b = b, a
	}
	var result value
	switch {
	case a.conjugated == b.conjugated:
		result = l.valueAt(l.apply(kernel.Product, a.whole.place, b.whole.place)).conjugatedIf(a.conjugated)
	case a.whole.place == b.whole.place:
		result = l.valueAt(l.apply(kernel.Power, a.whole.place))
	default:
		result = l.valueAt(l.apply(kernel.ConjugateProduct, a.whole.place, b.whole.place))
	}
	return result.negatedIf(a.whole.negated != b.whole.negated)
}

func (l *lowering) productOfParts(a, b signed) signed {
	if l.isConstant(a.place) {
		a, b = b, a
	}
	return l.byReal(kernel.RealProduct, a, b)
}

// byReal multiplies or divides by a real. A constant takes up the signs, and 1 and −1 need no kernel.
func (l *lowering) byReal(kind kernel.Kind, a, b signed) signed {
	x, isKnown := l.known(b)
	switch {
	case isKnown && math.Abs(x) == 1:
		return a.negatedIf(x < 0)
	case isKnown:
		return at(l.apply(kind, a.place, l.reals(b.negatedIf(a.negated))))
	case l.isConstant(a.place) && !l.program[a.place].Complex:
		return at(l.apply(kind, l.reals(a.negatedIf(b.negated)), b.place))
	}
	return at(l.apply(kind, a.place, b.place)).negatedIf(a.negated != b.negated)
}

// scaled multiplies or divides a complex value by a real.
func (l *lowering) scaled(kind kernel.Kind, z value, by signed) value {
	z = l.interleaved(z)
	result := l.byReal(kind, z.whole, by)
	return l.valueAt(result.place).negatedIf(result.negated).conjugatedIf(z.conjugated)
}

func (l *lowering) divide(_ operation, args []value) value { return l.quotient(args[0], args[1]) }

func (l *lowering) quotient(a, b value) value {
	p, pImaginary, pSingle := a.onePart()
	q, qImaginary, qSingle := b.onePart()
	switch {
	case pSingle && qSingle && pImaginary != qImaginary:
		return value{im: l.byReal(kernel.RealQuotient, p, q).negatedIf(qImaginary)}
	case pSingle && qSingle:
		return value{re: l.byReal(kernel.RealQuotient, p, q)}
	case b.isReal():
		return l.scaled(kernel.QuotientByReal, a, q)
	}
	z, w := l.unconjugated(a), l.unconjugated(b)
	return l.valueAt(l.apply(kernel.Quotient, z.place, w.place)).negatedIf(z.negated != w.negated)
}

// Whole powers up to these are products, whose error grows with the exponent. NumPy does that for complex numbers too.
const (
	mostRealFactors    = 8
	mostComplexFactors = 99
)

func (l *lowering) power(o operation, args []value) value {
	base := args[0]
	exponent, isKnown := l.known(args[1].re)
	_, baseIsKnown := l.known(base.re)
	isComplex := anyComplex(args)
	if !isKnown || !args[1].isReal() || baseIsKnown && !isComplex {
		return l.call(o, args)
	}
	most := float64(mostRealFactors)
	if isComplex {
		most = mostComplexFactors
	}
	one := value{re: at(l.number(1))}
	switch {
	case exponent == 0.5:
		base.complex = isComplex
		return l.call(operation{ofReal: kernel.RealSqrt, ofComplex: kernel.Sqrt}, []value{base})
	case exponent != math.Trunc(exponent) || math.Abs(exponent) > most:
		return l.call(o, args)
	case exponent == 0:
		return one
	case exponent < 0: // the reciprocal comes first, so that nothing overflows unless the result does
		base = l.quotient(one, base)
	}
	return l.repeatedProduct(base, int(math.Abs(exponent)))
}

func (l *lowering) repeatedProduct(base value, factors int) value {
	if factors == 1 {
		return base
	}
	root := l.repeatedProduct(base, factors/2)
	square := l.product(root, root)
	if factors%2 == 0 {
		return square
	}
	return l.product(square, base)
}

func (l *lowering) exp(o operation, args []value) value {
	z := args[0]
	if z.isImaginary() {
		return l.valueAt(l.apply(kernel.Cis, z.im.place)).conjugatedIf(z.im.negated)
	}
	return l.call(o, args)
}

// where selects bits, as b ^ (a ^ b) & mask, so that nothing of the other choice shows.
func (l *lowering) where(o operation, args []value) value {
	mask := l.apply(o.ofReal, l.reals(args[0].re), l.reals(args[1].re))
	if l.isConstant(mask) {
		if l.program[mask].Constant == 0 {
			return args[3]
		}
		return args[2]
	}
	isComplex := anyComplex(args)
	and, xor := kernel.RealAnd, kernel.RealXor
	if isComplex {
		and, xor = kernel.And, kernel.Xor
	}
	a, b := l.stored(args[2], isComplex), l.stored(args[3], isComplex)
	switch {
	case l.isZero(b):
		return l.valueAt(l.apply(and, a, mask))
	case l.isZero(a):
		return l.valueAt(l.apply(xor, l.apply(and, b, mask), b))
	}
	// The bits of two constants cannot be combined here, since they depend on the precision.
	if l.isConstant(a) && l.isConstant(b) {
		return l.valueAt(l.apply(xor, l.apply(and, a, mask), l.apply(xor, l.apply(and, b, mask), b)))
	}
	return l.valueAt(l.apply(xor, l.apply(and, l.apply(xor, a, b), mask), b))
}

func (l *lowering) isZero(place int) bool {
	return l.isConstant(place) && bitsOf(l.program[place].Constant) == [2]uint64{}
}

// setModulus is for phase too, which has no second argument.
func (l *lowering) setModulus(o operation, args []value) value {
	places := []int{l.stored(args[0], true)}
	for _, modulus := range args[1:] {
		if !modulus.isReal() {
			modulus = l.magnitude(operation{ofReal: kernel.RealModulus, ofComplex: kernel.Modulus}, args[1:])
		}
		places = append(places, modulus.re.place)
	}
	result := l.valueAt(l.apply(o.ofComplex, places...))
	if args[0].complex {
		return result
	}
	return value{re: l.realOf(result)}
}
