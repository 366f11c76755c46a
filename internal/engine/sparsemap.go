package engine

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/dlfft/dlfft/internal/solver"
)

// A group is some bins and twice as many reals, with the factor between each two. Any may be listed twice.
type group struct {
	bins   [2]int
	reals  [4]int
	factor [2][4]complex128
}

// weight is the factor between a bin and a real, as a kernel multiplies by it. What is read twice counts once.
func (g *group) weight(bin, row int, fromBins bool) complex128 {
	switch {
	case fromBins && slices.Contains(g.bins[:bin], g.bins[bin]):
		return 0
	case fromBins:
		return cmplx.Conj(g.factor[bin][row])
	case slices.Contains(g.reals[:row], g.reals[row]):
		return 0
	}
	return g.factor[bin][row]
}

// sign is s, for a group of one bin whose factors are f and i·s·f. It is 0 if that has one real.
func (g *group) sign() float64 { return math.Round(imag(g.factor[0][1] / g.factor[0][0])) }

// A sparseMap covers all of its bins and reals with groups.
type sparseMap struct {
	grouping

	// halfSpectrum takes the place of a mirrored grouping where the bins are untangled in a step of their own.
	halfSpectrum grouping

	// The groups are changed by these, in this order.
	ends                   [2]int // reals that have endWeight in place of innerWeight
	innerWeight, endWeight float64
	negatesOdd             bool // reals
	reversedLen            int  // if not 0, that many reals are in reverse
	conjugates             bool
}

// A grouping is the groups of a map, before its weights and signs.
type grouping struct {
	groups, bins int // the second counts those of a group
	plain        func(i int) group
	pattern      pattern

	// Groups of one bin come in runs, between the first group, the middle one and the last. Within a run, places
	// move evenly, and each group's factors are w_period times those before. They are constant if period is 0.
	period int64
}

// A pattern is how the places in a map move from each group to the next, which lets the lanes lie along a line.
type pattern int

const (
	scattered pattern = iota
	inOrder           // each bin has the next two reals
	dealt             // the even reals rise, and then the odd ones fall
	reflected         // all reals rise, and then fall
	crossed           // each bin has an even real from the start, and an odd one from the end
	folded            // each bin has a real from the start, and one from the end
	mirrored          // a bin and two reals rise, while their mirror images fall
)

func newSparseMap(g grouping) *sparseMap {
	return &sparseMap{grouping: g, innerWeight: 1, endWeight: 1}
}

func (m *sparseMap) group(i int) group {
	g := m.plain(i)
	for row, j := range g.reals[:2*m.bins] {
		weight := m.innerWeight
		if j == m.ends[0] || j == m.ends[1] {
			weight = m.endWeight
		}
		if m.negatesOdd && j%2 == 1 {
			weight = -weight
		}
		if m.reversedLen != 0 {
			g.reals[row] = m.reversedLen - 1 - j
		}
		for b := range m.bins {
			factor := &g.factor[b][row]
			*factor = m.directed(complex(weight*real(*factor), weight*imag(*factor)))
		}
	}
	return g
}

func (m *sparseMap) directed(z complex128) complex128 {
	if m.conjugates {
		return cmplx.Conj(z)
	}
	return z
}

// turn is the ratio of two factors that many groups apart in a run.
func (m *sparseMap) turn(groups int) complex128 { return m.directed(root(int64(groups), m.period)) }

// turnMinusOne is that ratio less 1. With h the half turn, that is h² − 1 = 2i·Im(h)·h, which loses no digits.
func (m *sparseMap) turnMinusOne(groups int) complex128 {
	half := root(int64(groups), 2*m.period)
	return m.directed(complex(0, 2*imag(half)) * half)
}

// A term is a real and its factor.
type term struct {
	real   int
	factor complex128
}

func groupOfOneBin(bin int, a, b term) group {
	return group{[2]int{bin}, [4]int{a.real, b.real}, [2][4]complex128{{a.factor, b.factor}}}
}

// eachBin gives each bin two reals.
func eachBin(bins int, p pattern, period int64, terms func(bin int) (term, term)) *sparseMap {
	plain := func(bin int) group {
		a, b := terms(bin)
		return groupOfOneBin(bin, a, b)
	}
	return newSparseMap(grouping{bins, 1, plain, p, period})
}

// eachBinAlone gives each bin one real.
func eachBinAlone(bins int, period int64, only func(bin int) term) *sparseMap {
	return eachBin(bins, scattered, period, func(bin int) (term, term) {
		t := only(bin)
		return t, t
	})
}

// packed reads each two of a sequence as a complex number.
func packed(bins int, p pattern, sequence func(j int) term) *sparseMap {
	return eachBin(bins, p, 0, func(bin int) (term, term) {
		first, second := sequence(2*bin), sequence(2*bin+1)
		second.factor *= 1i
		if first.real == second.real {
			first.factor += second.factor
			return first, first
		}
		return first, second
	})
}

