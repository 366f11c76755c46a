package main

// -measure, some recipes and the vector product need what the public packages
// do not offer, and reach the engine here, as -floor and -profile do.

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/internal/cache"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

const (
	// Package fft's default.
	memoryLimit = 512 << 20 << (3 * (bits.UintSize / 64))
	// Assembly cannot be preempted, so one call of a kernel covers no more than this.
	callBytes = 256 << 10
	// A smaller share of a product would not pay for its goroutine.
	shareBytes = 512 << 10
)

// runner applies a transform to a buffer, with a filter's response as the transform wants it.
func (s setup) runner(transform *engine.Transform, b *workload.Buffer) func() error {
	src, dst := b.Ends()
	call := &engine.Call{Dst: dst.Data(), Src: src.Data(), Items: 1, Scale: 1, Workers: s.workers, Limit: memoryLimit}
	call.Inverse = b.Op == workload.Inverse // a real inverse has a chain of its own
	if repeatsItems(b) {
		call.Items = b.Batch
	}
	if b.Op.IsFilter() {
		call.Operand = b.Response(1, workload.Dense, 1/float64(b.Points())).Data()
	}
	if bytes := transform.ArrangedBytes(); bytes > 0 {
		arranged := pages.FromHeap(int(bytes))
		transform.Rearrange(call.Operand, arranged, func(natural, arranged []byte) { copy(arranged, natural) })
		call.Operand = arranged
	}
	return func() error { return transform.Run(call) }
}

// recipe plans a problem, and leaves the plan in the cache for package fft to find.
func (s setup) recipe(problem *plan.Problem) (string, error) {
	transform, err := cache.Lookup(problem, s.level, memoryLimit)
	if err != nil {
		return "", err
	}
	return transform.String(), nil
}

// problemOf describes a buffer's operation as package fft does, for tensors or for a plan.
func problemOf(b *workload.Buffer) *plan.Problem {
	if !b.Op.IsFilter() {
		return transformProblem(b, b.Op.IsInverse())
	}
	problem := describe(plan.FilterChain, b, b.Signal, b.Signal)
	if problem.Prepared = true; b.Op.IsReal() {
		problem.Chain = plan.RealFilterChain
	}
	strides := make([]int, len(b.Sides))
	for axis, stride := len(b.Sides), 1; axis > 0; axis-- {
		if problem.Item[axis-1].Len > 1 {
			strides[axis-1] = stride
		}
		stride *= b.Spectrum.Shape[axis]
	}
	problem.Operands = []plan.Operand{{Format: plan.Complex, Strides: strides}}
	return problem
}

// transformProblem describes the way from a buffer's signal to its spectrum, or back.
func transformProblem(b *workload.Buffer, backward bool) *plan.Problem {
	switch {
	case b.Op == workload.Centered:
		return describe(plan.CenteredChain, b, b.Signal, b.Signal)
	case b.Op.IsTrig():
		return describe(trigChain(b), b, b.Signal, b.Signal)
	case !b.Op.IsReal():
		return describe(plan.ComplexChain, b, b.Spectrum, b.Signal)
	case !backward:
		return describe(plan.RealForwardChain, b, b.Spectrum, b.Signal)
	}
	problem := describe(plan.RealInverseChain, b, b.Signal, b.Spectrum)
	problem.Overwrite = true
	return problem
}

func trigChain(b *workload.Buffer) *plan.Chain {
	basis := plan.Basis{Family: plan.Cosine, Type: b.Op.TrigType()}
	if b.Op.IsSine() {
		basis.Family = plan.Sine
	}
	return plan.NewChain(plan.Real, plan.Real, plan.Transform{Kind: plan.RealToReal, Bases: slices.Repeat([]plan.Basis{basis}, len(b.Sides))})
}

func describe(op *plan.Chain, b *workload.Buffer, dst, src workload.Array) *plan.Problem {
	problem := &plan.Problem{Chain: op, Double: b.Double}
	for i, length := range b.Shape() {
		axis := plan.Axis{Len: length}
		if length > 1 {
			axis.Src, axis.Dst = src.Strides[i], dst.Strides[i]
		}
		if i > 0 {
			problem.Item = append(problem.Item, axis)
		} else if length > 1 && !repeatsItems(b) {
			problem.Batch = append(problem.Batch, axis)
		}
	}
	if repeatsItems(b) {
		dst, src = dst.Items(0, 1), src.Items(0, 1)
	}
	if b.ThroughPlan {
		problem.Repeat = plan.Axis{Dst: len(dst.Memory) / dst.ElementBytes(), Src: len(src.Memory) / src.ElementBytes()}
	}
	return problem
}

// repeatsItems reports whether the problem is that of one item, which a call repeats over the batch.
func repeatsItems(b *workload.Buffer) bool { return b.ThroughPlan && b.Layout == workload.Dense }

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
			weigh(elements, elements, unsafe.Pointer(&response.Memory[at]), set.Constants[0], nest, 1, nil)
		}
	}
}

func kernelsAt(level simd.Level, double bool) *kernel.Set {
	sealed, _ := simd.Kernels(level, double) // the level has passed simd.Check
	return kernel.Open(sealed)
}
