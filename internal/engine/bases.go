package engine

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/dlfft/dlfft/internal/solver"
)

// The two sparse maps of each cosine and sine transform. With F the DFT of the bins,
//
//	y[k] = Re Σ output(k, b′) · F(b′, b) · input(b, j) · x[j]
//
// F is symmetric, so exchanging the maps transposes the transform: type 3 is type 2
// with its maps exchanged, and with those and F conjugated. A sine transform of type 2 or 4 is the cosine one, with
// alternating signs on the way in and in reverse on the way out. Below, w_n = exp(−2πi/n).

// A group is some bins and twice as many reals, with the factor between each two. Any may be listed twice.
type group struct {
	bins   [2]int
	reals  [4]int
	factor [2][4]complex128
}

// A sparseMap covers all of its bins and reals with groups.
type sparseMap struct {
	groups, bins int // the second counts those of a group
	group        func(i int) group
	pattern      pattern
}

// A pattern is how the places in a map move from each group to the next, which lets the lanes lie along a line.
type pattern int

const (
	scattered pattern = iota
	inOrder           // each bin has the next two reals
	dealt             // the even reals rise, and then the odd ones fall
	reflected         // all reals rise, and then fall
	crossed           // each bin has an even real from the start, and an odd one from the end
	mirrored          // a bin and two reals rise, while their mirror images fall
)

func (m sparseMap) in(p pattern) sparseMap {
	m.pattern = p
	return m
}

// term is a real and its factor.
type term struct {
	real   int
	factor complex128
}

// eachBin gives each bin two reals.
func eachBin(bins int, terms func(bin int) (term, term)) sparseMap {
	return sparseMap{bins, 1, func(bin int) group {
		a, b := terms(bin)
		return group{[2]int{bin}, [4]int{a.real, b.real}, [2][4]complex128{{a.factor, b.factor}}}
	}, scattered}
}

// eachBinAlone gives each bin one real.
func eachBinAlone(bins int, only func(bin int) term) sparseMap {
	return eachBin(bins, func(bin int) (term, term) { t := only(bin); return t, t })
}

// packed reads each two of a sequence as a complex number.
func packed(bins int, sequence func(j int) term) sparseMap {
	return eachBin(bins, func(bin int) (term, term) {
		first, second := sequence(2*bin), sequence(2*bin+1)
		if second.factor *= 1i; first.real == second.real {
			first.factor += second.factor
			return first, first
		}
		return first, second
	})
}

// untangling gives reals of the spectrum V of a packed sequence. Each bin and its mirror image
// serve the four frequencies that frequencies lists, and output says what is made of V at each.
func untangling(bins, first int, frequencies func(k int) [4]int, output func(k int) term) sparseMap {
	return sparseMap{bins/2 + 1 - first, 2, func(i int) (g group) {
		g.bins = [2]int{i + first, (bins - i - first) % bins}
		for row, k := range frequencies(i + first) {
			t, a := output(k), untangleFactor(k, bins)
			g.reals[row] = t.real
			for b, bin := range g.bins {
				if bin == k%bins {
					g.factor[b][row] += t.factor * a
				}
				if bin == (2*bins-k)%bins {
					g.factor[b][row] += cmplx.Conj(t.factor * (1 - a))
				}
			}
		}
		return g
	}, mirrored}
}

// changed passes each real of a map, with a factor of 1, through change.
func (m sparseMap) changed(change func(real int) term) sparseMap {
	return sparseMap{m.groups, m.bins, func(i int) group {
		g := m.group(i)
		for row := range 2 * m.bins {
			t := change(g.reals[row])
			g.reals[row], g.factor[0][row], g.factor[1][row] = t.real, t.factor*g.factor[0][row], t.factor*g.factor[1][row]
		}
		return g
	}, m.pattern}
}

func (m sparseMap) conjugated() sparseMap {
	return sparseMap{m.groups, m.bins, func(i int) group {
		g := m.group(i)
		for row := range 2 * m.bins {
			g.factor[0][row], g.factor[1][row] = cmplx.Conj(g.factor[0][row]), cmplx.Conj(g.factor[1][row])
		}
		return g
	}, m.pattern}
}

// weighted multiplies some reals by a weight.
func (m sparseMap) weighted(weight float64, isWeighted func(real int) bool) sparseMap {
	return m.changed(func(j int) term {
		if isWeighted(j) {
			return term{j, complex(weight, 0)}
		}
		return term{j, 1}
	})
}

// evensThenOdds is Makhoul's order: the even places rising, and then the odd ones falling.
func evensThenOdds(j, n int) int { return min(2*j, 2*(n-j)-1) }