// packedColumns reads an odd sequence as the packed columns of a matrix.
// With one column it leaves the sequence in its order, and the last bin has no second real.
func packedColumns(m solver.OddMatrix, p pattern, sequence func(j int) term) *sparseMap {
	if m.Columns == 1 {
		return packed(m.HalfRows(), p, func(j int) term {
			if j == m.Rows {
				return term{sequence(j - 1).real, 0}
			}
			return sequence(j)
		})
	}
	return packed(m.Rows*m.Pairs(), scattered, func(j int) term {
		slot, part := j/2, j%2
		return sequence(m.Index(slot/m.Pairs(), slot%m.Pairs()+part*(m.Columns/2)))
	})
}

// halfRows gives each bin of an odd matrix the reals of its frequency and of that one's image.
// The inverse real FFT counts every bin but the mean twice, so a map that will be transposed halves them.
func halfRows(m solver.OddMatrix, isTransposed bool, period int64, output func(k int) term) *sparseMap {
	weight := complex(1, 0)
	if isTransposed {
		weight = 0.5
	}
	frequencyOf := m.Frequencies()
	return eachBin(m.HalfRows()*m.Columns, folded, period, func(slot int) (term, term) {
		frequency := frequencyOf(slot)
		t := output(frequency)
		if frequency == 0 {
			t.factor = complex(real(t.factor), 0) // the mean is real
			return t, t
		}
		image := output(m.Rows*m.Columns - frequency)
		return term{t.real, weight * t.factor}, term{image.real, weight * cmplx.Conj(image.factor)}
	})
}

// An untangling gives reals of the spectrum V of a sequence that was packed into m bins.
type untangling struct {
	m         int
	first     int  // the lowest frequency that gives a real
	hasImages bool // the frequencies above m give reals too
	period    int64
	output    func(k int) term // says what is made of V at a frequency
}

func (u untangling) sparseMap() *sparseMap {
	m := newSparseMap(grouping{groups: u.m/2 + 1 - u.first, bins: 2, plain: u.fromPacked, pattern: mirrored})
	m.halfSpectrum = grouping{groups: u.m + 1 - 2*u.first, bins: 1, plain: u.fromHalfSpectrum, period: u.period}
	if u.hasImages {
		m.halfSpectrum.pattern = folded
	}
	return m
}

// fromPacked takes a bin with its mirror image. With a the untangling factor, V[k] = a·Z[k] + (1 − a)·Z*[m−k].
func (u untangling) fromPacked(i int) (g group) {
	m, k := u.m, i+u.first
	a := untangleFactor(k, m)
	g.bins = [2]int{k, negated(k, m)}

	// give adds the real of a frequency f, with the factor of Z[f] in V[f]. That is bin direct of the group.
	give := func(row, f int, factor complex128, direct int) {
		t := u.output(f)
		g.reals[row] = t.real
		g.factor[direct][row] = t.factor * factor
		g.factor[1-direct][row] = cmplx.Conj(t.factor * (1 - factor))
		if g.bins[0] == g.bins[1] {
			sum := g.factor[0][row] + g.factor[1][row]
			g.factor[0][row], g.factor[1][row] = sum, sum
		}
	}
	give(0, k, a, 0)
	if u.hasImages {
		give(1, negated(k, 2*m), cmplx.Conj(1-a), 1)
		give(2, m-k, cmplx.Conj(a), 1)
		give(3, m+k, 1-a, 0)
	} else {
		give(1, m-k, cmplx.Conj(a), 1)
		give(2, k, a, 0)
		give(3, m-k, cmplx.Conj(a), 1)
	}
	return g
}

// fromHalfSpectrum takes one bin of V, whose conjugate is V at the frequency's image.
func (u untangling) fromHalfSpectrum(i int) group {
	k := i + u.first
	t := u.output(k)
	if !u.hasImages || k == 0 || k == u.m {
		return groupOfOneBin(k, t, t)
	}
	image := u.output(2*u.m - k)
	image.factor = cmplx.Conj(image.factor)
	return groupOfOneBin(k, t, image)
}

// besideUntangling makes a mirrored map one of the half spectrum. Untangling is unitary but for that
// spectrum's ends, so on the way to the bins its inverse serves as its transpose once those count twice.
func (m *sparseMap) besideUntangling(fromBins bool) {
	half := m.halfSpectrum
	m.grouping = half
	if fromBins {
		return
	}
	m.plain = func(i int) group {
		g := half.plain(i)
		if i == 0 || i == half.groups-1 {
			g.factor[0][0] *= 2
		}
		return g
	}
}
