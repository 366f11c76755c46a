package formula

// Lowering puts off signs, conjugates and interleaving, and knows which parts are zero. Most of those then cost
// nothing: exp(-1j*t) is the conjugate of cis(t), and a product with a conjugate is one kernel.

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A signed is an instruction's values, or their negatives. The zero signed is absent, and stands for 0.
type signed struct {
	present bool
	place   int
	negated bool
}

func at(place int) signed { return signed{present: true, place: place} }

func (s signed) negatedIf(flip bool) signed {
	s.negated = s.present && s.negated != flip
	return s
}

// A value is what a term comes to: interleaved numbers, or else two parts, of which a real has only the first.
type value struct {
	complex bool // the term's type

	whole      signed
	conjugated bool

	re, im signed
}

func (v value) isInterleaved() bool { return v.whole.present }
func (v value) isReal() bool        { return !v.isInterleaved() && !v.im.present }
func (v value) isImaginary() bool   { return !v.isInterleaved() && !v.re.present && v.im.present }

// onePart gives the only part of a value that is real or imaginary.
func (v value) onePart() (part signed, imaginary, ok bool) {
	if v.isImaginary() {
		return v.im, true, true
	}
	return v.re, false, v.isReal()
}

func (v value) negatedIf(flip bool) value {
	v.whole, v.re, v.im = v.whole.negatedIf(flip), v.re.negatedIf(flip), v.im.negatedIf(flip)
	return v
}

func (v value) conjugatedIf(flip bool) value {
	v.conjugated = v.isInterleaved() && v.conjugated != flip
	v.im = v.im.negatedIf(flip)
	return v
}

// A lowering gathers instructions. It shares equal ones, and runs kernels on constants at once.
type lowering struct {
	program Program
	places  map[identity]int
}

// An identity is an instruction as the key of a map.
type identity struct {
	role    Role
	input   int
	bits    [2]uint64
	kind    kernel.Kind
	args    [2]int
	complex bool
}

func (l *lowering) term(t Term, values []value) (v value) {
	o := operations[t.Op]
	var args []value
	for _, arg := range t.args() {
		args = append(args, values[arg])
	}
	switch {
	case t.Op == opInput:
		v = l.valueAt(l.emit(Instruction{Role: Read, Input: t.Input, Complex: t.Complex}))
	case t.Op == opConstant:
		v = l.valueAt(l.constant(t.constant(), t.Complex))
	case o.rule != nil:
		v = o.rule(l, o, args)
	default:
		v = l.call(o, args)
	}
	v.complex = t.Complex
	return v
}

func (l *lowering) emit(in Instruction) int {
	id := identity{role: in.Role, input: in.Input, bits: bitsOf(in.Constant), kind: in.Kind, complex: in.Complex}
	copy(id.args[:], in.Args)
	place, known := l.places[id]
	if !known {
		place = len(l.program)
		l.places[id] = place
		l.program = append(l.program, in)
	}
	return place
}

func (l *lowering) constant(c complex128, isComplex bool) int {
	return l.emit(Instruction{Role: Constant, Constant: c, Complex: isComplex})
}

func (l *lowering) number(x float64) int { return l.constant(complex(x, 0), false) }

func (l *lowering) isConstant(place int) bool { return l.program[place].Role == Constant }

// known gives the value of a real that is constant.
func (l *lowering) known(s signed) (x float64, ok bool) {
	if !s.present {
		return 0, true
	}
	x = real(l.program[s.place].Constant)
	if s.negated {
		x = -x
	}
	return x, l.isConstant(s.place)
}

func (l *lowering) apply(kind kernel.Kind, args ...int) int {
	d := kind.Description()
	isComplex := d.Result == kernel.Complexes
	first, last := args[0], args[len(args)-1]
	if l.isConstant(first) && l.isConstant(last) {
		return l.constant(kernel.Evaluate(kind, l.program[first].Constant, l.program[last].Constant), isComplex)
	}
	if d.Commutes && l.isConstant(first) {
		args = []int{last, first}
	}
	return l.emit(Instruction{Role: Apply, Kind: kind, Args: args, Complex: isComplex, Cost: d.Cost})
}

// valueAt takes a complex constant apart, to see whether it is imaginary.
func (l *lowering) valueAt(place int) value {
	in := l.program[place]
	switch {
	case !in.Complex:
		return value{re: at(place)}
	case in.Role != Constant:
		return value{whole: at(place)}
	case real(in.Constant) == 0 && imag(in.Constant) != 0:
		return value{im: at(l.number(imag(in.Constant)))}
	}
	return value{re: at(l.number(real(in.Constant))), im: at(l.number(imag(in.Constant)))}
}

// reals gives the instruction that holds a part, with its sign applied.
func (l *lowering) reals(s signed) int {
	x, isKnown := l.known(s)
	switch {
	case isKnown:
		return l.number(x)
	case s.negated:
		return l.apply(kernel.RealProduct, s.place, l.number(-1))
	}
	return s.place
}

// interleaved gives a value in that form, perhaps with a sign and a conjugate still to apply.
func (l *lowering) interleaved(v value) value {
	switch {
	case v.isInterleaved():
		return v
	case v.isReal():
		return value{whole: at(l.apply(kernel.Widen, l.reals(v.re)))}
	}
	return value{whole: at(l.apply(kernel.Join, l.reals(v.re), l.reals(v.im)))}
}

// unconjugated gives a value interleaved, perhaps with a sign still to apply.
func (l *lowering) unconjugated(v value) signed {
	v = l.interleaved(v)
	if v.conjugated {
		v.whole.place = l.apply(kernel.Conjugate, v.whole.place)
	}
	return v.whole
}

// stored gives the instruction that holds a value, with nothing left to apply.
func (l *lowering) stored(v value, asComplex bool) int {
	if !asComplex {
		return l.reals(v.re)
	}
	z := l.unconjugated(v)
	if z.negated {
		return l.apply(kernel.Weight, z.place, l.number(-1))
	}
	return z.place
}

func anyComplex(args []value) bool {
	return slices.ContainsFunc(args, func(v value) bool { return v.complex })
}

// call is the rule for an operation that is just its kernels.
func (l *lowering) call(o operation, args []value) value {
	kind := o.ofReal
	asComplex := anyComplex(args) || !kind.IsElementwise()
	if asComplex {
		kind = o.ofComplex
	}
	var places []int
	for _, arg := range args {
		places = append(places, l.stored(arg, asComplex))
	}
	return l.valueAt(l.apply(kind, places...))
}
