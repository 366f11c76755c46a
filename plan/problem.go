package plan

import (
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// Axis is one dimension of a problem. Strides may be negative, and count the
// elements of their own side, whether those are real or complex.
type Axis struct {
	Len      int // along a halved axis, that of the real side
	Src, Dst int
	Response int // the stride of a filter's frequency response
}

// Operation is what a problem does along its transform axes.
type Operation int

// The real operations halve the last transform axis: its complex side has Len/2+1 elements.
const (
	Complex     Operation = iota // a transform, in either direction
	Centered                     // that, with the origin of both sides at Len/2
	RealForward                  // real to complex
	RealInverse                  // complex to real
	Filter                       // forward, times a response, inverse
	RealFilter                   // likewise, real to real
)

// Problem is a multi-dimensional operation, repeated over a batch. Its
// destination may be the source itself; otherwise the two are disjoint.
type Problem struct {
	Transform []Axis
	Batch     []Axis
	Double    bool // complex128, not complex64
	Operation Operation

	// Repeat, if its strides are not zero, says that each call brings any number
	// of copies of the problem, that far apart. Its Len is ignored.
	Repeat Axis
	// Bank, if its Len is above 1, gives a filter that many responses and results.
	Bank Axis
	// InPlace lets a RealInverse overwrite its source, which spares it a copy.
	InPlace bool
}

var chains = [...]*solver.Chain{
	Complex: solver.ComplexChain, Centered: solver.CenteredChain,
	RealForward: solver.RealForwardChain, RealInverse: solver.RealInverseChain,
	Filter: solver.FilterChain, RealFilter: solver.RealFilterChain,
}

// asChain drops the fields that mean nothing to the operation.
func (p Problem) asChain() *solver.Problem {
	axes := func(list ...Axis) (converted []strided.Axis) {
		for _, a := range list {
			converted = append(converted, strided.Axis{Len: a.Len, Src: a.Src, Dst: a.Dst, Operand: a.Response})
		}
		return converted
	}
	chain := &solver.Problem{
		Chain: *chains[p.Operation], Double: p.Double, Item: axes(p.Transform...), Batch: axes(p.Batch...),
		Repeat: axes(p.Repeat)[0], Overwrite: p.InPlace && p.Operation == RealInverse,
	}
	if p.Operation >= Filter {
		chain.Bank = axes(p.Bank)[0]
	}
	return chain
}
