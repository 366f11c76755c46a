package main

// The two floors under a transform's time: its arithmetic, and sweeps of its data.

import (
	"math"
	"runtime"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/tuning"
)

const (
	// A limit is the best of this many tries, since noise only ever slows one.
	rateTries, sweepTries = 3, 7
	// Small data is swept repeatedly up to this many bytes, to outlast the clock's own cost.
	sweepBytes = 8 << 20
)

// measureFloor finds both limits on one core, and shares them over the workers.
func (s setup) measureFloor(b *workload.Buffer, seconds float64) (*report.Floor, error) {
	transform, leaves, err := tuning.Profiled(problemOf(b), s.level, memoryLimit)
	if b.Reserve(1); err == nil {
		err = s.runner(transform, b)()
	}
	if err != nil {
		return nil, err
	}
	operations, rate := 0.0, 0.0
	for _, leaf := range leaves {
		operations += leaf.Arithmetic * float64(leaf.Runs.Load())
	}
	for range rateTries {
		rate = max(rate, vectorRate(kernelsAt(s.level, b.Double)))
	}
	cores := float64(min(s.workers, runtime.GOMAXPROCS(0)))
	arithmetic := operations / rate / cores
	size := b.Spectrum.Bytes()
	memory := twoSweepSeconds(kernelsAt(s.level, true), b.Spectrum.Memory[:size], b.Signal.Memory[:size]) / cores
	return &report.Floor{ArithmeticSeconds: arithmetic, MemorySeconds: memory, Distance: seconds / max(arithmetic, memory)}, nil
}

// twoSweepSeconds times a sweep from src to dst, which may be the same, and then one of dst in place.
func twoSweepSeconds(set *kernel.Set, dst, src []byte) float64 {
	repeats := max(1, sweepBytes/2/len(dst))
	best := time.Duration(math.MaxInt64)
	for range sweepTries {
		start := time.Now()
		for range repeats {
			sweep(set, dst, src)
			sweep(set, dst, dst)
		}
		best = min(best, time.Since(start))
	}
	return max(best, 1).Seconds() / float64(repeats)
}

// sweep copies the whole vectors of src to dst, which has the same length.
func sweep(set *kernel.Set, dst, src []byte) {
	vector, nest := set.VectorBytes(), &kernel.Nest{Loops: [...]kernel.Loop{{}, {Count: 1}, {Count: 1}}}
	for len(dst) >= vector {
		nest.Loops[0] = kernel.Loop{Count: min(len(dst), callBytes) / vector, Src: vector, Dst: vector}
		set.Find(kernel.Plain, 1).Run(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), nil, nil, nest, 1, nil)
		done := nest.Loops[0].Count * vector
		dst, src = dst[done:], src[done:]
	}
}

// vectorRate measures one core's multiply-add instructions a second.
func vectorRate(set *kernel.Set) float64 {
	const duration, bodies = 20 * time.Millisecond, 1000
	burn, zeros := set.Find(kernel.Burn, 1), pages.FromHeap(kernel.MaxRadix*kernel.LineBytes)
	nest := kernel.Nest{SrcStride: kernel.LineBytes, DstStride: kernel.LineBytes, Loops: [...]kernel.Loop{{Count: bodies}, {Count: 1}, {Count: 1}}}
	fastest := duration
	for begin := time.Now(); time.Since(begin) < duration; {
		start := time.Now()
		burn.Run(zeros, zeros, nil, nil, &nest, 1, nil)
		if took := time.Since(start); took > 0 {
			fastest = min(fastest, took)
		}
	}
	return float64(bodies*burn.Arithmetic) / fastest.Seconds()
}
