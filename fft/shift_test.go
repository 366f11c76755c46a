package fft_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/guard"
)

// shiftedIndex is where Shift puts the element of a row-major index.
func shiftedIndex(p problem, index int) (moved int) {
	step := 1
	for axis, n := range slices.Backward(p.shape) {
		i := index / step % n
		if slices.Contains(p.axes, axis) {
			i = (i + n/2) % n
		}
		moved, step = moved+i*step, step*n
	}
	return moved
}

// checkShift compares whole buffers, so gaps must stay as they were.
func checkShift[T dlpack.Element](t *testing.T, p problem, l layout, side guard.Side, next func() T) {
	t.Helper()
	places := l.positions(p.shape)
	buffer := guard.Slice[T](t, slices.Max(places)+1, side)
	for i := range buffer {
		buffer[i] = next()
	}
	original, want := slices.Clone(buffer), slices.Clone(buffer)
	for i, place := range places {
		want[places[shiftedIndex(p, i)]] = original[place]
	}
	tensor, err := dlpack.FromStrided(buffer, l.offset, p.shape, l.strides)
	must(t, err)
	if must(t, fft.Shift(tensor, p.axes)); !slices.Equal(buffer, want) {
		t.Fatalf("%T, %v, strides %v: Shift is wrong", buffer, p, l.strides)
	}
	if must(t, fft.InverseShift(tensor, p.axes)); !slices.Equal(buffer, original) {
		t.Fatalf("%T, %v, strides %v: InverseShift does not undo Shift", buffer, p, l.strides)
	}
}

func checkShiftOfEverySize(t *testing.T, random *rand.Rand, p problem, l layout) {
	t.Helper()
	side := guard.Side(random.IntN(2))
	checkShift(t, p, l, side, func() uint8 { return uint8(random.Uint32()) })
	checkShift(t, p, l, side, func() int16 { return int16(random.Uint32()) })
	checkShift(t, p, l, side, random.Float32)
	checkShift(t, p, l, side, random.Int64)
	checkShift(t, p, l, side, func() complex128 { return complex(random.Float64(), random.Float64()) })
}

func TestShiftMovesEveryElementOfSmallPlanesAndLongRows(t *testing.T) {
	random := newRandom(t)
	shapes := sized([][]int{{3, 1031}}, []int{5, 9001}, []int{2, 10000}, []int{4099, 3})
	for i := range 36 {
		shapes = append(shapes, []int{1 + i/6, 1 + i%6})
	}
	for _, shape := range shapes {
		for _, sign := range []int{1, -1} {
			checkShiftOfEverySize(t, random, planes(shape...), spanning(shape, sign*shape[1], sign))
		}
	}
}

func TestShiftMovesEveryElementOfRandomViews(t *testing.T) {
	random := newRandom(t)
	for range repeats(20, 600) {
		p := randomProblem(random, 2000)
		checkShiftOfEverySize(t, random, p, randomLayout(random, p.shape, false))
	}
}

func TestShiftTakesNegativeAxesAndEmptyTensors(t *testing.T) {
	for _, test := range []struct{ axes, want []int }{
		{nil, []int{5, 3, 4, 2, 0, 1}}, {[]int{-1}, []int{2, 0, 1, 5, 3, 4}}, {[]int{-2}, []int{3, 4, 5, 0, 1, 2}},
	} {
		data := []int{0, 1, 2, 3, 4, 5}
		if must(t, fft.Shift(dense(t, data, 2, 3), test.axes)); !slices.Equal(data, test.want) {
			t.Errorf("axes %v: got %v, want %v", test.axes, data, test.want)
		}
		must(t, fft.Shift(dense(t, []int{}, 0, 3), test.axes))
	}
}

func TestShiftScratchIsBounded(t *testing.T) {
	line := dense(t, make([]complex64, 1<<18+1))
	if _, bytes := allocated(func() { must(t, fft.Shift(line, nil)) }); bytes > 16<<10 {
		t.Errorf("shifting took %d bytes", bytes)
	}
}

func TestBadShiftsNameTheCauseAndWriteNothing(t *testing.T) {
	data := []complex64{0, 1, 2, 3, 4, 5}
	plane := dense(t, data, 2, 3)
	for _, test := range []struct {
		tensor  *dlpack.Tensor
		axes    []int
		want    error
		mention string
	}{
		{plane, []int{}, fft.ErrAxes, "empty"},
		{plane, []int{0, 2}, fft.ErrAxes, "axis 2"},
		{plane, []int{1, -1}, fft.ErrAxes, "repeated"},
		{strided(t, data, 0, []int{3, 3}, []int{1, 1}), nil, fft.ErrOverlap, "stride 1"},
		{nil, nil, dlpack.ErrClosed, "closed"},
	} {
		checkError(t, "Shift", fft.Shift(test.tensor, test.axes), test.want, test.mention)
		checkError(t, "InverseShift", fft.InverseShift(test.tensor, test.axes), test.want, test.mention)
		if !slices.Equal(data, []complex64{0, 1, 2, 3, 4, 5}) {
			t.Fatalf("%s: something was written", test.mention)
		}
	}
}
