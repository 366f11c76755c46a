package fft_test

import (
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

// Part of a gonum matrix is transformed where it lies.
func Example_gonumCDense() {
	whole := mat.NewCDense(2, 3, []complex128{
		1, 2, 99,
		3, 5, 99,
	})
	m := whole.Slice(0, 2, 0, 2).(*mat.CDense)

	raw := m.RawCMatrix()
	t, err := dlpack.FromStrided(raw.Data, 0, []int{raw.Rows, raw.Cols}, []int{raw.Stride, 1})
	if err != nil {
		log.Fatal(err)
	}
	if err := fft.Forward2D(t); err != nil {
		log.Fatal(err)
	}
	for row := range 2 {
		fmt.Println(real(whole.At(row, 0)), real(whole.At(row, 1)), real(whole.At(row, 2)))
	}
	// Output:
	// 11 -3 99
	// -5 1 99
}

// A real gonum matrix is read where it lies, and its half spectrum written to a complex one.
func Example_gonumDense() {
	m := mat.NewDense(2, 4, []float64{
		1, 2, 3, 5,
		1, 1, 2, 4,
	})
	rows, cols := m.Dims()
	spectrum := mat.NewCDense(rows, cols/2+1, nil)

	in, out := m.RawMatrix(), spectrum.RawCMatrix()
	src, errSrc := dlpack.FromStrided(in.Data, 0, []int{in.Rows, in.Cols}, []int{in.Stride, 1})
	dst, errDst := dlpack.FromStrided(out.Data, 0, []int{out.Rows, out.Cols}, []int{out.Stride, 1})
	if err := errors.Join(errSrc, errDst); err != nil {
		log.Fatal(err)
	}
	if err := fft.ForwardReal(dst, src, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("sum %.0f, first harmonic of the rows %.0f\n", real(spectrum.At(0, 0)), spectrum.At(0, 1))
	// Output: sum 19, first harmonic of the rows (-3+6i)
}
