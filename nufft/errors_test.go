package nufft_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/nufft"
	"github.com/dlfft/dlfft/simd"
)

type refusal struct {
	err, want error
	mentions  string
}

func checkRefusals(t *testing.T, refusals []refusal) {
	t.Helper()
	for i, r := range refusals {
		if !errors.Is(r.err, r.want) || !strings.Contains(r.err.Error(), r.mentions) {
			t.Errorf("row %d: %v; want %v, with %q", i, r.err, r.want, r.mentions)
		}
	}
}

func planning[T fft.Complex](c nufft.Config, points [][]float64, opts ...fft.Option) error {
	_, err := nufft.NewPlan[T](c, points, opts...)
	return err
}

func TestBadPlansAreRefusedByTheirCause(t *testing.T) {
	line, plane := []int{8}, []int{8, 8}
	one, two, three := [][]float64{{1}}, [][]float64{{1}, {2}}, [][]float64{{1}, {2}, {3}}
	late := [][]float64{make([]float64, 30_000), make([]float64, 30_000)}
	late[1][29_999] = math.NaN()
	withTensor := func(points *dlpack.Tensor) error {
		_, err := nufft.NewTensorPlan[complex64](nufft.Config{Modes: line}, []*dlpack.Tensor{points})
		return err
	}
	checkRefusals(t, []refusal{
		{planning[complex64](nufft.Config{Modes: plane}, late), nufft.ErrPoint, "point 29999 is NaN along axis 1"},
		{planning[complex64](nufft.Config{Modes: []int{8, 1}}, late), nufft.ErrPoint, "point 29999 is NaN along axis 1"},
		{planning[complex64](nufft.Config{Modes: []int{1, 8}}, late), nufft.ErrPoint, "point 29999 is NaN along axis 1"},
		{planning[complex64](nufft.Config{Modes: line}, [][]float64{{0, math.Inf(-1)}}), nufft.ErrPoint, "point 1 is -Inf"},
		{planning[complex128](nufft.Config{Modes: []int{999}, Tolerance: 1e-14}, [][]float64{{math.Inf(1)}}), nufft.ErrPoint, "+Inf"},
		{planning[complex64](nufft.Config{Modes: line, Tolerance: 9e-7}, one), nufft.ErrTolerance, "the least is 1e-06"},
		{planning[complex128](nufft.Config{Modes: line, Tolerance: 1e-15}, one), nufft.ErrTolerance, "the least is 1e-14"},
		{planning[complex64](nufft.Config{Modes: line, Tolerance: -1}, one), nufft.ErrTolerance, "positive"},
		{planning[complex64](nufft.Config{Modes: line, Tolerance: math.NaN()}, one), nufft.ErrTolerance, "NaN"},
		{planning[complex64](nufft.Config{}, nil), fft.ErrShape, "1, 2 or 3"},
		{planning[complex64](nufft.Config{Modes: []int{2, 2, 2, 2}}, append(three, one...)), fft.ErrShape, "1, 2 or 3"},
		{planning[complex64](nufft.Config{Modes: []int{8, 0}}, two), fft.ErrShape, "at least 1"},
		{planning[complex64](nufft.Config{Modes: plane}, one), fft.ErrShape, "2 axes, and the points 1"},
		{planning[complex64](nufft.Config{Modes: plane}, [][]float64{{1}, {1, 2}}), fft.ErrShape, "2 along axis 1"},
		{planning[complex64](nufft.Config{Modes: line, Sign: 2}, one), fft.ErrOption, "sign"},
		{planning[complex64](nufft.Config{Modes: line}, one, fft.WithCentered()), fft.ErrOption, "WithCentered"},
		{planning[complex64](nufft.Config{Modes: line}, one, fft.WithSIMD(99)), simd.ErrLevel, "99"},
		{planning[complex64](nufft.Config{Modes: []int{999, 999}}, two, fft.WithMemoryLimit(1<<20)), fft.ErrTooLarge, "the limit is 1048576"},
		{planning[complex64](nufft.Config{Modes: []int{1 << 22, 1 << 22, 1 << 22}}, three, fft.WithMemoryLimit(math.MaxInt64)), fft.ErrTooLarge, "a grid of"},
		{planning[complex64](nufft.Config{Modes: []int{math.MaxInt}}, one), fft.ErrTooLarge, "too many cells"},
		{withTensor(nil), dlpack.ErrClosed, ""},
		{withTensor(must(dlpack.FromSlice([]int32{1}, 1))), fft.ErrDType, "int32"},
		{withTensor(must(dlpack.FromSlice([]float32{1}, 1, 1))), fft.ErrShape, "2 dimensions"},
	})
}

