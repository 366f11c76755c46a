package nufft_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/nufft"
)

// Benchmark is for profiling. bench_results/nufft.py times other libraries beside this one.
func Benchmark(b *testing.B) {
	for _, c := range []struct {
		modes  []int
		points int
	}{{[]int{500_000}, 2_000_000}, {[]int{256, 256}, 200_000}, {[]int{1024, 1024}, 2_000_000}, {[]int{96, 96, 96}, 1_000_000}} {
		for name, points := range map[string]layout{"uniform": uniform, "radial": radial} {
			name := fmt.Sprintf("%dD-%d/%s", len(c.modes), c.modes[0], name)
			b.Run(name+"/1e-4", func(b *testing.B) {
				benchmark[complex64](b, nufft.Config{Modes: c.modes, Tolerance: 1e-4}, points, c.points)
			})
			b.Run(name+"/1e-9", func(b *testing.B) {
				benchmark[complex128](b, nufft.Config{Modes: c.modes, Tolerance: 1e-9}, points, c.points)
			})
		}
	}
}

func benchmark[T fft.Complex](b *testing.B, c nufft.Config, place layout, count int) {
	r := rand.New(rand.NewPCG(1, 1))
	points, modes, values := place(r, c.Modes, count), random[T](r, product(c.Modes)), random[T](r, count)
	p := newPlan[T](b, c, points)
	newModes, newValues := both(b, p, modes, values)
	time := func(name string, run func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(count), "ns/point")
		})
	}
	b.Log(p)
	time("plan", func() error { _, err := nufft.NewPlan[T](c, points); return err })
	time("forward", func() error { return p.Forward(newModes, modes) })
	time("adjoint", func() error { return p.Adjoint(newValues, values) })
}
