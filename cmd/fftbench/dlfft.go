package main

// dlfft as a user calls it, through package fft.

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/simd"
)

// setup is how dlfft is told to run.
type setup struct {
	level   simd.Level
	workers int
}

func (s setup) options(more ...fft.Option) []fft.Option {
	return append(more, fft.WithSIMD(s.level), fft.WithWorkers(s.workers))
}

// transformOptions leave a transform unscaled in either direction.
func (s setup) transformOptions(b *workload.Buffer, backward bool) []fft.Option {
	switch {
	case b.Op == workload.Centered:
		return s.options(fft.WithCentered())
	case backward:
		return s.options(fft.WithNorm(fft.NormNone))
	}
	return s.options()
}

// kindsOf gives a cosine or sine transform's one kind for all axes.
func kindsOf(op workload.Op) []fft.Kind { return []fft.Kind{fft.DCT1 + fft.Kind(op-workload.DCT1)} }

// library is dlfft at its best, with fused filters.
func (s setup) library(name string) peer.Library {
	plan := func(b *workload.Buffer) (peer.Transform, error) {
		if b.Op.IsFilter() {
			return s.planFilter(b)
		}
		if b.ThroughPlan {
			return s.planSlices(b)
		}
		return peer.Stepwise(s.newPlanner)(b)
	}
	return peer.Library{Name: name, Version: fmt.Sprintf("dlfft, workers %d", s.workers), Ops: workload.Ops(), Plan: plan}
}

func (s setup) complexLibrary() peer.Library {
	library := s.library("dlfft-complex")
	library.Version = "dlfft's plain complex transform of the same shape, in place"
	library.Ops = slices.DeleteFunc(library.Ops, workload.Op.IsFilter)
	library.Recast = func(c workload.Case) workload.Case {
		c.Op = workload.Complex
		return c
	}
	return library
}

func (s setup) realLibrary() peer.Library {
	library := s.library("dlfft-real")
	library.Version = "dlfft's real forward transform of the same shape, in place unless channels-last"
	library.Ops = slices.DeleteFunc(library.Ops, workload.Op.IsFilter)
	library.Recast = func(c workload.Case) workload.Case {
		if c.Op = workload.Real; c.Layout == workload.ChannelsLast {
			c.Op = workload.RealOut
		}
		return c
	}
	return library
}

func (s setup) stepsLibrary() peer.Library {
	return peer.Library{
		Name:    "dlfft-steps",
		Version: "dlfft's forward transform, a vector product and its inverse, as separate calls",
		Ops:     []workload.Op{workload.Filter, workload.RealFilter},
		Plan:    peer.Stepwise(s.newPlanner),
	}
}

// tensorPlanner transforms DLPack tensors.
type tensorPlanner struct {
	setup
	tensors []*dlpack.Tensor
}

func (s setup) newPlanner() peer.Planner { return &tensorPlanner{setup: s} }

func (p *tensorPlanner) Transform(b *workload.Buffer, backward bool) (peer.Step, error) {
	signal, err := p.tensorOf(b.Signal)
	if err != nil {
		return peer.Step{}, err
	}
	spectrum, forward, inverse := signal, fft.Forward, fft.Inverse
	if b.Op.IsHalved() {
		forward, inverse = fft.ForwardReal, fft.InverseReal
	}
	if b.Op.IsHalved() || b.Op.IsOutOfPlace() {
		if spectrum, err = p.tensorOf(b.Spectrum); err != nil {
			return peer.Step{}, err
		}
	}
	axes, opts := []int{1, 2, 3}[:len(b.Sides)], p.transformOptions(b, backward)
	step := peer.Step{Run: func() error { return forward(spectrum, signal, axes, opts...) }}
	if backward {
		step.Run = func() error { return inverse(signal, spectrum, axes, opts...) }
	} else if b.Op.IsTrig() {
		kinds := kindsOf(b.Op)
		step.Run = func() error { return fft.ForwardTrig(spectrum, signal, axes, kinds, opts...) }
	}
	step.Recipe, err = p.recipe(transformProblem(b, backward))
	return step, err
}

func (p *tensorPlanner) Products() []peer.Product { return []peer.Product{p.vectorProduct} }

func (p *tensorPlanner) Close() {
	for _, tensor := range p.tensors {
		_ = tensor.Close() // it only views Go's memory
	}
}

func (p *tensorPlanner) tensorOf(a workload.Array) (*dlpack.Tensor, error) {
	view := viewOf[complex64]
	switch {
	case a.Real && a.Double:
		view = viewOf[float64]
	case a.Real:
		view = viewOf[float32]
	case a.Double:
		view = viewOf[complex128]
	}
	tensor, err := view(a)
	if err == nil {
		p.tensors = append(p.tensors, tensor)
	}
	return tensor, err
}

func viewOf[T workload.Element](a workload.Array) (*dlpack.Tensor, error) {
	return dlpack.FromStrided(workload.Elements[T](a), 0, a.Shape, a.Strides)
}

func (s setup) planFilter(b *workload.Buffer) (peer.Transform, error) {
	switch {
	case b.Op.IsReal() && b.Double:
		return fusedFilter(s, b, fft.NewRealResponseFilter[float64, complex128])
	case b.Op.IsReal():
		return fusedFilter(s, b, fft.NewRealResponseFilter[float32, complex64])
	case b.Double:
		return fusedFilter(s, b, fft.NewResponseFilter[complex128])
	}
	return fusedFilter(s, b, fft.NewResponseFilter[complex64])
}

// fusedFilter applies a filter to a slice, or to a tensor if the data has gaps or another order.
func fusedFilter[T, C workload.Element](s setup, b *workload.Buffer,
	newFilter func(response []C, shape []int, opts ...fft.Option) (*fft.Filter[T], error),
) (peer.Transform, error) {
	filter, err := newFilter(workload.Elements[C](b.Response(1, workload.Dense, 1)), b.Sides, s.options()...)
	if err != nil {
		return peer.Transform{}, err
	}
	if b.Op == workload.Filter && b.Layout == workload.Dense {
		data := workload.Elements[T](b.Signal)
		apply := func() error { return filter.Apply(data, data) }
		return peer.Transform{Step: peer.Step{Run: apply, Recipe: filter.String()}, Close: func() {}}, nil
	}
	recipe, err := s.recipe(problemOf(b))
	if err != nil {
		return peer.Transform{}, err
	}
	owner := &tensorPlanner{setup: s}
	tensor, err := owner.tensorOf(b.Signal)
	apply := func() error { return filter.ApplyTensor(tensor, tensor) }
	return peer.Transform{Step: peer.Step{Run: apply, Recipe: recipe}, Close: owner.Close}, err
}
