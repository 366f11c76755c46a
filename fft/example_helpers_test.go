package fft_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

func ExampleConvolve() {
	// A batch of two signals, and one kernel for both.
	src, errSrc := dlpack.FromSlice([]float64{1, 2, 3, 4, 1, 1, 1, 1}, 2, 4)
	kernel, errKernel := dlpack.FromSlice([]float64{1, 10, 100})
	if err := errors.Join(errSrc, errKernel); err != nil {
		log.Fatal(err)
	}
	for _, mode := range []fft.Mode{fft.ModeFull, fft.ModeSame, fft.ModeValid} {
		shape, err := fft.ConvolvedShape(src.Shape(), kernel.Shape(), mode)
		if err != nil {
			log.Fatal(err)
		}
		result := make([]float64, shape[0]*shape[1])
		dst, err := dlpack.FromSlice(result, shape...)
		if err != nil {
			log.Fatal(err)
		}
		if err := fft.Convolve(dst, src, kernel, mode); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v: %.0f %.0f\n", mode, result[:shape[1]], result[shape[1]:])
	}
	// Output:
	// full: [1 12 123 234 340 400] [1 11 111 111 110 100]
	// same: [12 123 234 340] [11 111 111 110]
	// valid: [123 234] [111 111]
}

func ExampleShift() {
	frequencies, err := fft.Frequencies(5, 0.1) // in hertz, for samples 0.1 s apart
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(frequencies)

	axis, err := dlpack.FromSlice(frequencies)
	if err != nil {
		log.Fatal(err)
	}
	if err := fft.Shift(axis, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(frequencies)
	// Output:
	// [0 2 4 -4 -2]
	// [-4 -2 0 2 4]
}

func ExampleNextFastLen() {
	signal := make([]complex64, 1021) // a prime length
	n, err := fft.NextFastLen(len(signal))
	if err != nil {
		log.Fatal(err)
	}
	signal = append(signal, make([]complex64, n-len(signal))...)
	fmt.Println(len(signal))
	// Output: 1024
}

func ExampleWarmCache() {
	fft.ClearCache()
	if err := fft.WarmCache[complex64]([]int{3, 48, 64}, []int{-2, -1}); err != nil {
		log.Fatal(err)
	}
	frames, err := dlpack.FromSlice(make([]complex64, 3*48*64), 3, 48, 64)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(fft.Forward2D(frames), fft.Inverse2D(frames)); err != nil {
		log.Fatal(err)
	}
	info := fft.InspectCache()
	fmt.Println("plans:", info.Plans, "hits:", info.Hits)
	// Output: plans: 1 hits: 2
}
