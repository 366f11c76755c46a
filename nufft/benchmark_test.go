package nufft_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/pages"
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

// onHugePages copies a slice to memory like that of a large NumPy array.
func onHugePages[T any](b testing.TB, x []T) []T {
	block, err := pages.Allocate(len(x) * int(unsafe.Sizeof(x[0])))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(block.Free)
	return append(unsafe.Slice((*T)(block.Data), len(x))[:0], x...)
}

func benchmark[T fft.Complex](b *testing.B, c nufft.Config, place layout, count int) {
	r := rand.New(rand.NewPCG(1, 1))
	points, modes, values := place(r, c.Modes, count), random[T](r, product(c.Modes)), random[T](r, count)
	p := newPlan[T](b, c, points)
	modes, values = onHugePages(b, modes), onHugePages(b, values)
	newModes, newValues := onHugePages(b, values), onHugePages(b, modes)
	measure := func(name string, run func() error) {
		b.Run(name, func(b *testing.B) {
			least := time.Hour
			for b.Loop() {
				start := time.Now()
				if err := run(); err != nil {
					b.Fatal(err)
				}
				least = min(least, time.Since(start))
			}
			b.ReportMetric(float64(least.Nanoseconds())/float64(count), "ns/point")
		})
	}
	b.Log(p)
	measure("plan", func() error { return newPlan[T](b, c, points).Close() })
	measure("forward", func() error { return p.Forward(newModes, modes) })
	measure("adjoint", func() error { return p.Adjoint(newValues, values) })
}
