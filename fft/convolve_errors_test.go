package fft_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

func TestBadConvolveCallsNameTheCauseAndWriteNothing(t *testing.T) {
	type call struct {
		dst, src, kernel *dlpack.Tensor
		mode             fft.Mode
		option           fft.Option
	}
	buffer := filled[complex64](100, 7)
	view := func(offset int, shape ...int) *dlpack.Tensor { return strided(t, buffer, offset, shape, nil) }
	for _, test := range []struct {
		name    string
		edit    func(*call)
		want    error
		mention string
	}{
		{"wrong result shape", func(c *call) { c.mode = fft.ModeFull }, fft.ErrShape, "mode full gives [5 7]"},
		{"wrong result rank", func(c *call) { c.dst = view(0, 20) }, fft.ErrShape, "shape [20]"},
		{"kernel of more axes", func(c *call) { c.kernel = view(60, 1, 2, 3) }, fft.ErrShape, "kernel of rank 3"},
		{"scalar kernel", func(c *call) { c.kernel = view(60) }, fft.ErrAxes, "rank 0"},
		{"empty kernel", func(c *call) { c.kernel = view(60, 2, 0) }, fft.ErrShape, "axis 1 of the kernel"},
		{"empty item", func(c *call) { c.src = view(30, 0, 5) }, fft.ErrShape, "length 0"},
		{"neither fits", func(c *call) { c.kernel, c.mode = view(60, 2, 6), fft.ModeValid }, fft.ErrShape, "fit within"},
		{"unknown mode", func(c *call) { c.mode = 3 }, fft.ErrOption, "Mode(3)"},
		{"real kernel", func(c *call) { c.kernel = dense(t, make([]float32, 6), 2, 3) }, fft.ErrDType, "kernel is float32"},
		{"wider kernel", func(c *call) { c.kernel = dense(t, make([]complex128, 6), 2, 3) }, fft.ErrDType, "kernel is complex128"},
		{"real source", func(c *call) { c.src = dense(t, make([]float32, 20), 4, 5) }, fft.ErrDType, "destination is complex64"},
		{"integer source", func(c *call) { c.src = dense(t, make([]int32, 20), 4, 5) }, fft.ErrDType, "int32"},
		{"in place", func(c *call) { c.src = c.dst }, fft.ErrOverlap, "in place"},
		{"source overlaps", func(c *call) { c.src = view(19, 4, 5) }, fft.ErrOverlap, "source"},
		{"kernel overlaps", func(c *call) { c.kernel = view(19, 2, 3) }, fft.ErrOverlap, "kernel"},
		{"repeated results", func(c *call) { c.dst = strided(t, buffer, 0, []int{4, 5}, []int{0, 1}) }, fft.ErrOverlap, "axis 0"},
		{"nil kernel", func(c *call) { c.kernel = nil }, dlpack.ErrClosed, "closed"},
		{"norm", func(c *call) { c.option = fft.WithNorm(fft.NormOrtho) }, fft.ErrOption, "WithNorm"},
		{"bank", func(c *call) { c.option = fft.WithBank(2) }, fft.ErrOption, "WithBank"},
		{"no room to pad", func(c *call) { c.option = fft.WithMemoryLimit(300) }, fft.ErrTooLarge, "limit is 300"},
		{"no room for tables", func(c *call) { c.option = fft.WithMemoryLimit(2000) }, fft.ErrTooLarge, "tables"},
	} {
		c := call{dst: view(0, 4, 5), src: view(30, 4, 5), kernel: view(60, 2, 3), mode: fft.ModeSame}
		test.edit(&c)
		checkError(t, test.name, fft.Convolve(c.dst, c.src, c.kernel, c.mode, c.option), test.want, test.mention)
		if !slices.Equal(buffer, filled[complex64](100, 7)) {
			t.Fatalf("%s: something was written", test.name)
		}
	}
	must(t, fft.Convolve(view(0, 0, 6), view(0, 0, 5), view(0, 2), fft.ModeFull))
}

