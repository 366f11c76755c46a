package fft_test

import (
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

// BenchmarkCall times one short line, and then its share of a batch. The difference is the call's fixed cost.
func BenchmarkCall(b *testing.B) {
	const n, batch = 64, 32
	data := make([]complex64, batch*n)
	plan, err := fft.NewPlan[complex64]([]int{n}, nil)
	must(b, err)
	line, err := dlpack.FromSlice(data[:n], n)
	must(b, err)
	b.Cleanup(func() { must(b, line.Close()) })
	for _, c := range []struct {
		name  string
		lines int
		call  func() error
	}{
		{"plan", 1, func() error { return plan.Forward(data[:n], data[:n]) }},
		{"tensor", 1, func() error { return fft.Forward(line, line, nil) }},
		{"batch", batch, func() error { return plan.Forward(data, data) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if err := c.call(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*c.lines), "ns/line")
		})
	}
}
