package tuning

import (
	"math"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/engine"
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
