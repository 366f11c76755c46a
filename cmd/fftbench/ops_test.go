package main

import (
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/simd"
)

// eachView calls try with the flags of every operation in every rank and layout that it takes, on tensors and through a plan.
// The cosine and sine transforms differ only in their kind, so they share the layouts out.
func eachView(try func(op workload.Op, layout workload.Layout, args string)) {
	for _, op := range workload.Ops() {
		for i, layout := range []workload.Layout{workload.Dense, workload.Padded, workload.ChannelsLast} {
			if layout == workload.ChannelsLast && op.IsHalved() && op != workload.RealOut || op.IsTrig() && int(op)%3 != i {
				continue
			}
			for _, size := range []string{"1 -sizes 3x34", "2 -sizes 3x12x17", "3 -sizes 2x4x5x6"} {
				args := fmt.Sprintf("-op %v -layout %s -rank %s -dtype c64,c128 -offset 8", op, layout, size)
				try(op, layout, args)
				if layout != workload.Padded && !op.IsFilter() {
					try(op, layout, args+" -plan")
				}
			}
		}
	}
}

func TestEveryOperationRankLayoutAndLevelRuns(t *testing.T) {
	for _, level := range simd.Available() {
		eachView(func(op workload.Op, layout workload.Layout, args string) {
			own := "dlfft-complex"
			if op.IsFilter() {
				own = "dlfft-steps"
			} else if op.IsTrig() {
				own = "dlfft-real"
			}
			r := succeedAsJSON(t, args+" -iters 1 -explain -peers "+own+" -simd "+level.String())
			first := r.Results[0]
			if len(r.Results) != 2 || r.SIMD != level.String() || r.Operation != op.String() ||
				first.Layout != layout || first.Offset != 8 || first.Recipe == "" || first.Peers[0].Recipe == "" {
				t.Errorf("%s at %v: got %+v", args, level, r)
			}
		})
	}
}

