package fft_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/simd"
)

func checkError(t *testing.T, name string, err, want error, mention string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), mention) {
		t.Errorf("%s: got %v, want %q with a mention of %q", name, err, want, mention)
	}
}

func TestBadTensorCallsNameTheCauseAndWriteNothing(t *testing.T) {
	data := randomData[complex64](newRandom(t), 64)
	before := slices.Clone(data)
	view := func(offset int, shape []int, strides ...int) *dlpack.Tensor {
		return strided(t, data, offset, shape, strides)
	}
	square := []int{4, 4}
	good, other, closed := view(0, square), view(32, square), view(0, square)
	must(t, closed.Close())
	scalar, hollow := view(0, []int{}), view(0, []int{4, 0, 4})

	for _, c := range []struct {
		name     string
		dst, src *dlpack.Tensor
		axes     []int
		want     error
		mention  string
	}{
		{"nil destination", nil, good, nil, dlpack.ErrClosed, "nil"},
		{"nil source", good, nil, nil, dlpack.ErrClosed, "nil"},
		{"closed source", good, closed, nil, dlpack.ErrClosed, "closed"},
		{"no axes", good, good, []int{}, fft.ErrAxes, "empty"},
		{"repeated axis", good, good, []int{1, -1}, fft.ErrAxes, "axis 1"},
		{"axis too high", good, good, []int{2}, fft.ErrAxes, "axis 2"},
		{"axis too low", good, good, []int{-3}, fft.ErrAxes, "axis -3"},
		{"scalar", scalar, scalar, nil, fft.ErrAxes, "rank 0"},
		{"empty transformed axis", hollow, hollow, []int{1, 2}, fft.ErrShape, "axis 1"},
		{"ranks differ", good, view(32, []int{16}), nil, fft.ErrShape, "rank 2"},
		{"lengths differ", good, view(32, []int{4, 5}), nil, fft.ErrShape, "axis 1"},
		{"real source", good, dense(t, make([]float64, 16), 4, 4), nil, fft.ErrDType, "float64"},
		{"integer destination", dense(t, make([]int64, 16), 4, 4), good, nil, fft.ErrDType, "int64"},
		{"precisions differ", good, dense(t, make([]complex128, 16), 4, 4), nil, fft.ErrDType, "complex128"},
		{"broadcast destination", view(0, square, 0, 1), other, nil, fft.ErrOverlap, "axis 0"},
		{"windows as destination", view(0, square, 3, 1), other, nil, fft.ErrOverlap, "axis 0"},
		{"equal strides", view(12, square, 4, -4), other, nil, fft.ErrOverlap, "stride 4"},
		{"shifted view", good, view(15, square), nil, fft.ErrOverlap, "share memory"},
		{"transposed onto itself", good, view(0, square, 1, 4), nil, fft.ErrOverlap, "share memory"},
		{"reversed onto itself", good, view(15, square, -4, -1), nil, fft.ErrOverlap, "share memory"},
		{"own row as source", good, view(0, square, 0, 1), nil, fft.ErrOverlap, "share memory"},
	} {
		for _, dir := range directions {
			checkError(t, c.name, dir.transform(c.dst, c.src, c.axes), c.want, c.mention)
		}
		_, err := fft.Explain(c.dst, c.src, c.axes)
		checkError(t, c.name, err, c.want, c.mention)
		if !sameBits(data, before) {
			t.Fatalf("%s: the data changed", c.name)
		}
	}
	checkError(t, "2D of a line", fft.Forward2D(view(0, []int{4})), fft.ErrAxes, "rank 1")
}

func TestBadOptionsAreErrorsEverywhere(t *testing.T) {
	absent := simd.NEON
	if slices.Contains(simd.Available(), absent) {
		absent = simd.AVX2
	}
	data := filled[complex64](64*67, 1)
	for _, c := range []struct {
		option  fft.Option
		want    error
		mention string
	}{
		{fft.WithWorkers(0), fft.ErrOption, "workers"},
		{fft.WithWorkers(-2), fft.ErrOption, "-2"},
		{fft.WithNorm(4), fft.ErrOption, "Norm(4)"},
		{fft.WithNorm(-1), fft.ErrOption, "Norm(-1)"},
		{fft.WithMemoryLimit(0), fft.ErrOption, "limit"},
		{fft.WithMemoryLimit(100), fft.ErrTooLarge, ""},
		{fft.WithSIMD(absent), simd.ErrLevel, absent.String()},
		{fft.WithSIMD(99), simd.ErrLevel, "99"},
	} {
		checkError(t, "Forward2D", fft.Forward2D(dense(t, data, 64, 67), c.option), c.want, c.mention)
		_, err := fft.NewPlan[complex64]([]int{64, 67}, nil, c.option)
		checkError(t, "NewPlan", err, c.want, c.mention)
		_, err = fft.FFT(data, c.option)
		checkError(t, "FFT", err, c.want, c.mention)
	}
	if !slices.Equal(data, filled[complex64](len(data), 1)) {
		t.Error("the data changed")
	}
}

func TestLaterOptionWinsAndZeroOptionDoesNothing(t *testing.T) {
	got, err := fft.FFT([]complex64{1, 1, 1, 1}, fft.WithNorm(fft.NormForward), fft.WithNorm(fft.NormOrtho), fft.Option{})
	if err != nil || got[0] != 2 {
		t.Errorf("got %v and %v, want the sum scaled to 2", got, err)
	}
}

