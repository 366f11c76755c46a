//go:build cgo && unix

package cproducer_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/cproducer"
)

type spec = cproducer.Spec

const (
	page = 4096
	// tolerance is the promised relative L2 error in complex64.
	tolerance = 3e-7
)

// fillRandomly fills data and returns a copy.
func fillRandomly(t *testing.T, data []complex64) []complex64 {
	const seed = 1
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range data {
		data[i] = complex(2*random.Float32()-1, 2*random.Float32()-1)
	}
	return slices.Clone(data)
}

// planeError compares got with gonum's transform of input. Both hold the plane's elements at index(row, column).
func planeError(got, input []complex64, rows, columns int, index func(row, column int) int) float64 {
	plane := make([][]complex128, rows)
	alongRow := fourier.NewCmplxFFT(columns)
	for r := range plane {
		plane[r] = make([]complex128, columns)
		for c := range columns {
			plane[r][c] = complex128(input[index(r, c)])
		}
		alongRow.Coefficients(plane[r], plane[r])
	}
	var difference, norm float64
	alongColumn, column := fourier.NewCmplxFFT(rows), make([]complex128, rows)
	for c := range columns {
		for r := range rows {
			column[r] = plane[r][c]
		}
		for r, want := range alongColumn.Coefficients(column, column) {
			difference += squared(complex128(got[index(r, c)]) - want)
			norm += squared(want)
		}
	}
	return math.Sqrt(difference / norm)
}

func squared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func closeAndWantOneDelete(t *testing.T, h *cproducer.Handle, tensor *dlpack.Tensor) {
	t.Helper()
	before := h.Deletes()
	if err := tensor.Close(); err != nil || before != 0 || h.Deletes() != 1 {
		t.Errorf("Close gave %v, and took the deleter from %d calls to %d", err, before, h.Deletes())
	}
}

func TestBatchThatCAllocatedIsTransformedInPlaceAndReleasedOnce(t *testing.T) {
	const batch, side = 64, 256
	h := cproducer.New(t, spec{Shape: []int64{batch, side, side}, Bytes: batch * side * side * 8})
	data := cproducer.Memory[complex64](h, 0)
	input := fillRandomly(t, data)
	tensor := h.MustImport(t)
	if err := fft.Forward2D(tensor); err != nil {
		t.Fatal(err)
	}
	for item := range batch {
		index := func(row, column int) int { return (item*side+row)*side + column }
		if e := planeError(data, input, side, side, index); !(e <= tolerance) {
			t.Errorf("plane %d has relative error %.2g", item, e)
		}
	}
	closeAndWantOneDelete(t, h, tensor)
	if err := fft.Forward2D(tensor); !errors.Is(err, dlpack.ErrClosed) {
		t.Errorf("a transform after Close gave %v", err)
	}
}

func TestLayoutsAreTransformedInTheProducersBufferAndGapsAreLeft(t *testing.T) {
	const batch, rows, columns = 2, 3, 4
	for name, test := range map[string]struct {
		strides      []int64
		first, shift int // in elements, and in further bytes
		legacy       bool
		device       dlpack.DeviceType
	}{
		"byte offset 16":     {strides: []int64{12, 4, 1}, first: 2},
		"address 4 mod 64":   {strides: []int64{12, 4, 1}, shift: 4},
		"legacy handle":      {strides: []int64{12, 4, 1}, legacy: true},
		"pinned host memory": {strides: []int64{12, 4, 1}, device: dlpack.CUDAHost},
		"every second plane": {strides: []int64{24, 4, 1}},
		"padded rows":        {strides: []int64{21, 7, 1}},
		"Fortran order":      {strides: []int64{1, 2, 6}},
		"reversed axes":      {strides: []int64{-12, -4, -1}, first: 23},
		"channels last":      {strides: []int64{1, 8, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			h := cproducer.New(t, spec{
				Shape: []int64{batch, rows, columns}, Strides: test.strides, ByteOffset: uint64(8*test.first + test.shift),
				Bytes: page, Legacy: test.legacy, Device: dlpack.Device{Type: test.device},
			})
			data := cproducer.Memory[complex64](h, test.shift)
			input := fillRandomly(t, data)
			tensor := h.MustImport(t)
			if err := fft.Forward2D(tensor); err != nil {
				t.Fatal(err)
			}
			inside := map[int]bool{}
			for item := range batch {
				index := func(row, column int) int {
					i := test.first + item*int(test.strides[0]) + row*int(test.strides[1]) + column*int(test.strides[2])
					inside[i] = true
					return i
				}
				if e := planeError(data, input, rows, columns, index); !(e <= tolerance) {
					t.Errorf("plane %d has relative error %.2g", item, e)
				}
			}
			for i := range data {
				if !inside[i] && data[i] != input[i] {
					t.Fatalf("element %d, outside the tensor, changed", i)
				}
			}
			closeAndWantOneDelete(t, h, tensor)
		})
	}
}

