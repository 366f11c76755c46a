package fft

// A chain's elementwise steps, which are all formulas, and the arrays that those read.

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/plan"
)

// Map adds a step that computes each element by a formula, which has Python's syntax and NumPy's meaning:
//
//	chain.Map("x * exp(-1j * (v + g * abs2(x)))")
//
// The name x is the value so far. Any other but pi is a value from [Chain.Keep], or else an operand; all broadcast.
// Numbers look like 2, 1e-6 or 0.5j. The operators are + - * / **, and one comparison as the first argument of where.
// The functions are abs, abs2, real, imag, conj, angle, sqrt, exp, log, sin, cos, minimum, maximum and where.
// Reals stay real until a complex value enters, so the root of a negative real is NaN.
//
// A formula has at most 4,096 bytes, and nests at most 64 deep. One that does not parse is an
// [ErrOption], and a complex value where a real is needed an [ErrDType]. Both show the place.
func (c *Chain) Map(text string) *Chain {
	syntax, err := formula.Parse(text)
	if err != nil {
		return c.then(chainStep{name: "map"}, fmt.Errorf("%w: %w", ErrOption, err))
	}
	step := formulaStep("map", syntax, func(name string) string { return name })
	step.syntax = syntax
	return c.then(step, nil)
}

// Keep lets later steps read the value so far by a name, in place of an operand. A chain keeps at most 8 values.
func (c *Chain) Keep(name string) *Chain {
	step := chainStep{name: fmt.Sprintf("keep %q", name), keeps: name, lower: func(l *lowering) error {
		l.kept = append(l.kept, keptValue{name: name, value: l.snapshot()})
		return nil
	}}
	c = orZero(c)
	kept := 0
	for _, earlier := range c.steps {
		if earlier.keeps != "" {
			kept++
		}
	}
	err := formula.CheckName(name)
	switch {
	case err != nil:
		err = fmt.Errorf("%w: %w", ErrOption, err)
	case slices.Contains(c.names, name):
		err = fmt.Errorf("%w: an earlier step reads %q as an operand", ErrOption, name)
	case kept == plan.MaxKept:
		err = errTooManyKept
	}
	return c.then(step, err)
}

var errTooManyKept = fmt.Errorf("%w: a chain keeps at most %d values", ErrTooLarge, plan.MaxKept)

// The formulas that have methods of their own.
var (
	sameValue        = formula.ParseBuiltin("x")
	widened          = formula.ParseBuiltin("complex(x, 0)")
	product          = formula.ParseBuiltin("x * operand")
	conjugateProduct = formula.ParseBuiltin("x * conj(operand)")
	phase            = formula.ParseBuiltin("phase(x)")
	withModulus      = formula.ParseBuiltin("set_modulus(x, operand)")
	modulus          = formula.ParseBuiltin("abs(x)")
	squaredModulus   = formula.ParseBuiltin("abs2(x)")
	realPart         = formula.ParseBuiltin("real(x)")

	zeros = map[plan.Format]*formula.Syntax{plan.Real: formula.ParseBuiltin("0"), plan.Complex: formula.ParseBuiltin("complex(0, 0)")}
)

// Multiply adds a product with the operand of that name, which is real or complex.
func (c *Chain) Multiply(name string) *Chain { return c.withOperand("multiply by", product, name) }

// MultiplyConjugate is like [Chain.Multiply], with the operand's conjugate.
func (c *Chain) MultiplyConjugate(name string) *Chain {
	return c.withOperand("multiply by", conjugateProduct, name)
}

// SetModulus keeps each element's phase, and gives it the modulus of the operand
// of that name, or 1 if the name is empty. Zero has phase 0, and reals stay real.
//
// A modulus overflows or underflows only if it is itself out of range. The phase of an infinity is
// NaN.
func (c *Chain) SetModulus(name string) *Chain {
	if name == "" {
		return c.then(formulaStep("set_modulus", phase, nil), nil)
	}
	return c.withOperand("set_modulus to", withModulus, name)
}

// Abs takes each element to its modulus, which overflows or underflows only if the result does.
func (c *Chain) Abs() *Chain { return c.then(formulaStep("abs", modulus, nil), nil) }

// Abs2 takes each element to the square of its modulus.
func (c *Chain) Abs2() *Chain { return c.then(formulaStep("abs2", squaredModulus, nil), nil) }

// Real takes each element to its real part.
func (c *Chain) Real() *Chain { return c.then(formulaStep("real", realPart, nil), nil) }

// withOperand takes any text as the operand's name, even one that a formula could not spell.
func (c *Chain) withOperand(action string, syntax *formula.Syntax, name string) *Chain {
	var err error
	if name == "" {
		err = fmt.Errorf("%w: an operand needs a name", ErrOption)
	}
	return c.then(formulaStep(fmt.Sprintf("%s %q", action, name), syntax, func(string) string { return name }), err)
}

// formulaStep is told which array each of the formula's names stands for.
func formulaStep(name string, syntax *formula.Syntax, arrayOf func(string) string) chainStep {
	step := chainStep{name: name}
	for _, spelt := range syntax.Names() {
		step.reads = append(step.reads, arrayOf(spelt))
	}
	step.lower = func(l *lowering) error { return l.formula(syntax, step.reads) }
	return step
}

// builtin types a formula that reads only the value so far.
func builtin(syntax *formula.Syntax, x plan.Format) plan.Step {
	typed, _ := syntax.Typed(formula.Input{Complex: x == plan.Complex}, nil) // it takes either type
	return plan.Formula{Formula: typed}
}

