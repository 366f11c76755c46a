package main

// dlfft through a Plan, a RealPlan or a TrigPlan on slices, which has the least fixed cost for a call.

import (
	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/fft"
)

// planSlices takes a single transform whose layout has no gaps.
func (s setup) planSlices(b *workload.Buffer) (peer.Transform, error) {
	bind := bindPlan[complex64]
	switch {
	case b.Op.IsTrig() && b.Double:
		bind = bindTrigPlan[float64]
	case b.Op.IsTrig():
		bind = bindTrigPlan[float32]
	case b.Op.IsReal() && b.Double:
		bind = bindRealPlan[float64, complex128]
	case b.Op.IsReal():
		bind = bindRealPlan[float32, complex64]
	case b.Double:
		bind = bindPlan[complex128]
	}
	shape := b.Sides
	if b.Layout == workload.ChannelsLast { // one item, whose last axis is the batch
		shape = append(b.Shape()[1:], b.Batch)
	}
	run, err := bind(b, shape, []int{0, 1, 2}[:len(b.Sides)], s.transformOptions(b, b.Op.IsInverse()))
	if err != nil {
		return peer.Transform{}, err
	}
	recipe, err := s.recipe(problemOf(b))
	return peer.Transform{Step: peer.Step{Run: run, Recipe: recipe}, Close: func() {}}, err
}

func bindPlan[C complex64 | complex128](b *workload.Buffer, shape, axes []int, opts []fft.Option) (func() error, error) {
	plan, err := fft.NewPlan[C](shape, axes, opts...)
	signal, spectrum := workload.Elements[C](b.Signal), workload.Elements[C](b.Spectrum)
	if b.Op.IsInverse() {
		return func() error { return plan.Inverse(signal, spectrum) }, err
	}
	return func() error { return plan.Forward(spectrum, signal) }, err
}

func bindTrigPlan[F float32 | float64](b *workload.Buffer, shape, axes []int, opts []fft.Option) (func() error, error) {
	plan, err := fft.NewTrigPlan[F](shape, axes, kindsOf(b.Op), opts...)
	data := workload.Elements[F](b.Signal)
	return func() error { return plan.Forward(data, data) }, err
}

func bindRealPlan[F float32 | float64, C complex64 | complex128](b *workload.Buffer, shape, axes []int, opts []fft.Option) (func() error, error) {
	plan, err := fft.NewRealPlan[F, C](shape, axes, opts...)
	signal, spectrum := workload.Elements[F](b.Signal), workload.Elements[C](b.Spectrum)
	switch {
	case b.Op.IsOutOfPlace():
		return func() error { return plan.Forward(spectrum, signal) }, err
	case b.Op.IsInverse():
		return func() error { _, err := plan.InverseInPlace(spectrum); return err }, err
	}
	return func() error { _, err := plan.ForwardInPlace(signal); return err }, err
}