func TestBadPlansAreRefused(t *testing.T) {
	for _, c := range []struct {
		name        string
		shape, axes []int
		want        error
		mention     string
	}{
		{"no shape", nil, nil, fft.ErrAxes, "rank 0"},
		{"no axes", []int{4}, []int{}, fft.ErrAxes, "empty"},
		{"repeated axis", []int{4, 4}, []int{0, 0}, fft.ErrAxes, "axis 0"},
		{"lowest int as axis", []int{4}, []int{math.MinInt}, fft.ErrAxes, "out of range"},
		{"rank 65", slices.Repeat([]int{1}, 65), nil, fft.ErrShape, "65"},
		{"negative length", []int{-4, 4}, []int{1}, fft.ErrShape, "-4"},
		{"length 0", []int{4, 0}, nil, fft.ErrShape, "axis 1"},
		{"bytes overflow", []int{math.MaxInt / 4}, nil, fft.ErrTooLarge, "addressed"},
		{"product wraps to 0", []int{65536, 65536, 65536, 65536}, nil, fft.ErrTooLarge, "65536"},
	} {
		_, err := fft.NewPlan[complex64](c.shape, c.axes)
		checkError(t, c.name, err, c.want, c.mention)
	}
	_, err := fft.FFT([]complex64{})
	checkError(t, "FFT of nothing", err, fft.ErrShape, "length 0")
}

func TestBadPlanCallsWriteNothing(t *testing.T) {
	plan, data := newPlan[complex128](t, []int{2, 4}, nil), filled[complex128](32, 1)
	for _, c := range []struct {
		name     string
		plan     *fft.Plan[complex128]
		dst, src []complex128
		want     error
		mention  string
	}{
		{"part of an item", plan, data[:12], data[:12], fft.ErrShape, "12 elements"},
		{"lengths differ", plan, data[:16], data[16:24], fft.ErrShape, "16 elements"},
		{"source ahead", plan, data[:16], data[15:31], fft.ErrOverlap, "share memory"},
		{"source behind", plan, data[8:24], data[:16], fft.ErrOverlap, "share memory"},
		{"nil plan", nil, data, data, fft.ErrShape, "nil"},
		{"zero plan", new(fft.Plan[complex128]), data, data, fft.ErrShape, "zero value"},
	} {
		checkError(t, c.name, c.plan.Forward(c.dst, c.src), c.want, c.mention)
		checkError(t, c.name, c.plan.Inverse(c.dst, c.src), c.want, c.mention)
	}
	if !slices.Equal(data, filled[complex128](32, 1)) {
		t.Error("the data changed")
	}
	must(t, plan.Forward(data[:16], data[16:]))
}

func TestEmptyBatchesSucceed(t *testing.T) {
	empty := strided[complex64](t, nil, 0, []int{0, 4, 4}, []int{0, 0, 0})
	must(t, fft.Forward2D(empty))
	must(t, newPlan[complex64](t, []int{4, 4}, nil).Forward(nil, nil))
	plan := newPlan[complex64](t, []int{0, 4}, []int{1})
	must(t, plan.Inverse(nil, nil))
	if recipe, err := fft.Explain(empty, empty, []int{1, 2}); err != nil || recipe != plan.String() || !strings.Contains(recipe, "empty") {
		t.Errorf("the recipes are %q and %q, with error %v", recipe, plan, err)
	}
}

func TestDisjointOrIdenticalViewsOfOneBufferAreAccepted(t *testing.T) {
	random := newRandom(t)
	for _, c := range []struct {
		name     string
		shape    []int
		dst, src layout
	}{
		{"two handles on one view", []int{6, 8}, layout{0, []int{8, 1}}, layout{0, []int{8, 1}}},
		{"length-1 strides differ", []int{1, 4, 4}, layout{0, []int{999, 4, 1}}, layout{0, []int{0, 4, 1}}},
		{"adjacent planes", []int{6, 8}, layout{0, []int{8, 1}}, layout{48, []int{8, 1}}},
		{"odd and even planes", []int{3, 4, 8}, layout{32, []int{64, 8, 1}}, layout{0, []int{64, 8, 1}}},
		{"two channels", []int{6, 8}, layout{0, []int{24, 3}}, layout{2, []int{24, 3}}},
		{"channels of padded rows", []int{6, 8}, layout{1, []int{25, 3}}, layout{0, []int{25, 3}}},
		{"left and right halves", []int{6, 8}, layout{0, []int{16, 1}}, layout{8, []int{16, 1}}},
		{"a half, transposed", []int{8, 8}, layout{0, []int{1, 16}}, layout{8, []int{16, 1}}},
	} {
		p, data := planes(c.shape...), randomData[complex64](random, 200)
		want := sampleOf(p, gather(data, c.src.positions(c.shape))).spectrum
		dst, src := strided(t, data, c.dst.offset, c.shape, c.dst.strides), strided(t, data, c.src.offset, c.shape, c.src.strides)
		if err := fft.Forward(dst, src, p.axes); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if miss := reference.RelativeError(gather(data, c.dst.positions(c.shape)), want, 1); miss > promisedError[complex64](p) {
			t.Errorf("%s: error %.3g", c.name, miss)
		}
	}
}

func TestErrorsThatBothPackagesHaveMatchByEitherName(t *testing.T) {
	pairs := [][2]error{
		{fft.ErrDType, dlpack.ErrDType}, {fft.ErrDevice, dlpack.ErrDevice}, {fft.ErrAlignment, dlpack.ErrAlignment},
		{fft.ErrReadOnly, dlpack.ErrReadOnly}, {fft.ErrTooLarge, dlpack.ErrTooLarge},
	}
	for i, a := range pairs {
		for j, b := range pairs {
			if errors.Is(a[0], b[1]) != (i == j) || errors.Is(a[1], b[0]) != (i == j) {
				t.Errorf("%q and %q: matching should be %v", a[0], b[1], i == j)
			}
		}
	}
	checkError(t, "an integer tensor", fft.Forward2D(dense(t, make([]int32, 4), 2, 2)), dlpack.ErrDType, "int32")
}
