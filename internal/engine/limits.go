package engine

import (
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/simd"
)

// The two floors under a transform's time: its arithmetic, and sweeps of its data.

// VectorOps counts the arithmetic vector instructions for one item of the problem.
func (t *Transform) VectorOps() float64 {
	var ops float64
	for i, p := range t.phases {
		usual := p.groups[0]
		for _, pass := range usual.passes {
			ops += pass.arithmetic / float64(usual.size) * float64(recipe.Volume(t.recipe.Phases[i].Items))
		}
	}
	return ops
}

// VectorRate measures one core's multiply-add instructions a second. It is 0 for an unusable level.
func VectorRate(level simd.Level, double bool) float64 {
	const duration, bodies = 20 * time.Millisecond, 1000
	sealed, err := simd.Kernels(level, double)
	if err != nil || simd.Check(level) != nil {
		return 0
	}
	burn := kernel.Open(sealed).Find(kernel.Burn, 1)
	zeros := kernel.Aligned(kernel.MaxRadix * kernel.LineBytes)
	nest := kernel.Nest{SrcStride: kernel.LineBytes, DstStride: kernel.LineBytes, Loops: [...]kernel.Loop{{Count: bodies}, {Count: 1}, {Count: 1}}}
	fastest := duration
	for begin := time.Now(); time.Since(begin) < duration; {
		start := time.Now()
		burn.Run(zeros, zeros, nil, nil, &nest, 1)
		if took := time.Since(start); took > 0 {
			fastest = min(fastest, took)
		}
	}
	return float64(bodies*burn.Arithmetic) / fastest.Seconds()
}

// Sweep reads the whole vectors of data and writes them back unchanged.
func Sweep(level simd.Level, data []byte) {
	sealed, err := simd.Kernels(level, true)
	if err != nil || simd.Check(level) != nil {
		return
	}
	set := kernel.Open(sealed)
	vector := set.VectorBytes()
	for len(data) >= vector {
		count := min(len(data), maxCallBytes) / vector
		nest := kernel.Nest{Loops: [...]kernel.Loop{{Count: count, Src: vector, Dst: vector}, {Count: 1}, {Count: 1}}}
		set.Find(kernel.Plain, 1).Run(unsafe.Pointer(&data[0]), unsafe.Pointer(&data[0]), nil, nil, &nest, 1)
		data = data[count*vector:]
	}
}
