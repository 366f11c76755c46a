package fft_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

// badCalls checks calls on one buffer, which none of them may change.
type badCalls struct {
	t            *testing.T
	data, before []complex64
	parts        []float32 // the same memory as data
}

func newBadCalls(t *testing.T) badCalls {
	data := randomData[complex64](newRandom(t), 256)
	return badCalls{t, data, slices.Clone(data), recast[float32](data)}
}

func (b badCalls) complexes(offset int, shape []int, strides ...int) *dlpack.Tensor {
	return strided(b.t, b.data, offset, shape, strides)
}

func (b badCalls) reals(offset int, shape []int, strides ...int) *dlpack.Tensor {
	return strided(b.t, b.parts, offset, shape, strides)
}

func (b badCalls) check(name string, err, want error, mention string) {
	b.t.Helper()
	checkError(b.t, name, err, want, mention)
	if !sameBits(b.data, b.before) {
		b.t.Fatalf("%s: the data changed", name)
	}
}

func TestBadRealCallsNameTheCauseAndWriteNothing(t *testing.T) {
	b := newBadCalls(t)
	whole, half := []int{4, 6}, []int{4, 4}
	reals, spectrum := b.reals(0, whole), b.complexes(100, half)
	for _, c := range []struct {
		name            string
		reals, spectrum *dlpack.Tensor
		axes            []int
		want            error
		mention         string
	}{
		{"nil reals", nil, spectrum, nil, dlpack.ErrClosed, "nil"},
		{"nil spectrum", reals, nil, nil, dlpack.ErrClosed, "nil"},
		{"no axes", reals, spectrum, []int{}, fft.ErrAxes, "empty"},
		{"repeated axis", reals, spectrum, []int{1, -1}, fft.ErrAxes, "axis 1"},
		{"axis too high", reals, spectrum, []int{2}, fft.ErrAxes, "axis 2"},
		{"not halved", reals, b.complexes(100, whole), nil, fft.ErrShape, "6 reals has 4"},
		{"wrong axis halved", reals, spectrum, []int{1, 0}, fft.ErrShape, "axis 0"},
		{"batches differ", reals, b.complexes(100, []int{3, 4}), []int{1}, fft.ErrShape, "axis 0"},
		{"ranks differ", reals, b.complexes(100, []int{16}), nil, fft.ErrShape, "rank"},
		{"width 0", b.reals(0, []int{4, 0}), b.complexes(100, []int{4, 1}), nil, fft.ErrShape, "length 0"},
		{"empty spectrum", b.reals(0, []int{4, 1}), b.complexes(100, []int{4, 0}), nil, fft.ErrShape, "axis 1"},
		{"both complex", b.complexes(0, whole), spectrum, nil, fft.ErrDType, "not float32 or float64"},
		{"both real", reals, reals, nil, fft.ErrDType, "not complex64 or complex128"},
		{"integers", dense(t, make([]int32, 24), whole...), spectrum, nil, fft.ErrDType, "int32"},
		{"precisions differ", dense(t, make([]float64, 24), whole...), spectrum, nil, fft.ErrDType, "float64"},
		{"rows not padded", reals, b.complexes(0, half), nil, fft.ErrOverlap, "padded"},
		{"spectra run together", reals, b.complexes(0, half, 3, 1), nil, fft.ErrOverlap, "destination"},
		{"starts differ", b.reals(1, whole, 8, 1), b.complexes(0, half), nil, fft.ErrOverlap, "padded"},
		{"last half element shared", b.reals(31, whole), b.complexes(0, half), nil, fft.ErrOverlap, "share memory"},
		{"rows not contiguous", b.reals(0, whole, 16, 2), b.complexes(0, half, 8, 2), nil, fft.ErrOverlap, "contiguous"},
		{"halved across rows", b.reals(0, []int{6, 4}, 8, 1), b.complexes(0, half), []int{0}, fft.ErrOverlap, "contiguous"},
	} {
		b.check(c.name, fft.ForwardReal(c.spectrum, c.reals, c.axes), c.want, c.mention)
		b.check(c.name+", inverse", fft.InverseReal(c.reals, c.spectrum, c.axes), c.want, c.mention)
	}
	b.check("broadcast spectrum", fft.ForwardReal(b.complexes(100, half, 0, 1), reals, nil), fft.ErrOverlap, "axis 0")
	b.check("broadcast reals", fft.InverseReal(b.reals(0, whole, 6, 0), spectrum, nil), fft.ErrOverlap, "axis 1")

	for name, pair := range map[string][2]*dlpack.Tensor{
		"adjacent":     {b.complexes(0, half), b.reals(32, whole)},
		"side by side": {b.complexes(0, half, 7, 1), b.reals(8, whole, 14, 1)},
		"interleaved":  {b.complexes(0, half, 12, 2), b.reals(3, whole, 24, 4)},
	} {
		if _, err := fft.Explain(pair[0], pair[1], nil); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadRealPlansAndCallsWriteNothing(t *testing.T) {
	b := newBadCalls(t)
	build := func(shape, axes []int) error { return errorOf(fft.NewRealPlan[float32, complex64](shape, axes)) }
	b.check("precisions differ", errorOf(fft.NewRealPlan[float32, complex128]([]int{4}, nil)), fft.ErrDType, "complex128")
	b.check("no shape", build(nil, nil), fft.ErrAxes, "rank 0")
	b.check("no axes", build([]int{4}, []int{}), fft.ErrAxes, "empty")
	b.check("negative length", build([]int{-4}, nil), fft.ErrShape, "-4")
	b.check("length 0", build([]int{4, 0}, nil), fft.ErrShape, "axis 1")
	b.check("only the spectrum overflows", build([]int{math.MaxInt / 5, 1}, []int{1}), fft.ErrTooLarge, "addressed")

	plan := newRealPlan[float32, complex64](t, []int{2, 4}, nil)
	for _, c := range []struct {
		name     string
		plan     *fft.RealPlan[float32, complex64]
		reals    []float32
		spectrum []complex64
		want     error
		mention  string
	}{
		{"part of an item", plan, b.parts[:12], b.data[100:109], fft.ErrShape, "whole number"},
		{"items differ", plan, b.parts[:16], b.data[100:106], fft.ErrShape, "for each"},
		{"no reals", plan, nil, b.data[:6], fft.ErrShape, "0 "},
		{"same start", plan, b.parts[:8], b.data[:6], fft.ErrOverlap, "InPlace"},
		{"last half element shared", plan, b.parts[11:19], b.data[:6], fft.ErrOverlap, "share memory"},
		{"nil plan", nil, b.parts[:8], b.data[100:106], fft.ErrShape, "nil"},
		{"zero plan", new(fft.RealPlan[float32, complex64]), b.parts[:8], b.data[100:108], fft.ErrShape, "zero value"},
	} {
		b.check(c.name, c.plan.Forward(c.spectrum, c.reals), c.want, c.mention)
		b.check(c.name+", inverse", c.plan.Inverse(c.reals, c.spectrum), c.want, c.mention)
	}
	for _, c := range []struct {
		name    string
		plan    *fft.RealPlan[float32, complex64]
		want    error
		mention string
	}{
		{"rows not padded", plan, fft.ErrShape, "whole number"},
		{"halved axis not last", newRealPlan[float32, complex64](t, []int{2, 2}, []int{0}), fft.ErrAxes, "axis 0"},
		{"nil plan", nil, fft.ErrShape, "nil"},
		{"zero plan", new(fft.RealPlan[float32, complex64]), fft.ErrShape, "zero value"},
	} {
		b.check(c.name, errorOf(c.plan.ForwardInPlace(b.parts[:8])), c.want, c.mention)
		b.check(c.name+", inverse", errorOf(c.plan.InverseInPlace(b.data[:4])), c.want, c.mention)
	}
	b.check("one real in place", errorOf(plan.ForwardInPlace(b.parts[:1])), fft.ErrShape, "whole number")
}

func TestBadFiltersAreRefused(t *testing.T) {
	b := newBadCalls(t)
	for _, c := range []struct {
		name    string
		shape   []int
		option  fft.Option
		want    error
		mention string
	}{
		{name: "no shape", want: fft.ErrAxes, mention: "rank 0"},
		{name: "rank 65", shape: slices.Repeat([]int{1}, 65), want: fft.ErrShape, mention: "65"},
		{name: "negative length", shape: []int{-3, -4}, want: fft.ErrShape, mention: "-3"},
		{name: "length 0", shape: []int{3, 0}, want: fft.ErrShape, mention: "axis 1"},
		{name: "too few elements", shape: []int{5, 6}, want: fft.ErrShape, mention: "12 elements"},
		{name: "several kernels without a bank", shape: []int{2, 2}, want: fft.ErrShape, mention: "[2 2]"},
		{name: "product wraps to 0", shape: []int{65536, 65536, 65536, 65536}, want: fft.ErrTooLarge, mention: "addressed"},
		{"bank of another size", []int{2, 2}, fft.WithBank(2), fft.ErrShape, "each of 2"},
		{"bank overflows", []int{2, 2}, fft.WithBank(math.MaxInt/2 + 4), fft.ErrShape, "each of"},
		{"bank of none", []int{12}, fft.WithBank(0), fft.ErrOption, "at least 1"},
	} {
		b.check(c.name, errorOf(fft.NewFilter(b.data[:12], c.shape, c.option)), c.want, c.mention)
		b.check(c.name, errorOf(fft.NewRealFilter(b.parts[:12], c.shape, c.option)), c.want, c.mention)
		b.check(c.name, errorOf(fft.NewResponseFilter(b.data[:12], c.shape, c.option)), c.want, c.mention)
		b.check(c.name, errorOf(fft.NewRealResponseFilter[float32](b.data[:12], c.shape, c.option)), c.want, c.mention)
		if c.option == (fft.Option{}) {
			b.check(c.name, fft.ApplyResponse(b.data[20:32], b.data[20:32], b.data[:12], c.shape), c.want, c.mention)
		}
	}
	b.check("response not halved", errorOf(fft.NewRealResponseFilter[float32](b.data[:12], []int{3, 4})), fft.ErrShape, "needs 9")
	b.check("precisions differ", errorOf(fft.NewRealResponseFilter[float64](b.data[:9], []int{3, 4})), fft.ErrDType, "float64")
}

func TestBadFilterCallsNameTheCauseAndWriteNothing(t *testing.T) {
	b, shape := newBadCalls(t), []int{3, 4}
	filter, err := fft.NewResponseFilter(b.data[:12], shape)
	must(t, err)
	bank, err := fft.NewResponseFilter(b.data[:24], shape, fft.WithBank(2))
	must(t, err)
	data, response := b.data, b.complexes(200, shape)
	for name, apply := range map[string]func(dst, src []complex64) error{
		"Apply":         filter.Apply,
		"ApplyResponse": func(dst, src []complex64) error { return fft.ApplyResponse(dst, src, data[200:212], shape) },
	} {
		b.check(name+": part of an item", apply(data[:18], data[:18]), fft.ErrShape, "18 elements")
		b.check(name+": lengths differ", apply(data[:24], data[24:36]), fft.ErrShape, "24 elements")
		b.check(name+": shifted", apply(data[:12], data[11:23]), fft.ErrOverlap, "same slice")
	}
	b.check("one result for a bank", bank.Apply(data[:12], data[12:24]), fft.ErrShape, "needs 24")
	b.check("bank in place", bank.Apply(data[:24], data[:12]), fft.ErrOverlap, "bank")
	b.check("response in the destination", fft.ApplyResponse(data[:24], data[:24], data[23:35], shape), fft.ErrOverlap, "response")
	for _, unmade := range []*fft.Filter[complex64]{nil, {}} {
		b.check("unmade filter", unmade.Apply(data[:12], data[:12]), fft.ErrShape, "zero value")
		b.check("unmade filter", unmade.ApplyTensor(response, response), fft.ErrShape, "filter")
	}

	good, wide, double := b.complexes(0, shape), b.complexes(0, []int{2, 3, 5}), dense(t, make([]complex128, 12), shape...)
	for _, c := range []struct {
		name     string
		dst, src *dlpack.Tensor
		want     error
		mention  string
	}{
		{"nil destination", nil, good, dlpack.ErrClosed, "nil"},
		{"too few axes", b.complexes(0, []int{4}), b.complexes(0, []int{4}), fft.ErrShape, "rank 1"},
		{"another shape", wide, wide, fft.ErrShape, "5"},
		{"ranks differ", b.complexes(50, []int{1, 3, 4}), good, fft.ErrShape, "rank 3"},
		{"another precision", double, double, fft.ErrDType, "complex128"},
		{"real destination", b.reals(100, shape), good, fft.ErrDType, "float32"},
		{"broadcast destination", b.complexes(50, shape, 0, 1), good, fft.ErrOverlap, "axis 0"},
		{"shifted view", b.complexes(1, shape), good, fft.ErrOverlap, "same view"},
	} {
		b.check(c.name, filter.ApplyTensor(c.dst, c.src), c.want, c.mention)
		b.check(c.name+", per call", fft.ApplyResponseTensor(c.dst, c.src, response), c.want, c.mention)
	}
	reals := b.reals(0, shape)
	b.check("real data", filter.ApplyTensor(reals, reals), fft.ErrDType, "float32")
	b.check("no axis for the bank", bank.ApplyTensor(b.complexes(50, shape), good), fft.ErrShape, "rank 3")
	b.check("bank axis too long", bank.ApplyTensor(b.complexes(50, []int{3, 3, 4}), good), fft.ErrShape, "length 2")
	b.check("bank in place", bank.ApplyTensor(b.complexes(0, []int{2, 3, 4}), good), fft.ErrOverlap, "bank")
	b.check("bank's results coincide", bank.ApplyTensor(b.complexes(50, []int{2, 3, 4}, 0, 4, 1), good), fft.ErrOverlap, "axis 0")

	b.check("nil response", fft.ApplyResponseTensor(good, good, nil), dlpack.ErrClosed, "nil")
	b.check("scalar response", fft.ApplyResponseTensor(good, good, b.complexes(200, []int{})), fft.ErrAxes, "rank 0")
	b.check("real response", fft.ApplyResponseTensor(good, good, b.reals(400, shape)), fft.ErrDType, "response is float32")
	b.check("response not halved", fft.ApplyResponseTensor(reals, reals, response), fft.ErrShape, "needs 3")
	b.check("response is the destination", fft.ApplyResponseTensor(good, good, good), fft.ErrOverlap, "response")
	b.check("response in real data", fft.ApplyResponseTensor(reals, reals, b.complexes(5, []int{3, 3})), fft.ErrOverlap, "response")
}

func TestUnmadePlansAndFiltersPrintAsSuch(t *testing.T) {
	for _, unmade := range []fmt.Stringer{
		(*fft.Plan[complex64])(nil), (*fft.RealPlan[float32, complex64])(nil), (*fft.Filter[float32])(nil),
		new(fft.Plan[complex64]), new(fft.RealPlan[float32, complex64]), new(fft.Filter[float32]),
	} {
		if text := unmade.String(); !strings.Contains(text, "nil or the zero value") {
			t.Errorf("a %T prints as %q", unmade, text)
		}
	}
}

func TestAnOptionWithNoMeaningIsAnError(t *testing.T) {
	shape := []int{4}
	x, y, parts := make([]complex64, 4), make([]complex64, 4), make([]float32, 4)
	whole, other, half, reals := dense(t, x), dense(t, y), dense(t, y[:3]), dense(t, parts)
	const transforms, filters = "WithNorm WithCentered", "WithCorrelation WithBank"
	for _, c := range []struct {
		name, takes string
		call        func(o fft.Option) error
	}{
		{"Forward", transforms, func(o fft.Option) error { return fft.Forward(whole, whole, nil, o) }},
		{"Inverse", transforms, func(o fft.Option) error { return fft.Inverse(whole, whole, nil, o) }},
		{"Explain", transforms, func(o fft.Option) error { return errorOf(fft.Explain(whole, whole, nil, o)) }},
		{"NewPlan", transforms, func(o fft.Option) error { return errorOf(fft.NewPlan[complex64](shape, nil, o)) }},
		{"FFT", transforms, func(o fft.Option) error { return errorOf(fft.FFT(x, o)) }},
		{"ForwardReal", "WithNorm", func(o fft.Option) error { return fft.ForwardReal(half, reals, nil, o) }},
		{"InverseReal", "WithNorm", func(o fft.Option) error { return fft.InverseReal(reals, half, nil, o) }},
		{"Explain, real", "WithNorm", func(o fft.Option) error { return errorOf(fft.Explain(half, reals, nil, o)) }},
		{"NewRealPlan", "WithNorm", func(o fft.Option) error { return errorOf(fft.NewRealPlan[float32, complex64](shape, nil, o)) }},
		{"NewFilter", filters, func(o fft.Option) error { return errorOf(fft.NewFilter(x, shape, o)) }},
		{"NewRealFilter", filters, func(o fft.Option) error { return errorOf(fft.NewRealFilter(parts, shape, o)) }},
		{"ApplyResponse", "", func(o fft.Option) error { return fft.ApplyResponse(x, x, y, shape, o) }},
		{"ApplyResponseTensor", "", func(o fft.Option) error { return fft.ApplyResponseTensor(whole, whole, other, o) }},
	} {
		for name, option := range map[string]fft.Option{
			"WithNorm": fft.WithNorm(fft.NormBackward), "WithCentered": fft.WithCentered(),
			"WithCorrelation": fft.WithCorrelation(), "WithBank": fft.WithBank(1),
		} {
			if err := c.call(option); !strings.Contains(c.takes, name) {
				checkError(t, c.name, err, fft.ErrOption, name)
			} else if err != nil {
				t.Errorf("%s, %s: %v", c.name, name, err)
			}
		}
		checkError(t, c.name, c.call(fft.WithWorkers(0)), fft.ErrOption, "workers")
	}
}

func TestEmptyBatchesOfOperationsSucceed(t *testing.T) {
	reals, spectrum := dense[float32](t, nil, 0, 4), dense[complex64](t, nil, 0, 3)
	must(t, fft.ForwardReal(spectrum, reals, []int{1}))
	must(t, fft.InverseReal(reals, spectrum, []int{1}))
	must(t, fft.ApplyResponseTensor(reals, reals, dense(t, make([]complex64, 3))))
	must(t, fft.ApplyResponse(nil, nil, make([]complex64, 3), []int{3}))
	for _, shape := range [][]int{{2, 4}, {0, 4}} {
		plan := newRealPlan[float32, complex64](t, shape, []int{1})
		must(t, plan.Forward(nil, nil))
		must(t, errorOf(plan.InverseInPlace(nil)))
		if empty := strings.Contains(plan.String(), "empty"); empty != (shape[0] == 0) {
			t.Errorf("shape %v has the recipe %q", shape, plan)
		}
	}
	bank, err := fft.NewRealResponseFilter[float32](make([]complex64, 6), []int{4}, fft.WithBank(2))
	must(t, err)
	must(t, bank.Apply(nil, nil))
	must(t, bank.ApplyTensor(dense[float32](t, nil, 0, 2, 4), reals))
	if strings.Contains(bank.String(), "empty") {
		t.Errorf("the bank has the recipe %q", bank)
	}
}
