package engine

import (
	"math"

	"github.com/dlfft/dlfft/internal/solver"
)

// The two sparse maps of each cosine and sine transform. With F the DFT of the bins,
//
//	y[k] = Re Σ output(k, b′) · F(b′, b) · input(b, j) · x[j]
//
// F is symmetric, so exchanging the maps transposes the transform: type 3 is type 2 with its
// maps exchanged, and with those and F conjugated. A sine transform of type 2 or 4 is the cosine
// one, with alternating signs on the way in and in reverse on the way out. Below, w_n = exp(−2πi/n).

// mapOf gives a map between a line's reals and that many bins. The one to the bins has the scale.
func mapOf(m solver.Map, bins int) *sparseMap {
	var in, out *sparseMap
	switch {
	case m.Type == 1:
		in, out = type1(m.Basis, bins)
	case m.Type != 4:
		in, out = type2(m, bins)
	case m.Matrix.Rows != 0:
		in, out = oddType4(m)
	default:
		in, out = type4(m.N)
	}
	if m.Family == solver.Sine && m.Type != 1 {
		in.negatesOdd = true
		out.reversedLen = m.N
	}
	if m.Type == 3 {
		in, out = out, in
		in.conjugates, out.conjugates = true, true
	}
	if m.FromBins {
		return out
	}
	scale := math.Pow(float64(m.LogicalLength(m.N)), -m.Power)
	in.innerWeight *= scale
	in.endWeight *= scale
	return in
}

// type1 transforms the whole even or odd extension, of 2m reals.
func type1(b solver.Basis, m int) (in, out *sparseMap) {
	if b.Family == solver.Sine {
		in = packed(m, reflected, func(j int) term {
			switch {
			case j == 0 || j == m:
				return term{m - 2, 0}
			case j < m:
				return term{j - 1, 1}
			}
			return term{2*m - j - 1, -1}
		})
		return in, untangling{m: m, first: 1, output: func(k int) term { return term{k - 1, 1i} }}.sparseMap()
	}
	in = packed(m, reflected, func(j int) term { return term{min(j, 2*m-j), 1} })
	out = untangling{m: m, output: func(k int) term { return term{k, 1} }}.sparseMap()
	if b.Orthogonal {
		in.ends, in.endWeight = [2]int{0, m}, math.Sqrt2
		out.ends, out.endWeight = [2]int{0, m}, 1/math.Sqrt2
	}
	return in, out
}

// evensThenOdds is Makhoul's order: the even places rising, and then the odd ones falling.
func evensThenOdds(j, n int) int { return min(2*j, 2*(n-j)-1) }

// fromSpectrum is y[k] = Re(factor(k) · V[k]), with V the spectrum of the reals in some order. The period is that of the factors.
func fromSpectrum(m solver.Map, bins int, order pattern, period int64, factor func(k int) complex128) (in, out *sparseMap) {
	n := m.N
	input := func(j int) term { return term{j, 1} }
	if order == dealt {
		input = func(j int) term { return term{evensThenOdds(j, n), 1} }
	}
	output := func(k int) term { return term{k, factor(k)} }
	if m.Matrix.Rows != 0 {
		return packedColumns(m.Matrix, order, input), halfRows(m.Matrix, m.Type == 3, period, output)
	}
	if bins == n {
		return eachBinAlone(n, 0, input), eachBinAlone(n, period, output)
	}
	return packed(bins, order, input), untangling{m: bins, hasImages: true, period: period, output: output}.sparseMap()
}

// type2 weights its outputs as the basis asks. Once the maps are exchanged, those are the inputs of type 3.
func type2(m solver.Map, bins int) (in, out *sparseMap) {
	b, n := m.Basis, m.N
	weight := 1.0
	if b.Orthogonal {
		weight = math.Sqrt2
	} else if b.Type == 3 {
		weight = 2
	}
	switch b.Family {
	case solver.Hartley:
		return fromSpectrum(m, bins, inOrder, 0, func(int) complex128 { return 1 + 1i })
	case solver.Halfcomplex:
		in, out = fromSpectrum(m, bins, inOrder, 0, func(k int) complex128 {
			if k > n/2 {
				return 1i
			}
			return 1
		})
		out.innerWeight = weight
		if n%2 == 0 {
			out.ends = [2]int{0, n / 2}
		}
		return in, out
	}
	period := 4 * int64(n)
	in, out = fromSpectrum(m, bins, dealt, period, func(k int) complex128 { return 2 * root(int64(k), period) })
	out.endWeight = 1 / weight
	return in, out
}

// type4 splits the angle of cos(2π·(2j+1)(2k+1)/8n) between the maps and the DFT.
func type4(n int) (in, out *sparseMap) {
	whole := 8 * int64(n)
	if n%2 == 1 {
		in = eachBinAlone(n, whole/4, func(j int) term {
			t := term{evensThenOdds(j, n), root(4*int64(j), whole)}
			if t.real%2 == 1 {
				t.factor = -t.factor
			}
			return t
		})
		out = eachBinAlone(n, whole/2, func(k int) term { return term{k, 2 * root(2*int64(k)+1, whole)} })
		return in, out
	}
	ends := func(j int, w complex128) (term, term) { return term{2 * j, w}, term{n - 1 - 2*j, 1i * w} }
	in = eachBin(n/2, crossed, whole/4, func(j int) (term, term) { return ends(j, root(4*int64(j)+1, whole)) })
	out = eachBin(n/2, crossed, whole/4, func(k int) (term, term) { return ends(k, 2*root(4*int64(k), whole)) })
	return in, out
}

// oddType4 needs only a real FFT. Extended by its symmetry, x is a function of the odd numbers a = 2j+1 modulo 8n,
// with x(−a) = x(a) and x(a+4n) = −x(a). Each real is at just one a of the form n + 8t, so with b = 2k+1
//
//	y[k] = 2·Re(w_8^b · Σt x(n + 8t) · w_n^(tb))
func oddType4(m solver.Map) (in, out *sparseMap) {
	n := int64(m.N)
	input := func(t int) term {
		a, sign := (n+8*int64(t))%(8*n), complex128(1)
		if a > 4*n {
			a, sign = a-4*n, -sign
		}
		if a > 2*n {
			a, sign = 4*n-a, -sign
		}
		return term{int(a / 2), sign}
	}
	output := func(frequency int) term {
		b := int64(frequency)
		if b%2 == 0 {
			b += n
		}
		return term{int(b / 2), 2 * root(b, 8)}
	}
	return packedColumns(m.Matrix, scattered, input), halfRows(m.Matrix, false, 0, output)
}