func TestBadConvolveAxesCallsNameTheCauseAndWriteNothing(t *testing.T) {
	buffer := filled[complex64](100, 7)
	view := func(offset int, shape ...int) *dlpack.Tensor { return strided(t, buffer, offset, shape, nil) }
	for _, test := range []struct {
		name                string
		shape, kernel, axes []int
		want                error
		mention             string
	}{
		{"no axes", []int{4, 5}, []int{4, 3}, []int{}, fft.ErrAxes, "empty"},
		{"repeated axis", []int{4, 5}, []int{4, 3}, []int{1, -1}, fft.ErrAxes, "repeated"},
		{"axis out of range", []int{4, 5}, []int{4, 3}, []int{2}, fft.ErrAxes, "axis 2 is out of range"},
		{"scalar kernel", []int{4, 5}, nil, []int{1}, fft.ErrAxes, "rank 0"},
		{"kernel of more axes", []int{5}, []int{4, 3}, []int{0}, fft.ErrShape, "kernel of rank 2"},
		{"too few kernels", []int{4, 5}, []int{2, 3}, []int{1}, fft.ErrShape, "4 and 2 do not broadcast"},
		{"kernels for no items", []int{0, 5}, []int{2, 3}, []int{1}, fft.ErrShape, "0 and 2 do not broadcast"},
		{"no kernels", []int{1, 5}, []int{0, 3}, []int{1}, fft.ErrShape, "axis 0 of the kernel"},
		{"empty item", []int{4, 0}, []int{4, 3}, []int{1}, fft.ErrShape, "length 0"},
		{"empty axis that the kernel lacks", []int{0, 5}, []int{3}, []int{0, 1}, fft.ErrShape, "length 0"},
		{"neither fits", []int{2, 2, 5}, []int{3, 2, 3}, []int{0, 2}, fft.ErrShape, "fit within"},
	} {
		_, err := fft.ConvolvedShapeAxes(test.shape, test.kernel, test.axes, fft.ModeValid)
		checkError(t, test.name, err, test.want, test.mention)
		err = fft.ConvolveAxes(view(0, 4, 3), view(30, test.shape...), view(60, test.kernel...), test.axes, fft.ModeValid)
		checkError(t, test.name, err, test.want, test.mention)
	}
	last := []int{-1}
	err := fft.ConvolveAxes(view(0, 4, 5), view(30, 1, 5), view(60, 4, 3), last, fft.ModeSame)
	checkError(t, "a result for each kernel", err, fft.ErrShape, "mode same gives [1 5]")
	err = fft.ConvolveAxes(view(0, 4, 5), view(30, 4, 5), view(19, 4, 3), last, fft.ModeSame)
	checkError(t, "kernels overlap", err, fft.ErrOverlap, "kernel")
	must(t, fft.ConvolveAxes(view(0, 0, 7), view(30, 0, 5), view(60, 0, 3), last, fft.ModeFull))
	if !slices.Equal(buffer, filled[complex64](100, 7)) {
		t.Error("something was written")
	}
}

func TestManyKernelsNeedNoRoomForAllTheirResponses(t *testing.T) {
	const kernels, n = 256, 1024
	limit := fft.WithMemoryLimit(8 * kernels * n / 2)
	for _, items := range []int{1, 2} { // for each kernel
		c := convolveCase{[]int{items, kernels, n}, []int{kernels, n}, []int{2}, fft.ModeValid, false}
		got, err := convolved(t, c, filled[complex64](count(c.shape), 1), filled[complex64](count(c.kernel), 2), limit)
		must(t, err)
		if slices.ContainsFunc(got, func(z complex64) bool { return !(cmplx.Abs(complex128(z)-2*n) < 1e-2) }) {
			t.Errorf("%d items for each kernel: got %v", items, got)
		}
	}
}

func TestOversizedConvolveIsRefusedBeforeAllocating(t *testing.T) {
	const side = 1 << 13
	vast := strided(t, []complex128{1}, 0, []int{side, side}, []int{0, 0})
	dst := dense(t, []complex128{0}, 1, 1)
	_, bytes := allocated(func() {
		err := fft.Convolve(dst, vast, vast, fft.ModeValid, fft.WithMemoryLimit(2*16*side*side+1000))
		checkError(t, "8192×8192", err, fft.ErrTooLarge, "padded")
	})
	if bytes > 8<<20 {
		t.Errorf("refusing took %d bytes", bytes)
	}
}

func TestConvolvedShapeRefusesImpossibleLengths(t *testing.T) {
	for _, test := range []struct {
		shape, kernel []int
		want          error
		mention       string
	}{
		{[]int{-1, 4}, []int{2}, fft.ErrShape, "negative"},
		{[]int{4}, []int{-2}, fft.ErrShape, "-2"},
		{[]int{math.MaxInt}, []int{2}, fft.ErrTooLarge, "overflow"},
		{slices.Repeat([]int{1}, 65), []int{1}, fft.ErrShape, "rank 65"},
	} {
		_, err := fft.ConvolvedShape(test.shape, test.kernel, fft.ModeFull)
		checkError(t, test.mention, err, test.want, test.mention)
	}
}
