package tuning

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

const noLimit = math.MaxInt64

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// dense gives a complex transform of row-major items, whose shape follows the batch's length.
func dense(batch int, shape ...int) *plan.Problem {
	p := &plan.Problem{Chain: plan.ComplexChain}
	for i, n := range shape {
		stride := solver.Product(shape[i+1:])
		p.Item = append(p.Item, plan.Axis{Len: n, Src: stride, Dst: stride})
	}
	if batch > 1 {
		stride := solver.Product(shape)
		p.Batch = []plan.Axis{{Len: batch, Src: stride, Dst: stride}}
	}
	return p
}

func planned(p *plan.Problem, c cputest.CPU) *recipe.Recipe {
	r, _ := plan.New(p, c.Description, nil)
	return r
}

// built gives the transform that a call would get now.
func built(p *plan.Problem) *engine.Transform {
	transform, _, err := Build(p, simd.Best(), noLimit)
	return must(transform, err)
}

var kept = plan.Keep{Input: plan.MaxOperands + 1}

// mapped has h and r for the operands of chained, and k for a real value that is kept.
func mapped(x plan.Format, text string) plan.Formula {
	inputs := map[string]formula.Input{"h": {Number: 1, Complex: true}, "r": {Number: 2}, "k": {Number: kept.Input}}
	named := func(name string) formula.Input { return inputs[name] }
	return plan.Formula{Formula: must(formula.ParseBuiltin(text).Typed(formula.Input{Complex: x == plan.Complex}, named))}
}

// chained gives reals, on row-major arrays. It has a complex and a real operand, which are laid out as the source is.
func chained(source plan.Format, lens []int, steps ...plan.Step) *plan.Problem {
	p := dense(1, lens...)
	p.Chain = plan.NewChain(source, plan.Real, steps...)
	results := p.ResultLens()
	var strides []int
	for d := range p.Item {
		p.Item[d].Dst = solver.Product(results[d+1:]) * min(results[d]-1, 1)
		strides = append(strides, p.Item[d].Src)
	}
	p.Operands = []plan.Operand{{Format: plan.Complex, Strides: strides}, {Format: plan.Real, Strides: slices.Clone(strides)}}
	return p
}

// sampleChains has each sort of step and of operand.
func sampleChains() []*plan.Problem {
	there := plan.Transform{Kind: plan.DFT, Along: []int{0, 1}, Scale: 1}
	back := plan.Transform{Kind: plan.DFT, Along: []int{0, 1}, Scale: 0.25, Inverse: true}
	halve := plan.Transform{Kind: plan.RealDFT, Along: []int{1}, Scale: 1}
	unhalve := plan.Transform{Kind: plan.InverseRealDFT, Along: []int{1}, Scale: 1, Reals: 40}
	crop := plan.Resize{Dimension: 0, From: 24, To: 5, Kept: []plan.Piece{{Len: 5, From: 2}}}
	plane := []int{24, 40}

	update := chained(plan.Real, plane, kept, halve, mapped(plan.Complex, "x / maximum(abs(x), 1e-6)"), unhalve, mapped(plan.Real, "where(k < x, r, k)"))
	update.InPlace = true
	update.Operands[1].IsDestination = true

	cosine := dense(3, plane...)
	cosine.Chain = plan.NewChain(plan.Real, plan.Real, plan.Transform{
		Kind: plan.RealToReal, Bases: []plan.Basis{{Family: plan.Cosine, Type: 2}, {Family: plan.Sine, Type: 4, Orthogonal: true, Power: 0.5}},
	})

	tiling := plan.Tiling{Len: 128, Step: 124, Origin: -2, End: 42, Skip: 4, Result: 40} // whose half spectrum is longer than the source
	convolution := chained(plan.Real, []int{40}, plan.OverlapSave{Tiling: []plan.Tiling{tiling}, Edge: plan.ReflectEdge, Filter: plan.RealFilterChain.Steps})
	convolution.Operands = convolution.Operands[:1]
	convolution.Prepared = true
	convolution.Repeat = plan.Axis{Src: 40, Dst: 40}

	frames := chained(plan.Real, []int{1, 200}, plan.Frames{Dimension: 1, Across: 0, Len: 40, Hop: 20}, plan.OverlapAdd{Dimension: 1, Across: 0, Hop: 20})
	frames.Item[0].Src = 0
	frames.Operands = nil

	return []*plan.Problem{
		chained(plan.Complex, plane, there, mapped(plan.Complex, "exp(x) * conj(h) * 2j"), back, mapped(plan.Complex, "log(abs2(x)) * r"), crop),
		chained(plan.Uint8, plane, mapped(plan.Real, "x * r"), plan.Sum{Dimension: 0}, plan.Spread{Dimension: 0, Len: 3}),
		update, cosine, convolution, frames,
	}
}
