package formula

// A builder gathers terms. It shares equal ones and folds constants. Its methods take and give places in its list.
type builder struct {
	terms  []Term
	places map[Term]int
}

func (b *builder) add(t Term) int {
	place, known := b.places[t]
	if known {
		return place
	}
	if b.places == nil {
		b.places = map[Term]int{}
	}
	b.places[t] = len(b.terms)
	b.terms = append(b.terms, t)
	return len(b.terms) - 1
}

func (b *builder) constant(c complex128, isComplex bool) int {
	return b.add(Term{Op: opConstant, Complex: isComplex, Bits: bitsOf(c)})
}

func (b *builder) apply(op Op, args ...int) int {
	anyComplex, allConstant := false, true
	for _, arg := range args {
		anyComplex = anyComplex || b.terms[arg].Complex
		allConstant = allConstant && b.terms[arg].Op == opConstant
	}
	if operations[op].keepsReals && !anyComplex {
		return args[0]
	}
	t := Term{Op: op, Complex: anyComplex}
	copy(t.Args[:], args)
	switch operations[op].result {
	case alwaysReal:
		t.Complex = false
	case alwaysComplex:
		t.Complex = true
	case likeFirst:
		t.Complex = b.terms[args[0]].Complex
	}
	place := b.add(t)
	if allConstant { // the program of such a term is one constant
		return b.constant(b.formula(place).Program()[0].Constant, t.Complex)
	}
	return place
}

// copy adds a term of another list, whose earlier terms are here at places.
func (b *builder) copy(t Term, places []int) int {
	if len(t.args()) == 0 {
		return b.add(t)
	}
	var args []int
	for _, arg := range t.args() {
		args = append(args, places[arg])
	}
	return b.apply(t.Op, args...)
}

// include adds all the terms of a formula, and gives their places.
func (b *builder) include(f Formula) []int {
	places := make([]int, f.Len())
	for i, t := range f.Terms {
		places[i] = b.copy(t, places)
	}
	return places
}

// formula lists the terms that a value needs, depth first, so that their order does not depend on how they came.
func (b *builder) formula(value int) Formula {
	return Formula{depthFirst(value, func(old int, place func(int) int) Term {
		t := b.terms[old]
		for i, arg := range t.args() {
			t.Args[i] = place(arg)
		}
		return t
	})}
}
