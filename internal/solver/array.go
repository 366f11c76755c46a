package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Format is what an array holds.
type Format int

// The formats.
const (
	Complex      Format = iota
	Real                // n reals along a transform's last axis
	HalfSpectrum        // n/2+1 complex numbers along it

	// The narrow reals, which only a formula reads, in single precision.

	Int8
	Uint8
	Int16
	Uint16
	Float16
	BFloat16
)

// ElementSize is the bytes of one element.
func (f Format) ElementSize(double bool) int {
	size := [...]int{Complex: 8, Real: 4, HalfSpectrum: 8, Int8: 1, Uint8: 1, Int16: 2, Uint16: 2, Float16: 2, BFloat16: 2}[f]
	if double {
		return 2 * size
	}
	return size
}

// Length gives how many elements stand for n points of an axis.
func (f Format) Length(n int, isLast bool) int {
	if isLast && f == HalfSpectrum {
		return n/2 + 1
	}
	return n
}

// IsNarrow reports whether the elements have to be converted before any arithmetic.
func (f Format) IsNarrow() bool { return f >= Int8 }

// SizeOf is the bytes of one element, in the recipe's precision.
func (p *Solver) SizeOf(f Format) int { return f.ElementSize(p.kernels.ElemBytes == 16) }

// A Shape is an array's format, and its length along each dimension.
type Shape struct {
	Format Format
	Lens   []int
}

// Equals reports whether two shapes are the same.
func (s Shape) Equals(other Shape) bool {
	return s.Format == other.Format && slices.Equal(s.Lens, other.Lens)
}

// With changes one length.
func (s Shape) With(d, n int) Shape {
	s.Lens = slices.Clone(s.Lens)
	s.Lens[d] = n
	return s
}

// An Array lies at a place, with a stride in bytes for each dimension.
type Array struct {
	recipe.Place
	Shape
	Strides []int

	isFilled bool // it is one number, which a whole vector repeats
}

// LayOut gives strides by dimension for scratch in some order, innermost first, and its size. Long rows are padded.
func LayOut(order []int, length func(d int) int, elementBytes int) (strides []int, bytes float64) {
	strides = make([]int, len(order))
	bytes = float64(elementBytes)
	isRow := true
	for i, d := range order {
		n := length(d)
		strides[d] = int(bytes)
		bytes *= float64(n)
		if isRow && bytes >= panelRowBytes && i != len(order)-1 {
			bytes = float64(SpreadPitch(int(bytes)))
		}
		isRow = isRow && n == 1
	}
	return strides, bytes
}

// SpreadPitch rounds a row up to an odd number of cache lines, which spreads a column over all the sets.
func SpreadPitch(bytes int) int { return (CeilDiv(bytes, kernel.LineBytes) | 1) * kernel.LineBytes }

// Split gives the axes of some dimensions, in that order, and all the others.
func Split(axes []strided.Axis, dimensions ...int) (chosen, others []strided.Axis) {
	for _, d := range dimensions {
		chosen = append(chosen, axes[d])
	}
	for d, a := range axes {
		if !slices.Contains(dimensions, d) {
			others = append(others, a)
		}
	}
	return chosen, others
}

// A loop moves the three places of its ports by its axes' strides. A formula has any number of arrays, so
// those are followed by dimension: each axis says which one it steps along, and every loop moves them all.

// Follow has loops move these arrays, and no others besides their ports, until done is called.
func (p *Solver) Follow(arrays ...Array) (done func()) {
	outer := p.followed
	p.followed = arrays
	return func() { p.followed = outer }
}

// Along gives a dimension's axis its Dimension and Step. Where all followed arrays have the same multiple of
// another dimension's strides, it counts in steps of that one, so that the two axes can be joined.
func (p *Solver) Along(d int, a strided.Axis) strided.Axis {
	a.Dimension, a.Step = 0, 0
	moved := slices.IndexFunc(p.followed, func(array Array) bool { return array.Strides[d] != 0 })
	if moved < 0 {
		return a
	}
	strides := p.followed[moved].Strides
	for other, stride := range strides {
		if stride == 0 || strides[d]/stride <= a.Step {
			continue
		}
		step := strides[d] / stride
		differs := func(array Array) bool { return int64(array.Strides[d]) != int64(step)*int64(array.Strides[other]) }
		if !slices.ContainsFunc(p.followed, differs) {
			a.Dimension, a.Step = other, step
		}
	}
	return a
}

// strideAlong is that of a followed array.
func (a Array) strideAlong(along axis) int { return along.Step * a.Strides[along.Dimension] }

// shifted has a followed array start some steps further along an axis.
func (a Array) shifted(along axis, steps int) Array {
	a.Place = a.Plus(steps * a.strideAlong(along))
	return a
}

// moves lists what one step along an axis does to the ports and the followed arrays, each buffer once.
func (p *Solver) moves(at Ports, a axis) (moves []recipe.Move) {
	move := func(buffer recipe.Buffer, bytes int) {
		isMoved := slices.ContainsFunc(moves, func(m recipe.Move) bool { return m.Buffer == buffer })
		if bytes != 0 && !isMoved {
			moves = append(moves, recipe.Move{Buffer: buffer, Bytes: bytes})
		}
	}
	if at.From.Buffer != at.To.Buffer {
		move(at.From.Buffer, a.Src)
	}
	move(at.To.Buffer, a.Dst)
	move(at.With.Buffer, a.Operand)
	for _, array := range p.followed {
		move(array.Buffer, array.strideAlong(a))
	}
	return moves
}
