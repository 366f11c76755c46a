package fft_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

// show prints values on one line. Adding zero turns −0 into 0.
func show(values []complex64) {
	tidy := make([]complex64, len(values))
	for i, v := range values {
		tidy[i] = complex(real(v)+0, imag(v)+0)
	}
	fmt.Println(tidy)
}

func ExampleForward2D() {
	data := []complex64{
		1, 2, 3, 4, // the first 2×2 plane
		1, 1, 1, 1, // the second
	}
	t, err := dlpack.FromSlice(data, 2, 2, 2)
	if err != nil {
		log.Fatal(err)
	}
	if err := fft.Forward2D(t); err != nil {
		log.Fatal(err)
	}
	show(data[:4])
	show(data[4:])
	// Output:
	// [(10+0i) (-2+0i) (-4+0i) (0+0i)]
	// [(4+0i) (0+0i) (0+0i) (0+0i)]
}

// A destination with swapped strides receives the spectrum transposed.
func ExampleForward() {
	src, err := dlpack.FromSlice([]complex64{1, 2, 3, 4}, 2, 2)
	if err != nil {
		log.Fatal(err)
	}
	spectrum := make([]complex64, 4)
	dst, err := dlpack.FromStrided(spectrum, 0, []int{2, 2}, []int{1, 2})
	if err != nil {
		log.Fatal(err)
	}
	if err := fft.Forward(dst, src, nil); err != nil {
		log.Fatal(err)
	}
	show(spectrum)
	// Output: [(10+0i) (-4+0i) (-2+0i) (0+0i)]
}

func ExampleNewPlan() {
	plan, err := fft.NewPlan[complex64]([]int{4}, nil, fft.WithNorm(fft.NormOrtho))
	if err != nil {
		log.Fatal(err)
	}
	data := []complex64{
		1, 1, 1, 1, // the first item
		0, 2, 0, 0, // the second
	}
	if err := plan.Forward(data, data); err != nil {
		log.Fatal(err)
	}
	show(data[:4])
	show(data[4:])

	err = plan.Forward(data[:6], data[:6])
	fmt.Println(errors.Is(err, fft.ErrShape), err)
	// Output:
	// [(2+0i) (0+0i) (0+0i) (0+0i)]
	// [(1+0i) (0-1i) (-1+0i) (0+1i)]
	// true bad shape: 6 elements are no whole number of items of 4
}

func ExampleFFT() {
	spectrum, err := fft.FFT([]complex64{1, 2, 3, 4})
	if err != nil {
		log.Fatal(err)
	}
	signal, err := fft.IFFT(spectrum)
	if err != nil {
		log.Fatal(err)
	}
	show(spectrum)
	show(signal)
	// Output:
	// [(10+0i) (-2+2i) (-2+0i) (-2-2i)]
	// [(1+0i) (2+0i) (3+0i) (4+0i)]
}

func ExampleRFFT() {
	signal := []float32{1, 2, 3, 4}
	spectrum, err := fft.RFFT[complex64](signal)
	if err != nil {
		log.Fatal(err)
	}
	show(spectrum)

	spectrum[0] = 0 // takes the mean away
	signal, err = fft.IRFFT[float32](spectrum, len(signal))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(signal)
	// Output:
	// [(10+0i) (-2+2i) (-2+0i)]
	// [-1.5 -0.5 0.5 1.5]
}

func ExampleForwardReal() {
	// Each row of 4 reals is padded to 6, which leaves room for its 3 bins.
	data := []float32{
		1, 2, 3, 4, 0, 0,
		1, 1, 1, 1, 0, 0,
	}
	buffer, err := dlpack.FromSlice(data, 2, 6)
	if err != nil {
		log.Fatal(err)
	}
	rows, err := buffer.Slice(-1, 0, 4, 1)
	if err != nil {
		log.Fatal(err)
	}
	spectra, err := buffer.AsComplex()
	if err != nil {
		log.Fatal(err)
	}
	if err := fft.ForwardReal(spectra, rows, []int{-1}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(spectra.Shape(), "sums:", data[0], data[6], "first row's bin 1:", complex(data[2], data[3]))
	// Output: [2 3] sums: 10 4 first row's bin 1: (-2+2i)
}

func ExampleNewRealPlan() {
	plan, err := fft.NewRealPlan[float32, complex64]([]int{4}, nil)
	if err != nil {
		log.Fatal(err)
	}
	spectrum := make([]complex64, plan.SpectrumShape()[0])
	if err := plan.Forward(spectrum, []float32{1, 2, 3, 4}); err != nil {
		log.Fatal(err)
	}
	show(spectrum)

	spectrum[0] = 0 // takes the mean away
	padded, err := plan.InverseInPlace(spectrum)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(padded[:4])
	// Output:
	// [(10+0i) (-2+2i) (-2+0i)]
	// [-1.5 -0.5 0.5 1.5]
}

func ExampleWithCentered() {
	spectrum, err := fft.FFT([]complex64{1, 1, 1, 1}, fft.WithCentered())
	if err != nil {
		log.Fatal(err)
	}
	show(spectrum)
	// Output: [(0+0i) (0+0i) (4+0i) (0+0i)]
}

func ExampleNewRealFilter() {
	kernels := []float32{
		0.5, 0.5, 0, 0, // the mean of each element and the one before
		1, -1, 0, 0, // their difference
	}
	bank, err := fft.NewRealFilter(kernels, []int{4}, fft.WithBank(2))
	if err != nil {
		log.Fatal(err)
	}
	results := make([]float32, 2*4)
	if err := bank.Apply(results, []float32{2, 4, 8, 16}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[:4], results[4:])
	// Output: [9 3 6 12] [-14 2 4 8]
}

func ExampleApplyResponse() {
	field := []complex64{1, 2, 3, 4}
	delay := []complex64{1, -1i, -1, 1i} // by one element
	if err := fft.ApplyResponse(field, field, delay, []int{4}); err != nil {
		log.Fatal(err)
	}
	show(field)
	// Output: [(4+0i) (1+0i) (2+0i) (3+0i)]
}
