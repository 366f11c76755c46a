package plan

import "github.com/dlfft/dlfft/internal/formula"

// Resample gives the steps that take n samples of a periodic signal along a dimension to m, by way of its lowest frequencies.
//
// If the shorter length is even, its Nyquist bin stands for two bins of the longer spectrum, one of each sign.
// They are added on the way down, and each takes half on the way up. So reals stay real.
func Resample(d, n, m int, f Format) []Step {
	along, scale := []int{d}, 1/float64(n)
	shorter := min(n, m)
	bin, hasNyquist := shorter/2, shorter%2 == 0
	there := Transform{Kind: DFT, Along: along, Scale: 1}
	back := Transform{Kind: DFT, Along: along, Scale: scale, Inverse: true}
	resize := Resize{d, n, m, []Piece{{Len: bin + 1}}}
	if f == Real {
		there.Kind = RealDFT
		back = Transform{Kind: InverseRealDFT, Along: along, Scale: scale, Reals: m}
		resize.From, resize.To = n/2+1, m/2+1
	} else if negative := min(bin, m-bin-1); negative > 0 {
		resize.Kept = append(resize.Kept, Piece{Len: negative, From: n - negative, To: m - negative})
	}

	s := steps{there}
	switch {
	case !hasNyquist:
	case m > n:
		s = append(s, nyquist{dimension: d, bin: bin, factor: 0.5})
	case f == Real: // the inverse reads only the bin's real part, which is half the sum with its mirror image
		s = append(s, nyquist{dimension: d, bin: bin, factor: 2})
	default:
		s = append(s, nyquist{dimension: d, bin: bin, mirror: n - bin})
	}
	if resize.From != resize.To {
		s = append(s, resize)
	}
	return append(s, back)
}

// nyquist is the step that changes one bin along a dimension. It applies a factor, or else adds a mirror image.
type nyquist struct {
	dimension, bin, mirror int
	factor                 float64
}

func (y nyquist) spans(d int) bool { return d == y.dimension }

func (nyquist) result(s shape) shape { return s }

func (nyquist) worksInPlace(shape) bool { return true }

func (y nyquist) plan(p part, from, to array) (nodes []node) {
	if from.Place != to.Place {
		nodes = append(nodes, p.copied(from, to))
	}
	bin := to.narrowed(y.dimension, y.bin, 1)
	if y.factor == 0 {
		return append(nodes, p.added(to.narrowed(y.dimension, y.mirror, 1), bin, bin))
	}
	scaled := Formula{Formula: formula.Of(formula.Input{Complex: true}).Times(y.factor)}
	return append(nodes, scaled.plan(p, bin, bin)...)
}
