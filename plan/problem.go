package plan

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

// A Problem is a chain of steps on one array. It is plain data.
//
// Its dimensions are numbered through the Item and then the Batch. They keep their numbers through
// all the steps, so one that only some arrays have is of length 1 in the others.
type Problem struct {
	*Chain
	Double bool

	Item  []Axis // the dimensions of a step that names none, outermost first
	Batch []Axis // all others

	// Repeat, unless its strides are zero, lets each call bring any number of copies of the problem.
	Repeat Axis

	// Formulas read operand i as their input i+1.
	Operands []Operand

	// The destination is disjoint from the source, or else InPlace says that it is the same view.
	// A lone transform or filter is planned to serve both, so it needs no such note.
	// Nor do steps that end in a [Copy] or a [Split], as far as those keep their arrays apart.
	InPlace   bool
	Overwrite bool // the source may serve as scratch, and padded rows of the destination lie over it
	Prepared  bool // a filter's response will be in whatever arrangement the recipe asks for
}

// An Axis is a dimension's length in the source, and its strides there and in the destination, or 0 where those have length 1.
// Strides count the elements of their own array. Along the halved axis of a [HalfSpectrum], Len is that of its reals.
type Axis struct{ Len, Src, Dst int }

// Every gives n steps along a, each of that many elements.
func (a Axis) Every(step, n int) Axis { return Axis{n, step * a.Src, step * a.Dst} }

// An Operand is an array that formulas read. It has the lengths of the value beside it.
type Operand struct {
	Format        Format
	Strides       []int // in elements, by dimension; any further ones are 0
	IsDestination bool  // it is the destination's own memory
}

// Format is what an array holds.
type Format = solver.Format

// The formats. Only a source is narrow, and its first step is then a formula.
const (
	Complex      = solver.Complex
	Real         = solver.Real
	HalfSpectrum = solver.HalfSpectrum
	Int8         = solver.Int8
	Uint8        = solver.Uint8
	Int16        = solver.Int16
	Uint16       = solver.Uint16
	Float16      = solver.Float16
	BFloat16     = solver.BFloat16
)

var (
	// ErrProblem is wrapped by errors about a malformed problem.
	ErrProblem = errors.New("malformed problem")
	// ErrTooLarge is wrapped by errors about a problem past a limit.
	ErrTooLarge = cause.TooLarge.Named("transform too large")
)

// The most dimensions and operands of a problem.
const (
	MaxRank     = 64
	MaxOperands = recipe.MaxOperands
)

// Check refuses a problem that cannot be planned.
func (p *Problem) Check() error {
	rank := len(p.Item) + len(p.Batch)
	if len(p.Item) == 0 || rank > MaxRank {
		return fmt.Errorf("%w: %d transform axes of %d; need at least 1, of at most %d", ErrProblem, len(p.Item), rank, MaxRank)
	}
	if n := p.LongestLine(); n > solver.MaxLength {
		return fmt.Errorf("%w: length %d is past the limit of %d", ErrTooLarge, n, solver.MaxLength)
	}
	volume := 1
	for _, a := range slices.Concat(p.Item, p.Batch) {
		switch {
		case a.Len < 1:
			return fmt.Errorf("%w: an axis has length %d", ErrProblem, a.Len)
		case a.Len > math.MaxInt/8/volume:
			return fmt.Errorf("%w: its size in bytes overflows an int", ErrTooLarge)
		}
		volume *= a.Len
	}
	return nil
}

// LongestLine is the most points that are transformed along one axis.
func (p *Problem) LongestLine() int { return p.steps().longestLine(p.sourceShape()) }

// ResultLens gives the destination's length along each dimension.
func (p *Problem) ResultLens() []int {
	return p.steps().result(p.sourceShape()).Lens[:len(p.Item)+len(p.Batch)]
}

