package dlpack_test

import (
	"fmt"
	"log"

	"github.com/dlfft/dlfft/dlpack"
)

// The green channel of a 2×2 image whose pixels are red, green, blue.
func ExampleFromStrided() {
	pixels := []float32{0, 1, 2, 10, 11, 12, 20, 21, 22, 30, 31, 32}
	green, err := dlpack.FromStrided(pixels, 1, []int{2, 2}, []int{6, 3})
	if err != nil {
		log.Fatal(err)
	}
	err = green.Borrow(func(v dlpack.View) error {
		fmt.Printf("%d×%d %v on %v, starting with %v\n", v.Len(0), v.Len(1), v.DType(), v.Device(), *(*float32)(v.Data()))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 2×2 float32 on cpu:0, starting with 1
}

// Interleaved floats, as Arrow stores them, become complex numbers in the same memory.
func ExampleTensor_AsComplex() {
	samples := []float32{1, 2, 3, 4}
	floats, err := dlpack.FromSlice(samples)
	if err != nil {
		log.Fatal(err)
	}
	numbers, err := floats.AsComplex()
	if err != nil {
		log.Fatal(err)
	}
	err = dlpack.Write(numbers, func(e *dlpack.Elements[complex64]) error {
		for _, z := range e.All() {
			*z *= 1i
		}
		return nil
	})
	fmt.Println(numbers, samples, err)
	// Output: complex64[2] on cpu:0 [-2 1 -4 3] <nil>
}
