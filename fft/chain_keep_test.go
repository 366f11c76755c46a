package fft_test

import (
	"math"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

func plus(z, w complex128) complex128 { return z + w }

// summedAndKept adds along some axes, and leaves them with length 1.
func (m model) summedAndKept(axes ...int) model {
	for _, axis := range axes {
		shape := slices.Clone(m.shape)
		shape[axis] = 1
		m.values, m.shape = m.summed(axis).values, shape
	}
	return m
}

func TestValuesOfKeptArraysAndOfSumsAlongAnyAxes(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	transformed := func(m model) model { return m.fourier(directions[0], fft.NormOrtho) }
	ortho := fft.WithNorm(fft.NormOrtho)
	tests := map[string]func(c *fft.Chain, m model) (*fft.Chain, model){
		"the source, after a transform": func(c *fft.Chain, m model) (*fft.Chain, model) {
			return c.Keep("a").FFT(ortho).Map("x + a"), transformed(m).combined(m, false, plus)
		},
		"two values, after several": func(c *fft.Chain, m model) (*fft.Chain, model) {
			once := transformed(m)
			c = c.Keep("a").FFT(ortho).Keep("b").FFT(ortho).Map("x + a").FFT(ortho).Map("x + b")
			return c, transformed(transformed(once).combined(m, false, plus)).combined(once, false, plus)
		},
		"within a filter": func(c *fft.Chain, m model) (*fft.Chain, model) {
			sum := transformed(m).combined(m, false, plus)
			return c.Keep("a").FFT(ortho).Map("x + a").IFFT(ortho), sum.fourier(directions[1], fft.NormOrtho)
		},
		"by the next formula alone": func(c *fft.Chain, m model) (*fft.Chain, model) {
			return c.Map("2 * x").Keep("a").Map("x * 3").Map("x - a"), m.mapped(m.isReal, func(z complex128) complex128 { return 4 * z })
		},
		"the later of one name": func(c *fft.Chain, m model) (*fft.Chain, model) {
			once := transformed(m)
			return c.Keep("a").FFT(ortho).Keep("a").FFT(ortho).Map("x + a"), transformed(once).combined(once, false, plus)
		},
		"beside the sum of its rows": func(c *fft.Chain, m model) (*fft.Chain, model) {
			last := len(m.shape) - 1
			return c.Keep("a").SumAxes([]int{-1}, true).Map("x + a").FFT(ortho), transformed(m.summedAndKept(last).combined(m, m.isReal, plus))
		},
		"beside the sum of its item": func(c *fft.Chain, m model) (*fft.Chain, model) {
			once := transformed(m)
			return c.FFT(ortho).Keep("a").SumAxes(m.axes, true).Map("x + a"), once.summedAndKept(m.axes...).combined(once, false, plus)
		},
		"beside a sum that has lost its first axis": func(c *fft.Chain, m model) (*fft.Chain, model) {
			return c.Keep("a").Sum(0).Map("x + a"), m.summedAndKept(0).combined(m, m.isReal, plus)
		},
	}
	problems := sized([]problem{planes(3, 5, 7), along(1, 300, 37)}, along(1, 3, 9001), along(0, 70, 300), planes(2, 96, 136))
	for name, test := range tests {
		for _, p := range problems {
			t.Run(name, func(t *testing.T) {
				c := randomChainCase[float32](t, random, p, 0)
				c.chain, c.want = test(c.chain, c.want)
				c.growth = 20 // a sum of noise may be small beside its terms
				c.check()
			})
		}
	}
}

// As in NumPy, a sum without its last axis lies along the kept value's last axes, which are other ones.
func TestAKeptValueBroadcastsFromItsLastAxis(t *testing.T) {
	for _, n := range []int{3, 150} {
		c := randomChainCase[float64](t, newRandom(t), along(0, n, n), 0)
		c.chain = c.chain.Keep("a").Sum(1).Map("x + a")
		c.want = c.want.combined(c.want.summed(1), c.want.isReal, plus)
		c.growth = 20
		c.check()
	}
}

// After the sum, the operand's one axis lies along what were the source's rows.
func TestAnOperandMayLieAlongAnotherAxisEachTimeItIsRead(t *testing.T) {
	chain := fft.NewChain(nil).Multiply("w").Sum(1).Multiply("w")
	got, _, err := fft.RunSlices(chain, []float64(nil), []float64{1, 2, 3, 4}, []int{2, 2}, fft.Values{"w": []float64{10, 100}})
	must(t, err)
	if want := []float64{(10 + 200) * 10, (30 + 400) * 100}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheSumOfEverythingIsANumber(t *testing.T) {
	x := slices.Repeat([]float32{0.1}, 3*1_000_003)
	total, shape, err := fft.RunSlices(fft.NewChain(nil).SumAxes(nil, false), []float32(nil), x, []int{3, 1_000_003}, nil)
	must(t, err)
	if want := float64(len(x)) * float64(x[0]); len(shape) != 0 || math.Abs(float64(total[0])/want-1) > 1e-6 {
		t.Errorf("got %v of shape %v, want %v", total, shape, want)
	}
}

func TestASumOfNoTermsIsZeroBesideAKeptValue(t *testing.T) {
	chain := fft.NewChain([]int{-1}).Keep("a").Multiply("empty").FFT().Sum(0).Map("x + a")
	got, _, err := fft.RunSlices(chain, []complex128(nil), []float64{1, 2, 3}, nil, fft.Values{"empty": fft.Shaped([]float64{}, 0, 3)})
	must(t, err)
	if !slices.Equal(got, []complex128{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestSlicesTakeNumbersAndShapedOperands(t *testing.T) {
	chain := fft.NewChain([]int{-1}).Map("gain * x + row + column * shift")
	values := fft.Values{"gain": 2, "shift": 1i, "row": []float32{10, 20, 30}, "column": fft.Shaped([]float32{1, -1}, 2, 1)}
	got, shape, err := fft.RunSlices(chain, []complex64(nil), []int16{1, 2, 3, 4, 5, 6}, []int{2, 3}, values)
	must(t, err)
	want := []complex128{12 + 1i, 24 + 1i, 36 + 1i, 18 - 1i, 30 - 1i, 42 - 1i}
	if !slices.Equal(shape, []int{2, 3}) || reference.RelativeError(widened(got), want, 1) != 0 {
		t.Errorf("got %v of shape %v", got, shape)
	}
}

func TestBadSlicesNameTheirRole(t *testing.T) {
	chain, x := fft.NewChain(nil).Map("x * w"), []float32{1, 2, 3, 4}
	for _, test := range []struct {
		dst     []float32
		shape   []int
		w       any
		want    error
		mention string
	}{
		{x, []int{5}, 1, fft.ErrShape, "the source"},
		{x[:3], nil, 1, fft.ErrShape, "the destination"},
		{x, nil, "2", fft.ErrDType, `string, not a number, a slice of real or complex floats, or a tensor, for the operand "w"`},
		{x, nil, nil, fft.ErrDType, `"w"`},
		{x, nil, 1e-60, fft.ErrDType, "range"},
		{x, nil, 1e60i, fft.ErrDType, "range"},
		{x, nil, 1i, fft.ErrDType, "the chain gives complex64"},
		{x, nil, fft.Shaped(x, 3), fft.ErrShape, `"w"`},
		{nil, nil, fft.Shaped(make([]float32, 1000), 1000, 1), fft.ErrTooLarge, "a new result"},
	} {
		_, _, err := fft.RunSlices(chain, test.dst, x, test.shape, fft.Values{"w": test.w}, fft.WithMemoryLimit(10_000))
		checkError(t, test.mention, err, test.want, test.mention)
	}
	if !slices.Equal(x, []float32{1, 2, 3, 4}) {
		t.Errorf("the destination is now %v", x)
	}
}

func TestShiftsOfSlices(t *testing.T) {
	x := []int{0, 1, 2, 3, 4, 5}
	must(t, fft.ShiftSlice(x, []int{2, 3}, []int{1}))
	shifted := slices.Clone(x)
	must(t, fft.InverseShiftSlice(x, []int{2, 3}, []int{1}))
	if !slices.Equal(shifted, []int{2, 0, 1, 5, 3, 4}) || !slices.IsSorted(x) {
		t.Errorf("got %v, and then %v", shifted, x)
	}
	checkError(t, "a wrong shape", fft.ShiftSlice(x, []int{4}, nil), fft.ErrShape, "6")
}
