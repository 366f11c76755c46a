package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Problem is a chain of steps on one item, with the batch axes around it.
// Strides count the elements of their own array, whether real or complex. The
// destination may be the source itself; otherwise the two are disjoint.
type Problem struct {
	Chain
	Double bool

	Item  []strided.Axis // outermost first; Len is the source's, and on a halved axis that of its reals
	Batch []strided.Axis

	// Repeat, unless its strides are zero, lets each call bring any number of copies of the problem.
	Repeat strided.Axis
	// Bank, if its Len is above 1, gives Multiply that many operands, each with its own result.
	Bank strided.Axis

	Overwrite bool // the source may serve as scratch, and padded rows of the destination lie over it
	Prepared  bool // the operand will be in whatever arrangement the recipe asks for
}

// Format is what an array holds.
type Format int

// The formats.
const (
	Complex      Format = iota
	Real                // n reals along the item's last axis
	HalfSpectrum        // n/2+1 complex numbers along it

	// The narrow reals, which only an [Elementwise] link reads, in single precision.

	Real8
	Real16
)

// ElementSize is the bytes of one element.
func (f Format) ElementSize(double bool) int {
	size := [...]int{Complex: 8, Real: 4, HalfSpectrum: 8, Real8: 1, Real16: 2}[f]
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

// A Step is one link of a chain. It prints as a name that tells it from every other.
type Step interface {
	fmt.Stringer
	// result gives the shape that the step makes of an item.
	result(shape) shape
	// plan moves the chain's item on. It may leave work to the steps that follow, or take theirs.
	plan(*chain) []recipe.Node
}

// Chain is a list of steps, with the formats that it takes and gives.
type Chain struct {
	Source, Result Format
	Steps          []Step
	Name           string
}

// NewChain makes a chain of a copy of steps.
func NewChain(source Format, steps ...Step) *Chain {
	c := &Chain{Source: source, Steps: slices.Clone(steps)}
	c.Result, c.Name = c.result(shape{format: source}).format, fmt.Sprint(c.Steps)
	return c
}

func (c *Chain) result(s shape) shape {
	for _, step := range c.Steps {
		s = step.result(s)
	}
	return s
}

// A cutter is a first step that cuts the item into pieces, which it lays out in scratch as it likes.
type cutter interface {
	// longestLine is the most points that are transformed along one axis.
	longestLine(shape) int
}

func (c *Chain) cutsItem() bool {
	_, cuts := c.Steps[0].(cutter)
	return cuts
}

// LongestLine is the most points that are transformed along one axis.
func (p *Problem) LongestLine() int {
	item := shape{p.Source, make([]int, len(p.Item))}
	for d, a := range p.Item {
		item.lens[d] = a.Len
	}
	if p.cutsItem() {
		return p.Steps[0].(cutter).longestLine(item)
	}
	return slices.Max(append(item.lens, 0))
}

// The chains of the usual operations. A call may reverse the first two.
var (
	ComplexChain     = NewChain(Complex, Scale{}, Fourier{})
	CenteredChain    = NewChain(Complex, Scale{}, Centered{})
	RealForwardChain = NewChain(Real, Scale{}, Halve{}, Fourier{})
	RealInverseChain = NewChain(HalfSpectrum, Scale{}, Fourier{Inverse: true}, Unhalve{})
	FilterChain      = NewChain(Complex, Fourier{}, Multiply{}, Scale{}, Fourier{Inverse: true})
	RealFilterChain  = NewChain(Real, Halve{}, Fourier{}, Multiply{}, Scale{}, Fourier{Inverse: true}, Unhalve{})
)

var (
	// ErrProblem is wrapped by errors about a malformed problem.
	ErrProblem = errors.New("malformed problem")
	// ErrTooLarge is wrapped by errors about a problem past a limit.
	ErrTooLarge = cause.TooLarge.Named("transform too large")
)

const (
	maxRank = 64
	// maxLength keeps row indices within an int32, and padded panels within an int.
	maxLength = min(math.MaxInt32, math.MaxInt>>7+1)
)

// Check refuses a problem that cannot be planned.
func (p *Problem) Check() error {
	if rank := len(p.Item) + len(p.Batch); len(p.Item) == 0 || rank > maxRank {
		return fmt.Errorf("%w: %d transform axes of %d; need at least 1, of at most %d", ErrProblem, len(p.Item), rank, maxRank)
	}
	if n := p.LongestLine(); n > maxLength {
		return fmt.Errorf("%w: length %d is past the limit of %d", ErrTooLarge, n, maxLength)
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

// Clone copies a problem field by field, which lets the original's axes stay on a stack.
func (p *Problem) Clone() *Problem {
	return &Problem{*NewChain(p.Source, p.Steps...), p.Double, slices.Clone(p.Item), slices.Clone(p.Batch), p.Repeat, p.Bank, p.Overwrite, p.Prepared}
}

// Equal reports whether two problems are the same.
func (p *Problem) Equal(q *Problem) bool {
	return slices.Equal(p.Item, q.Item) && slices.Equal(p.Batch, q.Batch) && p.Repeat == q.Repeat && p.Bank == q.Bank &&
		p.Name == q.Name && p.Source == q.Source && p.Double == q.Double && p.Overwrite == q.Overwrite && p.Prepared == q.Prepared
}
