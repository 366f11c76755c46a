package fft_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

func ExampleChain() {
	// The power in three overlapping frames of 16-bit samples: a constant, and then the highest tone.
	samples := []int16{1, 1, 1, 1, 1, -1, 1, -1}
	power := make([]float32, 3*3)
	frames, errFrames := dlpack.FromStrided(samples, 0, []int{3, 4}, []int{2, 1})
	window, errWindow := dlpack.FromSlice([]float32{0.5, 0.5, 0.5, 0.5})
	dst, errDst := dlpack.FromSlice(power, 3, 3)
	if err := errors.Join(errFrames, errWindow, errDst); err != nil {
		log.Fatal(err)
	}
	spectrogram := fft.NewChain([]int{-1}).Multiply("window").RFFT().Abs2()
	if err := spectrogram.Run(dst, frames, fft.Operands{"window": window}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %.1f %.1f\n", power[:3], power[3:6], power[6:])
	// Output: [4.0 0.0 0.0] [1.0 1.0 1.0] [0.0 0.0 4.0]
}

func ExampleConvolver() {
	smooth, err := fft.NewConvolver([]float64{0.25, 0.5, 0.25}, []int{3}, []int{4}, fft.ModeSame, fft.WithEdge(fft.EdgeNearest))
	if err != nil {
		log.Fatal(err)
	}
	result := make([]float64, 4)
	if err := smooth.Apply(result, []float64{4, 4, 8, 8}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", result)
	// Output: [4.0 5.0 7.0 8.0]
}
