package main

import "slices"

// minRaderPrime is where two transforms of length p−1 become shorter than oddPrime's (p−1)²/2 products.
const minRaderPrime = 29

// rader builds a prime butterfly as a cyclic convolution. With a generator r,
//
//	X[r^−m] = x[0] + Σq x[r^q] · w^(r^(q−m))    for m < p−1
func (g *graph) rader(p int, x func(int) term) []term {
	n, powers := p-1, generatorPowers(p)
	spectrum := g.dft(n, func(q int) term { return x(powers[q]) })
	first := x(0)
	out := make([]term, p)
	out[0] = g.add(first, spectrum[0])
	// A second forward transform reverses the result, which takes r^−m to r^m.
	for m, y := range g.dft(n, func(k int) term {
		re, im := whole(0), whole(0)
		for q := range n {
			sin, cos := sincos(powers[(n-q)%n]*n+q*k*p, p*n)
			re, im = re.plus(cos.over(whole(n))), im.plus(sin.over(whole(n)))
		}
		switch {
		case k == 0:
			return g.add(first, spectrum[0].times(re))
		case 2*k == n && p%4 == 1: // the quadratic Gauss sum is real or imaginary
			return spectrum[k].times(re)
		case 2*k == n:
			return spectrum[k].rotate().times(im)
		}
		return g.add(spectrum[k].times(re), spectrum[k].rotate().times(im))
	}) {
		out[powers[m]] = y
	}
	return out
}

// generatorPowers lists r^0 to r^(p−2) mod p, for the least r that makes them all differ.
func generatorPowers(p int) []int {
	for r := 2; ; r++ {
		powers := []int{1}
		for len(powers) < p-1 {
			powers = append(powers, powers[len(powers)-1]*r%p)
		}
		if !slices.Contains(powers[1:], 1) {
			return powers
		}
	}
}
