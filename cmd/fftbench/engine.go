package main

// -measure and -floor need what the public packages do not offer, so this file alone reaches the engine.

import (
	"math"
	"runtime"
	"time"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

const (
	// The default recipe for the same case has already passed fft's memory limit.
	noLimit = math.MaxInt64
	// A limit is the best of this many tries, since noise only ever slows one.
	rateTries, sweepTries = 3, 7
	// Small data is swept repeatedly up to this many bytes, to outlast the clock's own cost.
	sweepBytes = 8 << 20
)

// measuredLibrary is dlfft with the recipe that the measuring planner picks.
func measuredLibrary(level simd.Level, workers int) peer.Library {
	planMeasured := func(b *workload.Buffer) (peer.Transform, error) {
		engine.SetMeasuring(true)
		defer engine.SetMeasuring(false)
		transform, err := engine.Lookup(problemOf(b.Case), level, noLimit)
		if err != nil {
			return peer.Transform{}, err
		}
		call := engine.Call{Dst: b.Data(), Src: b.Data(), Items: 1, Scale: 1, Workers: workers, Limit: noLimit}
		return peer.Transform{Recipe: transform.String(), Run: func() error { return transform.Run(call) }, Close: func() {}}, nil
	}
	return peer.Library{Name: "measured", Version: "dlfft, with the fastest recipe that timing found", Plan: planMeasured}
}

// problemOf describes a case as package fft does.
func problemOf(c workload.Case) *plan.Problem {
	problem := &plan.Problem{Double: c.Double}
	strides := c.Strides()
	for i, length := range c.Shape() {
		axis := plan.Axis{Len: length}
		if length > 1 {
			axis.Src, axis.Dst = strides[i], strides[i]
		}
		if i > 0 {
			problem.Transform = append(problem.Transform, axis)
		} else if length > 1 {
			problem.Batch = append(problem.Batch, axis)
		}
	}
	return problem
}

// measureFloor finds both limits on one core, and shares them over the workers.
func measureFloor(b *workload.Buffer, level simd.Level, workers int, seconds float64) (*report.Floor, error) {
	transform, err := engine.Lookup(problemOf(b.Case), level, noLimit)
	if err != nil {
		return nil, err
	}
	rate := 0.0
	for range rateTries {
		rate = max(rate, engine.VectorRate(level, b.Double))
	}
	cores := float64(min(workers, runtime.GOMAXPROCS(0)))
	arithmetic := transform.VectorOps() / rate / cores
	memory := 2 * sweepSeconds(level, b.Memory[:b.Bytes()]) / cores
	return &report.Floor{ArithmeticSeconds: arithmetic, MemorySeconds: memory, Distance: seconds / max(arithmetic, memory)}, nil
}

func sweepSeconds(level simd.Level, data []byte) float64 {
	repeats := max(1, sweepBytes/len(data))
	best := time.Duration(math.MaxInt64)
	for range sweepTries {
		start := time.Now()
		for range repeats {
			engine.Sweep(level, data)
		}
		best = min(best, time.Since(start))
	}
	return max(best, 1).Seconds() / float64(repeats)
}
