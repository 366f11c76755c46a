package plan

import "slices"

// Split is the last step for a destination that has an array for each part. Its result is the real parts, and it writes
// the imaginary ones to the operand that formulas would read as input Imaginary. What holds for a [Copy] holds for both.
type Split struct {
	Imaginary int
	Along     []int
}

func (Split) result(s shape) shape { return realPart.result(s) }

func (s Split) spans(d int) bool { return slices.Contains(s.Along, d) }

// reads has loops move that operand.
func (s Split) reads() []int { return []int{s.Imaginary} }

func (s Split) plan(p part, from, to array) []node {
	imaginary := array{Array: p.inputs[s.Imaginary]}
	return slices.Concat(realPart.plan(p, from, to), imaginaryPart.plan(p, from, imaginary))
}

// The formulas between reals and complex numbers. Their y is the first operand.
var (
	Widen = builtinFormula("complex(x, 0)", Real, Real)
	Join  = builtinFormula("complex(x, y)", Real, Real)

	realPart      = builtinFormula("real(x)", Complex, Real)
	imaginaryPart = builtinFormula("imag(x)", Complex, Real)
)
