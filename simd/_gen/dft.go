package main

// dft builds X[k] = Σ x[j]·w^(jk). It asks for each input once, as late as it
// can, so that the order in which nodes are made keeps few of them alive.
func (g *graph) dft(n int, x func(j int) term) []term {
	switch n {
	case 1:
		return []term{x(0)}
	case 2:
		a, b := x(0), x(1)
		return []term{g.add(a, b), g.sub(a, b)}
	}
	p := 2
	for n%p != 0 {
		p++
	}
	power := p
	for n%(power*p) == 0 {
		power *= p
	}
	switch {
	case p == n && n >= minRaderPrime:
		return g.rader(n, x)
	case p == n:
		return g.oddPrime(n, x)
	case power < n:
		return g.goodThomas(n/power, power, x)
	case n%16 == 0:
		return g.cooleyTukey(n/4, 4, x)
	}
	return g.cooleyTukey(n/p, p, x)
}

// cooleyTukey takes input b·j1 + j2 to output k1 + a·k2, with twiddles w^(j2·k1) between.
func (g *graph) cooleyTukey(a, b int, x func(int) term) []term {
	inner := make([][]term, b)
	for j2 := range b {
		inner[j2] = g.dft(a, func(j1 int) term { return x(b*j1 + j2) })
	}
	out := make([]term, a*b)
	for k1 := range a {
		for k2, y := range g.dft(b, func(j2 int) term { return g.rotate(inner[j2][k1], j2*k1, a*b) }) {
			out[k1+a*k2] = y
		}
	}
	return out
}

// goodThomas needs no twiddles, for coprime a and b: input b·j1 + a·j2 mod n,
// and the output that is k1 mod a and k2 mod b.
func (g *graph) goodThomas(a, b int, x func(int) term) []term {
	n := a * b
	inner := make([][]term, b)
	for j2 := range b {
		inner[j2] = g.dft(a, func(j1 int) term { return x((b*j1 + a*j2) % n) })
	}
	out := make([]term, n)
	for k1 := range a {
		outer := g.dft(b, func(j2 int) term { return inner[j2][k1] })
		for k := k1; k < n; k += a {
			out[k] = outer[k%b]
		}
	}
	return out
}

// oddPrime pairs inputs j and n−j, which halves the products:
//
//	X[±k] = x[0] + Σ cos(jk)·(x[j] + x[−j]) ± J·Σ sin(jk)·(x[j] − x[−j])
func (g *graph) oddPrime(n int, x func(int) term) []term {
	var sums, differences []term
	first := x(0)
	total := first
	for j := 1; j <= n/2; j++ {
		a, b := x(j), x(n-j)
		sum := g.add(a, b)
		sums, differences = append(sums, sum), append(differences, g.sub(a, b))
		total = g.add(total, sum)
	}
	out := make([]term, n)
	out[0] = total

	// Several k go together, so that each spilled term is fetched once for all of them.
	const together = 5
	for low := 1; low <= n/2; low += together {
		count := min(together, n/2+1-low)
		even, odd, lead := make([]term, count), make([]term, count), make([]int, count)
		for i := range count {
			// Starting from the largest sine, every k meets the same few ratios.
			even[i] = first
			for j := range differences {
				if sin, _ := sincos((j+1)*(low+i), n); j == 0 || sin.size() > odd[i].factor.size() {
					odd[i], lead[i] = differences[j].times(sin), j
				}
			}
		}
		for j := range sums {
			for i := range count {
				_, cos := sincos((j+1)*(low+i), n)
				even[i] = g.add(even[i], sums[j].times(cos))
			}
		}
		for j := range differences {
			for i := range count {
				if sin, _ := sincos((j+1)*(low+i), n); j != lead[i] {
					odd[i] = g.add(odd[i], differences[j].times(sin))
				}
			}
		}
		for i := range count {
			out[low+i], out[n-low-i] = g.add(even[i], odd[i].rotate()), g.sub(even[i], odd[i].rotate())
		}
	}
	return out
}