func TestUnsuitableHandlesAreRefusedByTheTransformAndLeftOpen(t *testing.T) {
	square := []int64{4, 4}
	for name, test := range map[string]struct {
		spec
		sentinel error
		mention  string
	}{
		"read-only":   {spec{Shape: square, Flags: cproducer.ReadOnly}, fft.ErrReadOnly, "read-only"},
		"CUDA":        {spec{Shape: square, Device: dlpack.Device{Type: 2, ID: 1}, Address: 16}, fft.ErrDevice, "cuda:1"},
		"complex32":   {spec{Shape: square, DType: dlpack.DType{Code: dlpack.Complex, Bits: 32, Lanes: 1}}, fft.ErrDType, "complex32"},
		"two lanes":   {spec{Shape: square, DType: dlpack.DType{Code: dlpack.Complex, Bits: 64, Lanes: 2}}, fft.ErrDType, "complex64x2"},
		"unknown":     {spec{Shape: square, DType: dlpack.DType{Code: 99, Bits: 64, Lanes: 1}}, fft.ErrDType, "code 99"},
		"real":        {spec{Shape: square, DType: dlpack.DTypeOf[float64]()}, fft.ErrDType, "float64"},
		"misaligned":  {spec{Shape: square, ByteOffset: 2}, fft.ErrAlignment, "align"},
		"zero stride": {spec{Shape: square, Strides: []int64{0, 1}}, fft.ErrOverlap, "overlap"},
		"windows":     {spec{Shape: square, Strides: []int64{2, 1}}, fft.ErrOverlap, "overlap"},
		"empty axis":  {spec{Shape: []int64{4, 0, 4}}, fft.ErrShape, "axis"},
	} {
		t.Run(name, func(t *testing.T) {
			test.Bytes = page
			h := cproducer.New(t, test.spec)
			data := cproducer.Memory[complex64](h, 0)
			input := fillRandomly(t, data)
			tensor := h.MustImport(t)
			if err := fft.Forward2D(tensor); !errors.Is(err, test.sentinel) || !strings.Contains(err.Error(), test.mention) {
				t.Errorf("got error %v, want %q mentioning %q", err, test.sentinel, test.mention)
			}
			if !slices.Equal(data, input) {
				t.Error("the refused call wrote to the tensor")
			}
			closeAndWantOneDelete(t, h, tensor)
		})
	}
}

func TestEmptyBatchWithNullDataSucceeds(t *testing.T) {
	h := cproducer.New(t, spec{Shape: []int64{0, 4, 4}, Strides: []int64{0, 0, 0}})
	tensor := h.MustImport(t)
	if err := fft.Forward2D(tensor); err != nil {
		t.Error(err)
	}
	closeAndWantOneDelete(t, h, tensor)
}

func TestCloseDuringATransformPutsOffTheDeleter(t *testing.T) {
	// Close can land between two transforms, so try until it has landed inside several.
	const wanted, attempts = 5, 1000
	landed := 0
	for attempt := 0; attempt < attempts && landed < wanted; attempt++ {
		if closeWhileTransforming(t) {
			landed++
		}
	}
	if landed < wanted {
		t.Errorf("the deleter was put off in only %d of %d attempts", landed, attempts)
	}
}

// closeWhileTransforming closes a read-only source that another goroutine keeps
// transforming, and reports whether a transform was in progress.
func closeWhileTransforming(t *testing.T) bool {
	const batch, side = 4, 128
	h := cproducer.New(t, spec{Shape: []int64{batch, side, side}, Bytes: batch * side * side * 8, Flags: cproducer.ReadOnly})
	for item := range batch {
		cproducer.Memory[complex64](h, 0)[item*side*side] = 1
	}
	src := h.MustImport(t)
	result := make([]complex64, batch*side*side)
	dst, err := dlpack.FromSlice(result, batch, side, side)
	if err != nil {
		t.Fatal(err)
	}
	transform := func() error { return fft.Forward(dst, src, []int{1, 2}, fft.WithWorkers(2)) }
	started, stopped := make(chan struct{}), make(chan error)
	go func() {
		err := transform()
		close(started)
		for err == nil {
			err = transform()
		}
		stopped <- err
	}()
	<-started
	if err := src.Close(); err != nil {
		t.Error(err)
	}
	putOff := h.Deletes() == 0
	if err := <-stopped; !errors.Is(err, dlpack.ErrClosed) || h.Deletes() != 1 {
		t.Fatalf("the transforms ended with %v, and the deleter ran %d times", err, h.Deletes())
	}
	if i := slices.IndexFunc(result, func(z complex64) bool { return !(squared(complex128(z-1)) <= tolerance*tolerance) }); i >= 0 {
		t.Fatalf("element %d of an impulse's spectrum is %v", i, result[i])
	}
	return putOff
}