// formula takes the array for each of the syntax's names.
func (l *lowering) formula(syntax *formula.Syntax, arrays []string) error {
	inputs := map[string]formula.Input{}
	for i, spelt := range syntax.Names() {
		input, err := l.input(arrays[i])
		if err != nil {
			return l.chain.steps[l.step].at(spelt, err)
		}
		inputs[spelt] = input
	}
	typed, err := syntax.Typed(formula.Input{Complex: l.format == plan.Complex}, func(name string) formula.Input { return inputs[name] })
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDType, err)
	}
	l.steps = append(l.steps, plan.Formula{Formula: typed})
	l.format = plan.Real
	if typed.Complex() {
		l.format = plan.Complex
	}
	return nil
}

// input broadcasts the array in hand against the one of that name.
func (l *lowering) input(name string) (formula.Input, error) {
	for i, kept := range slices.Backward(l.kept) {
		if kept.name == name {
			return l.readKept(&l.kept[i])
		}
	}
	return l.readOperand(slices.Index(l.chain.names, name))
}

// broadcast spreads the array in hand to suit another of some lengths, and gives the dimension of each of that one's axes.
// An axis that the array in hand lacks takes the other's own dimension, if it has one that is free.
func (l *lowering) broadcast(what string, lens, own []int) (dimensions []int, err error) {
	shape := l.lengths()
	for i := len(lens) - len(l.visible) - 1; i >= 0; i-- {
		var d int
		if own != nil && !slices.Contains(l.visible, own[i]) {
			d = own[i]
		} else if d, err = l.newDimension(); err != nil {
			return nil, err
		}
		l.visible = slices.Insert(l.visible, 0, d)
	}
	dimensions = l.visible[len(l.visible)-len(lens):]
	for i, d := range dimensions {
		switch n := lens[i]; {
		case n == 1, n == l.lens[d]:
		case l.lens[d] == 1 && (n > 0 || !slices.Contains(l.chosen, d)):
			l.steps = append(l.steps, plan.Spread{Dimension: d, Len: n})
			l.lens[d] = n
		default:
			return nil, fmt.Errorf("%w: the %s has shape %v, which does not broadcast with %v", ErrShape, what, lens, shape)
		}
	}
	return dimensions, nil
}

func (l *lowering) readOperand(number int) (input formula.Input, err error) {
	given := l.layouts[firstOperand+number]
	format, double, ok := formatOf(given.dtype)
	if !ok || double != l.double {
		return input, fmt.Errorf("%w: the operand is %v, not %v or %v", ErrDType, given.dtype, dtypeOf(plan.Real, l.double), dtypeOf(plan.Complex, l.double))
	}
	dimensions, err := l.broadcast("operand", given.lens, nil)
	if err != nil {
		return input, err
	}
	o := plan.Operand{Format: format, Strides: make([]int, len(l.lens)), IsDestination: l.shared.hasOperand(number)}
	for i, d := range dimensions {
		o.Strides[d] = given.strides[i]
	}
	// Each way in which an operand lies against the dimensions is an operand of the problem.
	input.Complex = format == plan.Complex
	for i, read := range l.reads {
		if read == number && slices.Equal(l.operands[i].Strides, o.Strides) {
			input.Number = i + 1
			return input, nil
		}
	}
	if len(l.operands) == plan.MaxOperands {
		return input, errTooManyOperands
	}
	l.operands = append(l.operands, o)
	l.reads = append(l.reads, number)
	input.Number = len(l.operands)
	return input, nil
}

// A keptValue has a step of the planner's for each way in which it lies against the dimensions of a later value.
type keptValue struct {
	name string
	value
	keeps []plan.Keep
}

func (l *lowering) readKept(kept *keptValue) (input formula.Input, err error) {
	dimensions, err := l.broadcast("kept value", kept.lengths(), kept.visible)
	if err != nil {
		return input, err
	}
	seen := make([]int, len(kept.lens))
	for d := range seen {
		seen[d] = d
	}
	var keep plan.Keep
	for i, d := range kept.visible {
		if kept.lens[d] > 1 && dimensions[i] != d {
			seen[d] = dimensions[i]
			keep.Dimensions = seen
		}
	}
	i := slices.IndexFunc(kept.keeps, func(k plan.Keep) bool { return slices.Equal(k.Dimensions, keep.Dimensions) })
	if i < 0 {
		if l.keeps == plan.MaxKept {
			return input, errTooManyKept
		}
		l.keeps++
		keep.Input = plan.MaxOperands + l.keeps
		i = len(kept.keeps)
		kept.keeps = append(kept.keeps, keep)
	}
	return formula.Input{Number: kept.keeps[i].Input, Complex: kept.format == plan.Complex}, nil
}

// stepsWithKeeps puts each value's steps where it was kept.
func (l *lowering) stepsWithKeeps() []plan.Step {
	steps := slices.Clone(l.steps)
	for _, kept := range slices.Backward(l.kept) {
		for _, keep := range kept.keeps {
			steps = slices.Insert(steps, kept.after, plan.Step(keep))
		}
	}
	return steps
}

// widen makes reals complex. It does so before any padding, which then stays beside a transform.
func (l *lowering) widen() {
	if l.format == plan.Complex {
		return
	}
	first := 0
	if len(l.kept) > 0 {
		first = min(l.kept[len(l.kept)-1].after, len(l.steps)) // which has to stay real
	}
	at := len(l.steps)
	for ; at > first; at-- {
		if r, isResize := l.steps[at-1].(plan.Resize); !isResize || r.To < r.From {
			break
		}
	}
	l.steps = slices.Insert(l.steps, at, builtin(widened, plan.Real))
	l.format = plan.Complex
}