func TestBadCallsAreRefusedWithNothingWritten(t *testing.T) {
	p := newPlan[complex64](t, nufft.Config{Modes: []int{2, 3}}, [][]float64{{1, 2}, {3, 4}})
	memory := filled(40, complex64(7))
	tensor := func(start int, shape ...int) *dlpack.Tensor {
		return must(dlpack.FromSlice(memory[start:][:product(shape)], shape...))
	}
	values, modes := tensor(0, 2), tensor(20, 2, 3)
	var unmade *nufft.Plan[complex64]
	checkRefusals(t, []refusal{
		{p.Forward(memory[:2], memory[20:27]), fft.ErrShape, "7 modes"},
		{p.Adjoint(memory[20:32], memory[:2]), fft.ErrShape, "2 values for 2 items"},
		{p.Forward(memory[5:7], memory[:6]), fft.ErrOverlap, "in place"},
		{p.ForwardTensor(values, tensor(20, 3, 2)), fft.ErrShape, "[3 2]"},
		{p.ForwardTensor(values, tensor(20, 6)), fft.ErrShape, "[6]"},
		{p.AdjointTensor(tensor(20, 2, 2, 3), values), fft.ErrShape, "need [2 2]"},
		{p.AdjointTensor(modes, tensor(0)), fft.ErrShape, "need [2]"},
		{p.AdjointTensor(modes, must(dlpack.FromSlice(make([]complex128, 2), 2))), fft.ErrDType, "complex128"},
		{p.AdjointTensor(must(modes.AsReadOnly()), values), fft.ErrReadOnly, ""},
		{p.ForwardTensor(must(dlpack.FromStrided(memory, 0, []int{2}, []int{0})), modes), fft.ErrOverlap, "stride 0"},
		{p.ForwardTensor(nil, modes), dlpack.ErrClosed, ""},
		{p.ForwardTensor(values, nil), dlpack.ErrClosed, ""},
		{unmade.Forward(nil, nil), dlpack.ErrClosed, "NewPlan"},
		{new(nufft.Plan[complex64]).AdjointTensor(modes, values), dlpack.ErrClosed, "NewPlan"},
	})
	if !slices.Equal(memory, filled(40, complex64(7))) {
		t.Errorf("the memory holds %v", memory)
	}
}

func TestEveryMemoryLimitIsMetOrRefusedWithNothingWritten(t *testing.T) {
	c := nufft.Config{Modes: []int{100, 100}}
	outcomes := map[bool]int{}
	for limit := int64(50_000); limit < 2_000_000; limit += limit / 8 {
		modes := make([]complex64, 2*100*100)
		p, err := nufft.NewPlan[complex64](c, [][]float64{{1}, {2}}, fft.WithMemoryLimit(limit))
		if err == nil {
			err = p.Adjoint(modes, []complex64{1, 1})
		}
		outcomes[err == nil]++
		if err != nil && (!errors.Is(err, fft.ErrTooLarge) || norm(modes) != 0) {
			t.Errorf("under %d bytes: %v, with modes of norm %g", limit, err, norm(modes))
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("successes and refusals: %v", outcomes)
	}
}