func TestTheExplainedRecipeIsTheOneThatRuns(t *testing.T) {
	eachView(func(_ workload.Op, _ workload.Layout, args string) {
		o, err := parseOptions(strings.Fields(args), io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		fft.ClearCache()
		transform, err := o.entrants[0].Plan(newBuffer(t, o.cases[0]))
		if err != nil {
			t.Fatal(err)
		}
		defer transform.Close()
		planned := fft.InspectCache().Misses
		if err := transform.Run(); err != nil || fft.InspectCache().Misses != planned {
			t.Errorf("%s: the call made another plan, or failed: %v", args, err)
		}
	})
}

// A TrigPlan looks up both directions. So does a RealPlan, out of place, and later the one that runs in place.
func TestAPlanRunsTheExplainedRecipeWithNoLookup(t *testing.T) {
	eachView(func(op workload.Op, _ workload.Layout, args string) {
		o, err := parseOptions(strings.Fields(args), io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		if !o.cases[0].ThroughPlan {
			return
		}
		fft.ClearCache()
		before := fft.InspectCache()
		transform, err := o.entrants[0].Plan(newBuffer(t, o.cases[0]))
		if err != nil || transform.Run() != nil {
			t.Fatal(args, err)
		}
		warm := fft.InspectCache()
		want := map[workload.Op]int{workload.RealOut: 1, workload.Real: 2, workload.RealInverse: 2}[op] + 1
		if op.IsTrig() {
			want = 2
		}
		if got := int(warm.Misses - before.Misses); got != want {
			t.Errorf("%s: made %d recipes, want %d", args, got, want)
		}
		if err := transform.Run(); err != nil || fft.InspectCache().Hits != warm.Hits {
			t.Errorf("%s: a warm call looked in the cache, or failed: %v", args, err)
		}
	})
}

func TestEachOperationCountsItsWork(t *testing.T) {
	const complexFlops, realBytes, halfBytes = 5 * 2 * 256 * 8, 2 * 256 * 4, 2 * 16 * 9 * 8
	for args, want := range map[string]struct{ flops, bytes float64 }{
		"centered -floor":               {complexFlops, 4 * realBytes},
		"inverse -floor -profile":       {complexFlops, 4 * realBytes},
		"complex-out -floor -profile":   {complexFlops, 4 * realBytes},
		"inverse -plan -floor -profile": {complexFlops, 4 * realBytes},
		"real -plan -floor -profile":    {complexFlops / 2, realBytes + halfBytes},
		"real -floor":                   {complexFlops / 2, realBytes + halfBytes},
		"real-inverse -floor":           {complexFlops / 2, realBytes + halfBytes},
		"real-out":                      {complexFlops / 2, realBytes + halfBytes},
		"dct2 -floor -profile":          {complexFlops / 2, 2 * realBytes},
		"dst1 -plan -floor -profile":    {complexFlops / 2, 2 * realBytes},
		"filter":                        {complexFlops * 2, 4 * realBytes},
		"real-filter":                   {complexFlops, 2 * realBytes},
	} {
		got := succeedAsJSON(t, "-sizes 2x16x16 -iters 100 -measure -op "+args).Results[0]
		flops, bytes := got.GFLOPS*got.Seconds*1e9, got.GBPerSecond*got.Seconds*1e9
		if math.Round(flops) != want.flops || math.Round(bytes) != want.bytes {
			t.Errorf("%s: counted %g operations and %g bytes, want %v", args, flops, bytes, want)
		}
	}
}

func TestOnlyTypeOneHasOtherNaturalSizes(t *testing.T) {
	for op, want := range map[string][]int{"dct1": {3, 9, 17}, "DST-1": {3, 7, 15}, "dct2": {3, 8, 16}, "real": {3, 8, 16}} {
		if got := succeedAsJSON(t, "-sizes 3x8x16 -iters 1 -natural -op "+op).Results[0].Shape; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", op, got, want)
		}
	}
}

func TestRepeatedCallsKeepTheDataInRange(t *testing.T) {
	for _, op := range workload.Ops() {
		for _, sides := range [][]int{{1, 1}, {2, 2}, {3, 5}, {32, 32}} {
			if op == workload.DCT1 && sides[0] == 1 {
				continue
			}
			b := newBuffer(t, workload.Case{Op: op, Batch: 2, Sides: sides, Layout: workload.Dense})
			transform, err := setup{simd.Best(), 1}.library("dlfft").Plan(b)
			if err != nil {
				t.Fatal(err)
			}
			b.Fill()
			for range 10 {
				for range b.Reserve(150) {
					if err := transform.Run(); err != nil {
						t.Fatal(err)
					}
				}
				_, dst := b.Ends()
				parts := workload.Elements[float32](dst)
				if size := max(slices.Max(parts), -slices.Min(parts)); !(size > 0x1p-64 && size < 0x1p80) {
					t.Fatalf("%v on %v: the data's size is %g", op, b.Case, size)
				}
			}
			transform.Close()
		}
	}
}

func TestABareFilterIsCheckedAndStaysInRange(t *testing.T) {
	for _, op := range []workload.Op{workload.Filter, workload.RealFilter} {
		b := newBuffer(t, workload.Case{Op: op, Bare: true, Batch: 6, Sides: []int{32, 30}, Layout: workload.Dense})
		transform, err := setup{simd.Best(), 1}.stepsLibrary().Plan(b)
		if err != nil {
			t.Fatal(err)
		}
		b.Fill()
		idle := b.RelativeError()
		for call := range 100 {
			b.Reserve(1)
			if err := transform.Run(); err != nil {
				t.Fatal(err)
			}
			if call == 0 && !(b.RelativeError() < 1e-6 && idle > 0.5) {
				t.Errorf("%v: the error is %g, and %g for no work", op, b.RelativeError(), idle)
			}
		}
		if size := slices.Max(workload.Elements[float32](b.Signal)); !(size > 0x1p-64 && size < 0x1p80) {
			t.Errorf("%v: the data's size is %g", op, size)
		}
		transform.Close()
	}
}

func TestVectorProductMultipliesEveryElementOnce(t *testing.T) {
	seed := rand.Uint64()
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, level := range simd.Available() {
		for _, sides := range [][]int{{1, 1 + random.IntN(40)}, {301, 231 + 2*random.IntN(50)}} {
			b := newBuffer(t, workload.Case{Op: workload.Filter, Batch: 1, Sides: sides, Double: true, Layout: workload.Dense})
			b.Fill()
			response := b.Response(1, workload.Dense, 1)
			data := workload.Elements[complex128](b.Signal)
			before := slices.Clone(data)
			if err := (setup{level, 3}).vectorProduct(b.Signal, response).Run(); err != nil {
				t.Fatal(err)
			}
			for i, factor := range workload.Elements[complex128](response) {
				if want := before[i] * factor; !(cmplx.Abs(data[i]-want) <= 1e-15*cmplx.Abs(want)) {
					t.Fatalf("%v at %v: element %d is %v, want %v", b.Case, level, i, data[i], want)
				}
			}
		}
	}
}

func newBuffer(t *testing.T, c workload.Case) *workload.Buffer {
	t.Helper()
	b, err := workload.NewBuffer(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Free)
	return b
}
