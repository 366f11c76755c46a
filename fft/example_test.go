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
