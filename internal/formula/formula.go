// Package formula turns the text of an elementwise formula into a program of kernels.
//
// [Parse] gives a [Syntax], which knows names and places. With the types of its inputs that becomes a [Formula],
// which is plain data for the planner to compare, merge and factor. Its [Program] lists the kernels that compute it.
//
// # Accuracy
//
// Sums, products, quotients and roots of reals are rounded once. The other functions err by at most these units
// in the last place, at every level, in both precisions, and over their whole range. For a complex value
// the unit is that of its larger part.
//
//	             real  complex
//	exp          2     5; 3 if the argument is 1j times a real
//	log          2     3
//	sin, cos     3     5
//	sqrt               3
//	abs                2
//	angle              2
//	/                  5
//	**           2     5·(1 + |w·log z|), for z**w
//
// A constant whole power is a product instead, up to 8 for reals and 99 for complex numbers. Its error
// grows as that product's would. A complex product, and abs2, round each of their products.
//
// Zeros, infinities and NaNs give what NumPy's functions do, with three exceptions. A part that is known to be zero
// is left out, so 1j*x is 0+inf·j for an infinite real x, where NumPy has a NaN. The modulus of a number with a NaN
// part is NaN, even if the other is infinite. And a complex power of arguments that are not finite may be NaN.
//
// Vector kernels leave some arguments to slower code in Go: angles beyond 2²⁰ (2⁴⁰ in double precision),
// complex numbers whose squared modulus is out of range, and most denormals, infinities and NaNs.
package formula

import (
	"math"
	"slices"
)

// An Input is an array that a formula reads. Number 0 is x, the value so far.
type Input struct {
	Number  int
	Complex bool
}

// A Formula lists its terms, each after its arguments, and the last is its value. No two are equal, none is
// unused, and none has only constants for arguments. Equal expressions give equal lists.
type Formula struct{ Terms []Term }

// A Term is an input, a constant, or an operation on earlier terms.
type Term struct {
	Op      Op
	Complex bool
	Args    [4]int    // as many as the operation takes
	Input   int       // an input's number
	Bits    [2]uint64 // of a constant's parts, so that a NaN equals itself and the two zeros differ
}

func (t Term) args() []int { return t.Args[:operations[t.Op].arity] }

func (t Term) constant() complex128 {
	return complex(math.Float64frombits(t.Bits[0]), math.Float64frombits(t.Bits[1]))
}

func bitsOf(c complex128) [2]uint64 {
	return [2]uint64{math.Float64bits(real(c)), math.Float64bits(imag(c))}
}

// Of gives the formula that is just an input.
func Of(in Input) Formula {
	return Formula{[]Term{{Op: opInput, Input: in.Number, Complex: in.Complex}}}
}

// Len counts the terms.
func (f Formula) Len() int { return len(f.Terms) }

func (f Formula) last() Term { return f.Terms[f.Len()-1] }

// Complex reports whether the value is complex.
func (f Formula) Complex() bool { return f.last().Complex }

// IsInput reports whether the formula is just an input, and which.
func (f Formula) IsInput() (number int, ok bool) { return f.last().Input, f.last().Op == opInput }

// Inputs lists the numbers of the inputs, rising.
func (f Formula) Inputs() (numbers []int) {
	for _, t := range f.Terms {
		if t.Op == opInput {
			numbers = append(numbers, t.Input)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// Reads reports whether an input is among [Formula.Inputs].
func (f Formula) Reads(input int) bool {
	return slices.ContainsFunc(f.Terms, func(t Term) bool { return t.isInput(input) })
}

func (t Term) isInput(number int) bool { return t.Op == opInput && t.Input == number }

// Substitute puts g in the place of an input, which must have g's type. The inputs of g keep their meaning.
func (f Formula) Substitute(input int, g Formula) Formula {
	var b builder
	replacement := b.include(g)[g.Len()-1]
	places := make([]int, f.Len())
	for i, t := range f.Terms {
		if t.isInput(input) {
			places[i] = replacement
		} else {
			places[i] = b.copy(t, places)
		}
	}
	return b.formula(places[f.Len()-1])
}

// Times multiplies by a number.
func (f Formula) Times(c float64) Formula {
	if c == 1 {
		return f
	}
	var b builder
	value := b.include(f)[f.Len()-1]
	return b.formula(b.apply(opMultiply, value, b.constant(complex(c, 0), false)))
}

// Factor finds the g that does not read x, and for which the formula is x times g. It sees through products,
// quotients and signs. It declines if the constants, once gathered in g, would leave the range of single precision.
func (f Formula) Factor() (g Formula, ok bool) {
	path, ok := f.pathToX()
	if !ok {
		return Formula{}, false
	}
	var b builder
	places := b.include(f)
	one := b.constant(1, false)
	product, size := one, 1.0
	for _, step := range slices.Backward(path) {
		switch {
		case step.op == opNegate:
			product = b.apply(opNegate, product)
			continue
		case step.op == opMultiply && product == one:
			product = places[step.other]
		default:
			product = b.apply(step.op, product, places[step.other])
		}
		other := f.Terms[step.other]
		if other.Op != opConstant {
			continue
		}
		magnitude := math.Hypot(real(other.constant()), imag(other.constant()))
		if step.op == opDivide {
			magnitude = 1 / magnitude
		}
		size *= magnitude
		inRange := 0x1p-126 <= size && size <= math.MaxFloat32
		regrouped := len(path) > 1 || step.op == opDivide
		if regrouped && !inRange {
			return Formula{}, false
		}
	}
	return b.formula(product), true
}

// A factor negates, or multiplies or divides by another term.
type factor struct {
	op    Op
	other int
}

// pathToX lists the factors from the last term down to x, if nothing else lies between and none of them reads x.
func (f Formula) pathToX() (path []factor, ok bool) {
	readsX := make([]bool, f.Len())
	for i, t := range f.Terms {
		readsX[i] = t.isInput(0) || slices.ContainsFunc(t.args(), func(arg int) bool { return readsX[arg] })
	}
	for t := f.last(); !t.isInput(0); {
		next, other := t.Args[0], t.Args[1]
		if t.Op == opMultiply && readsX[other] {
			next, other = other, next
		}
		scales := (t.Op == opMultiply || t.Op == opDivide) && !readsX[other]
		if !scales && t.Op != opNegate {
			return nil, false
		}
		path = append(path, factor{t.Op, other})
		t = f.Terms[next]
	}
	return path, true
}