// Clone shares no memory with the original, which lets that one's axes stay on a stack.
func (p *Problem) Clone() *Problem {
	q := &Problem{Chain: p.clone(), Double: p.Double, Repeat: p.Repeat, InPlace: p.InPlace, Overwrite: p.Overwrite, Prepared: p.Prepared}
	q.Item = slices.Clone(p.Item)
	q.Batch = slices.Clone(p.Batch)
	for _, o := range p.Operands {
		q.Operands = append(q.Operands, Operand{o.Format, slices.Clone(o.Strides), o.IsDestination})
	}
	return q
}

// fixed is the fields of a problem that are not lists.
type fixed struct {
	repeat                               Axis
	double, inPlace, overwrite, prepared bool
}

func (p *Problem) fixed() fixed { return fixed{p.Repeat, p.Double, p.InPlace, p.Overwrite, p.Prepared} }

// Equal reports whether two problems are the same.
func (p *Problem) Equal(q *Problem) bool {
	sameOperand := func(a, b Operand) bool {
		return a.Format == b.Format && a.IsDestination == b.IsDestination && slices.Equal(a.Strides, b.Strides)
	}
	return slices.Equal(p.Item, q.Item) && slices.Equal(p.Batch, q.Batch) && p.fixed() == q.fixed() &&
		p.key == q.key && slices.EqualFunc(p.Operands, q.Operands, sameOperand)
}

// Hash is the same for equal problems, within one process.
func (p *Problem) Hash() uint64 {
	hash := p.hash + uint64(len(p.Item))
	mix := func(part uint64) { hash = bits.RotateLeft64(hash, 7) ^ part }
	mix(maphash.Comparable(hashSeed, p.fixed()))
	for _, axes := range [...][]Axis{p.Item, p.Batch} {
		for _, a := range axes {
			mix(maphash.Comparable(hashSeed, a))
		}
	}
	for _, o := range p.Operands {
		for _, stride := range o.Strides {
			mix(maphash.Comparable(hashSeed, stride))
		}
	}
	return hash
}

// steps fills in what the chain's transforms leave to the problem.
func (p *Problem) steps() steps { return p.completed(p.Steps, p.Item[len(p.Item)-1].Len) }

// completed gives a transform the item's dimensions unless it names its own, and likewise a real inverse its length.
func (p *Problem) completed(given []Step, reals int) steps {
	all := slices.Clone(given)
	for i, step := range all {
		t, isTransform := step.(Transform)
		if !isTransform || t.Along != nil {
			continue
		}
		for d := range p.Item {
			t.Along = append(t.Along, d)
		}
		t.Reals = reals
		all[i] = t
	}
	return all
}

// axes has one for each dimension, and last the Repeat, of length 1.
func (p *Problem) axes() []Axis { return slices.Concat(p.Item, p.Batch, []Axis{p.Repeat.Every(1, 1)}) }

// sourceShape counts elements. Between steps, a half spectrum is like any complex array.
func (p *Problem) sourceShape() shape {
	s := shape{Format: p.Source}
	for d, a := range p.axes() {
		s.Lens = append(s.Lens, p.Source.Length(a.Len, d == len(p.Item)-1))
	}
	if s.Format == HalfSpectrum {
		s.Format = Complex
	}
	return s
}

func (p *Problem) arrays(all steps) (from, to array) {
	from.Buffer, from.Shape = recipe.Source, p.sourceShape()
	to.Buffer, to.Shape = recipe.Destination, all.result(from.Shape)
	for _, a := range p.axes() {
		from.Strides = append(from.Strides, a.Src*from.Format.ElementSize(p.Double))
		to.Strides = append(to.Strides, a.Dst*to.Format.ElementSize(p.Double))
	}
	from.isOwn = p.Overwrite
	return from, to
}

// inputs has the operands, by the numbers that formulas read them by.
func (p *Problem) inputs() map[int]solver.Array {
	inputs := map[int]solver.Array{}
	for i, o := range p.Operands {
		a := solver.Array{Strides: make([]int, len(p.Item)+len(p.Batch)+1)}
		a.Buffer, a.Format = recipe.Operand+recipe.Buffer(i), o.Format
		for d, stride := range o.Strides {
			a.Strides[d] = stride * o.Format.ElementSize(p.Double)
		}
		inputs[i+1] = a
	}
	return inputs
}