// type1 transforms the whole even or odd extension, of 2m reals.
func type1(sine bool, m int) (in, out sparseMap) {
	pair := func(k int) [4]int { return [4]int{k, m - k, k, m - k} }
	if !sine {
		return packed(m, func(j int) term { return term{min(j, 2*m-j), 1} }).in(reflected), untangling(m, 0, pair, func(k int) term { return term{k, 1} })
	}
	return packed(m, func(j int) term {
		if j%m == 0 {
			return term{m - 2, 0}
		}
		return term{min(j, 2*m-j) - 1, complex(math.Copysign(1, float64(m-j)), 0)}
	}).in(reflected), untangling(m, 1, pair, func(k int) term { return term{k - 1, 1i} })
}

// fromSpectrum is y[k] = Re(factor(k) · V[k]), with V the spectrum of the reals in some order.
func fromSpectrum(n, bins int, order pattern, factor func(k int) complex128) (in, out sparseMap) {
	input, output := func(j int) term { return term{j, 1} }, func(k int) term { return term{k, factor(k)} }
	if order == dealt {
		input = func(j int) term { return term{evensThenOdds(j, n), 1} }
	}
	if bins == n {
		return eachBinAlone(n, input), eachBinAlone(n, output)
	}
	m := n / 2
	return packed(m, input).in(order), untangling(m, 0, func(k int) [4]int { return [4]int{k, (n - k) % n, m - k, m + k} }, output)
}

// type2 weights its outputs as the basis asks. Once the maps are exchanged, those are the inputs of type 3.
func type2(b solver.Basis, n, bins int) (in, out sparseMap) {
	weight := 1.0
	if b.Orthogonal {
		weight = math.Sqrt2
	} else if b.Type == 3 {
		weight = 2
	}
	switch b.Family {
	case solver.Hartley:
		return fromSpectrum(n, bins, inOrder, func(int) complex128 { return 1 + 1i })
	case solver.Halfcomplex:
		in, out = fromSpectrum(n, bins, inOrder, func(k int) complex128 { return root(3*int64(2*k/(n+1)), 4) })
		return in, out.weighted(weight, func(k int) bool { return 2*k%n != 0 })
	}
	in, out = fromSpectrum(n, bins, dealt, func(k int) complex128 { return 2 * root(int64(k), 4*int64(n)) })
	return in, out.weighted(1/weight, func(k int) bool { return k == 0 })
}

// type4 splits the angle of cos(2π·(2j+1)(2k+1)/8n) between the maps and the DFT.
func type4(n int) (in, out sparseMap) {
	eighths := func(k int64) complex128 { return root(k, 8*int64(n)) }
	if n%2 == 1 {
		return eachBinAlone(n, func(j int) term {
				row := evensThenOdds(j, n)
				return term{row, complex(float64(1-row%2*2), 0) * eighths(4*int64(j))}
			}),
			eachBinAlone(n, func(k int) term { return term{k, 2 * eighths(2*int64(k)+1)} })
	}
	ends := func(j int, w complex128) (term, term) { return term{2 * j, w}, term{n - 1 - 2*j, 1i * w} }
	return eachBin(n/2, func(j int) (term, term) { return ends(j, eighths(4*int64(j)+1)) }).in(crossed),
		eachBin(n/2, func(k int) (term, term) { return ends(k, 2*eighths(4*int64(k))) }).in(crossed)
}

// mapsOf gives both maps of a basis between n reals and that many bins, with the scale on the way in.
func mapsOf(b solver.Basis, n, bins int) (in, out sparseMap) {
	sine := b.Family == solver.Sine
	switch b.Type {
	case 1:
		if in, out = type1(sine, bins); b.Orthogonal && !sine {
			isEnd := func(j int) bool { return j == 0 || j == n-1 }
			in, out = in.weighted(math.Sqrt2, isEnd), out.weighted(1/math.Sqrt2, isEnd)
		}
	case 2, 3:
		in, out = type2(b, n, bins)
	case 4:
		in, out = type4(n)
	}
	if sine && b.Type != 1 {
		in, out = in.weighted(-1, func(j int) bool { return j%2 == 1 }), out.changed(func(k int) term { return term{n - 1 - k, 1} })
	}
	if b.Type == 3 {
		in, out = out.conjugated(), in.conjugated()
	}
	return in.weighted(math.Pow(float64(b.LogicalLength(n)), -b.Power), func(int) bool { return true }), out
}

func mapOf(m solver.Map, bins int) sparseMap {
	in, out := mapsOf(m.Basis, m.N, bins)
	if m.FromBins {
		return out
	}
	return in
}

// weight is the factor between a bin and a real, as a kernel multiplies by it. What is read twice counts once.
func (g *group) weight(bin, row int, fromBins bool) complex128 {
	if fromBins && slices.Contains(g.bins[:bin], g.bins[bin]) || !fromBins && slices.Contains(g.reals[:row], g.reals[row]) {
		return 0
	}
	return g.factor[bin][row]
}
