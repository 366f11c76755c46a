package main

// -measure, -floor, some recipes and the vector product need what the public
// packages do not offer, so this file alone reaches the engine.

import (
	"math"
	"math/bits"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

const (
	// Package fft's default.
	memoryLimit = 512 << 20 << (3 * (bits.UintSize / 64))
	// A limit is the best of this many tries, since noise only ever slows one.
	rateTries, sweepTries = 3, 7
	// Small data is swept repeatedly up to this many bytes, to outlast the clock's own cost.
	sweepBytes = 8 << 20
	// Assembly cannot be preempted, so one call of the product's kernel covers no more than this.
	callBytes = 256 << 10
	// A smaller share of a product would not pay for its goroutine.
	shareBytes = 512 << 10
)

// measuredLibrary is dlfft with the recipe that the measuring planner picks.
func (s setup) measuredLibrary() peer.Library {
	planMeasured := func(b *workload.Buffer) (peer.Transform, error) {
		engine.SetMeasuring(true)
		defer engine.SetMeasuring(false)
		transform, err := engine.Lookup(problemOf(b), s.level, memoryLimit)
		if err != nil {
			return peer.Transform{}, err
		}
		src, dst := b.Ends()
		call := engine.Call{Dst: dst.Data(), Src: src.Data(), Items: 1, Scale: 1, Workers: s.workers, Limit: memoryLimit}
		if b.Op.IsFilter() {
			call.Prepared = transform.Adopt(b.Response(1, workload.Dense, 1/float64(b.Points())).Data(), memoryLimit)
		}
		run := func() error { return transform.Run(call) }
		return peer.Transform{Step: peer.Step{Run: run, Recipe: transform.String()}, Close: func() {}}, nil
	}
	return peer.Library{Name: "measured", Version: "dlfft, with the fastest recipe that timing found", Ops: workload.Ops(), Plan: planMeasured}
}

// recipe plans a problem, and leaves the plan in the cache for package fft to find.
func (s setup) recipe(problem *plan.Problem) (string, error) {
	transform, err := engine.Lookup(problem, s.level, memoryLimit)
	if err != nil {
		return "", err
	}
	return transform.String(), nil
}

// problemOf describes a buffer's operation as package fft does for tensors.
func problemOf(b *workload.Buffer) *plan.Problem {
	if !b.Op.IsFilter() {
		return transformProblem(b, b.Op == workload.RealInverse)
	}
	problem := describe(plan.Filter, b, b.Signal, b.Signal)
	if b.Op.IsReal() {
		problem.Operation = plan.RealFilter
	}
	for axis, stride := len(b.Sides), 1; axis > 0; axis-- {
		if a := &problem.Transform[axis-1]; a.Len > 1 {
			a.Response = stride
		}
		stride *= b.Spectrum.Shape[axis]
	}
	return problem
}

// transformProblem describes the way from a buffer's signal to its spectrum, or back.
func transformProblem(b *workload.Buffer, backward bool) *plan.Problem {
	switch {
	case b.Op == workload.Centered:
		return describe(plan.Centered, b, b.Signal, b.Signal)
	case !b.Op.IsReal():
		return describe(plan.Complex, b, b.Signal, b.Signal)
	case !backward:
		return describe(plan.RealForward, b, b.Spectrum, b.Signal)
	}
	problem := describe(plan.RealInverse, b, b.Signal, b.Spectrum)
	problem.InPlace = true
	return problem
}

func describe(op plan.Operation, b *workload.Buffer, dst, src workload.Array) *plan.Problem {
	problem := &plan.Problem{Operation: op, Double: b.Double}
	for i, length := range b.Shape() {
		axis := plan.Axis{Len: length}
		if length > 1 {
			axis.Src, axis.Dst = src.Strides[i], dst.Strides[i]
		}
		if i > 0 {
			problem.Transform = append(problem.Transform, axis)
		} else if length > 1 {
			problem.Batch = append(problem.Batch, axis)
		}
	}
	return problem
}

// vectorProduct is the [peer.Product] that a good compiler would make of a plain loop.
func (s setup) vectorProduct(data, response workload.Array) peer.Step {
	vector, scalar := kernelsAt(s.level, data.Double), kernelsAt(simd.Portable, data.Double)
	vectors := len(data.Memory) / vector.VectorBytes()
	shares := max(1, min(s.workers, len(data.Memory)/shareBytes))
	edge := func(share int) int { return int(int64(vectors)*int64(share)/int64(shares)) * vector.VectorBytes() }
	var jobs []func()
	for share := range shares {
		jobs = append(jobs, weigher(vector, data, response, edge(share), edge(share+1)))
	}
	tail := weigher(scalar, data, response, edge(shares), len(data.Memory))
	var others sync.WaitGroup
	run := func() error {
		for _, job := range jobs[1:] {
			others.Go(job)
		}
		jobs[0]()
		tail()
		others.Wait()
		return nil
	}
	return peer.Step{Run: run, Recipe: "dlfft's vector product"}
}

// weigher multiplies the whole vectors between two byte offsets.
func weigher(set *kernel.Set, data, response workload.Array, start, end int) func() {
	weigh, size := set.Find(kernel.MultiplyLanes, 1).Run, set.VectorBytes()
	nest := &kernel.Nest{Loops: [kernel.Depth]kernel.Loop{{Src: size, Dst: size, Table: size}, {Count: 1}, {Count: 1}}}
	return func() {
		for at := start; at < end; at += callBytes {
			nest.Loops[0].Count = min(end-at, callBytes) / size
			elements := unsafe.Pointer(&data.Memory[at])
			weigh(elements, elements, unsafe.Pointer(&response.Memory[at]), set.Constants[0], nest, 1)
		}
	}
}

func kernelsAt(level simd.Level, double bool) *kernel.Set {
	sealed, _ := simd.Kernels(level, double) // the level has passed simd.Check
	return kernel.Open(sealed)
}

// measureFloor finds both limits on one core, and shares them over the workers.
func (s setup) measureFloor(b *workload.Buffer, seconds float64) (*report.Floor, error) {
	transform, err := engine.Lookup(problemOf(b), s.level, memoryLimit)
	if err != nil {
		return nil, err
	}
	rate := 0.0
	for range rateTries {
		rate = max(rate, engine.VectorRate(s.level, b.Double))
	}
	cores := float64(min(s.workers, runtime.GOMAXPROCS(0)))
	arithmetic := transform.VectorOps() / rate / cores
	memory := 2 * sweepSeconds(s.level, b.Spectrum.Memory[:b.Spectrum.Bytes()]) / cores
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
