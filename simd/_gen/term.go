package main

// A term is factor·value, times J if rotated, where J is −i going forward and
// +i going back. Factors and rotations cost nothing until a sum absorbs them in
// one fused multiply-add:
//
//	p·x + q·y = p·(x + (q/p)·y)
//
// Every output of a DFT holds input 0 with factor 1, so none is left over.
type term struct {
	value   *node // nil for zero
	factor  number
	rotated bool
}

func unit(n *node) term { return term{value: n, factor: whole(1)} }

func (t term) isUnit() bool { return t.factor.rounded() == 1 && !t.rotated }

func (t term) times(k number) term {
	t.factor = t.factor.times(k)
	return t
}

func (t term) rotate() term {
	if t.rotated {
		t.factor = t.factor.negated()
	}
	t.rotated = !t.rotated
	return t
}

func (g *graph) sub(x, y term) term { return g.add(x, y.times(whole(-1))) }

func (g *graph) add(x, y term) term {
	if y.value == nil {
		return x
	} else if x.value == nil {
		return y
	}
	// Dividing by the larger factor keeps the ratio, and so its rounding, small.
	if !x.isUnit() && y.factor.size() > x.factor.size() {
		x, y = y, x
	}
	ratio := y.factor.over(x.factor).rounded()
	if x.rotated && !y.rotated {
		ratio = -ratio // 1/J = −J
	}
	plain, fused := opAdd, opMulAdd
	if ratio < 0 {
		plain, fused, ratio = opSub, opMulSub, -ratio
	}
	switch {
	case x.rotated != y.rotated:
		x.value = g.fused(fused, g.swap(y.value), g.constant(constant{re: ratio, im: -ratio, directed: true}), x.value)
	case ratio == 1:
		x.value = g.binary(plain, x.value, y.value)
	default:
		x.value = g.fused(fused, y.value, g.constant(constant{re: ratio, im: ratio}), x.value)
	}
	return x
}

// rotate multiplies x by the k-th power of the n-th root of unity.
func (g *graph) rotate(x term, k, n int) term {
	sin, cos := sincos(k, n)
	switch {
	case sin.rounded() == 0:
		return x.times(cos)
	case cos.rounded() == 0:
		return x.rotate().times(sin)
	}
	return g.add(x.times(cos), x.rotate().times(sin))
}
