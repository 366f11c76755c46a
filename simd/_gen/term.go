package main

import "math"

// A term is factor·value, times J if turned, where J is −i going forward and
// +i going back. Factors and turns cost nothing until a sum absorbs them in
// one fused multiply-add:
//
//	p·x + q·y = p·(x + (q/p)·y)
//
// Every output of a DFT holds input 0 with factor 1, so none is left over.
type term struct {
	value  *node
	factor float64
	turned bool
}

func unit(n *node) term { return term{value: n, factor: 1} }

func (t term) isUnit() bool { return t.factor == 1 && !t.turned }

func (t term) times(k float64) term {
	t.factor *= k
	return t
}

func (t term) turn() term {
	if t.turned {
		t.factor = -t.factor
	}
	t.turned = !t.turned
	return t
}

func (g *graph) sub(x, y term) term { return g.add(x, y.times(-1)) }

func (g *graph) add(x, y term) term {
	// Dividing by the larger factor keeps the ratio, and so its rounding, small.
	if !x.isUnit() && math.Abs(y.factor) > math.Abs(x.factor)+1e-13 {
		x, y = y, x
	}
	ratio := y.factor / x.factor
	if x.turned && !y.turned {
		ratio = -ratio // 1/J = −J
	}
	plain, fused := opAdd, opMulAdd
	if ratio < 0 {
		plain, fused, ratio = opSub, opMulSub, -ratio
	}
	switch {
	case x.turned != y.turned:
		x.value = g.fused(fused, g.swap(y.value), g.constant(constant{ratio, -ratio, true}), x.value)
	case same(ratio, 1):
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
	case sin == 0:
		return x.times(cos)
	case cos == 0:
		return x.turn().times(sin)
	}
	return g.add(x.times(cos), x.turn().times(sin))
}

// sincos gives the sine and cosine of 2πk/n, from an angle of at most π/4.
func sincos(k, n int) (sin, cos float64) {
	k %= n
	quarters := (8*k + n) / (2 * n)
	sin, cos = math.Sincos(math.Pi / 2 * float64(4*k-quarters*n) / float64(n))
	for range quarters {
		sin, cos = cos, -sin
	}
	return sin, cos
}
