package nufft_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/dlfft/dlfft/nufft"
)

// This finds the frequency of a signal that was sampled at irregular times.
func Example() {
	random := rand.New(rand.NewPCG(1, 2))
	times, samples := make([]float64, 500), make([]complex128, 500)
	for j := range times {
		times[j] = 2 * math.Pi * random.Float64()
		samples[j] = cmplx.Rect(1, -17*times[j])
	}

	plan, err := nufft.NewPlan[complex128](nufft.Config{Modes: []int{64}, Tolerance: 1e-9}, [][]float64{times})
	if err != nil {
		log.Fatal(err)
	}
	modes := make([]complex128, 64)
	if err := plan.Adjoint(modes, samples); err != nil {
		log.Fatal(err)
	}

	for i, mode := range modes {
		if cmplx.Abs(mode) > 250 {
			fmt.Printf("mode %d has %.3f\n", i-32, cmplx.Abs(mode))
		}
	}
	// Output: mode 17 has 500.000
}
