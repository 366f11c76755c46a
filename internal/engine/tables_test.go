package engine

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

func TestRootsAreAlmostAllCorrectlyRounded(t *testing.T) {
	const worstMiss = 0x1p-53 // one unit in the last place, below 1
	for _, n := range []int{3, 7, 256, 1000, 1009, 4096, 3 * 5 * 7 * 11 * 13} {
		impulse := make([]complex128, n)
		impulse[1] = 1
		inexact := 0
		for k, want := range reference.Forward(impulse, []int{n}, []int{0}) {
			miss := root(int64(k), int64(n)) - want
			if max(math.Abs(real(miss)), math.Abs(imag(miss))) > worstMiss {
				t.Fatalf("root %d of %d is off by %g", k, n, miss)
			}
			if cmplx.Abs(miss) > worstMiss/16 {
				inexact++
			}
		}
		if inexact > 1+n/20 {
			t.Errorf("%d of the %d roots are not the nearest number", inexact, n)
		}
	}
}

func TestRootsAreExactOnTheAxesAndRepeatAfterAnyNumberOfTurns(t *testing.T) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	for range 1000 {
		quarter := 1 + random.Int64N(1<<31)
		n := 4 * quarter
		for i, want := range []complex128{1, -1i, -1, 1i} {
			if got := root(int64(i)*quarter, n); got != want {
				t.Fatalf("seed %d: %d quarters of %d give %v", seed, i, n, got)
			}
		}
		k := random.Int64N(quarter * quarter) // as large as a chirp's
		if miss := cmplx.Abs(root(k, n) - root(k%n, n)); miss > 2e-16 {
			t.Fatalf("seed %d: root %d of %d is off by %g", seed, k, n, miss)
		}
	}
}

// portableLine builds a transform of one line, outside the cache.
func portableLine(chain *plan.Chain, n int) *Transform {
	return builtFor(cputest.Zen3.At(simd.Portable), dense{[]int{n}, []int{0}}.problem(chain, false))
}

// sharedBytes counts those of a's tables that b uses too.
func sharedBytes(a, b *Transform) (shared, all int) {
	for _, table := range a.tables {
		all += table.block.Bytes
		for _, other := range b.tables {
			if other == table {
				shared += table.block.Bytes
			}
		}
	}
	return shared, all
}

func TestATableLastsUntilItsLastUserFreesIt(t *testing.T) {
	const n = 2 * 3 * 5 * 7 * 7 * 11 * 13 // no other test's, and so long that its untangling factors are the system's
	forward := portableLine(plan.RealForwardChain, n)
	inverse := portableLine(plan.RealInverseChain, n)
	shared, _ := sharedBytes(forward, inverse)
	if shared < 2*n {
		t.Fatalf("the two directions share %d bytes", shared)
	}
	forward.tables.Free()
	forward.tables.Free() // which counts once
	again := portableLine(plan.RealForwardChain, n)
	if still, _ := sharedBytes(again, inverse); still != shared {
		t.Fatalf("of %d shared bytes, %d are left while one user remains", shared, still)
	}
	again.tables.Free()
	before, _ := pages.Mapped()
	inverse.tables.Free()
	if after, _ := pages.Mapped(); before-after < 2*n {
		t.Errorf("the last user gave back %d bytes", before-after)
	}
}

func TestLengthsThatAreMetOnceTakeFewAllocations(t *testing.T) {
	const first, count = 3850, 100
	const mostAllocations, mostBytes = 700, 200 << 10 // for each length
	var before, after runtime.MemStats
	var kept []*Transform // as the cache would
	runtime.ReadMemStats(&before)
	for n := first; n < first+count; n++ {
		kept = append(kept, portableLine(plan.ComplexChain, n))
	}
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(kept)
	allocations := (after.Mallocs - before.Mallocs) / count
	bytes := (after.TotalAlloc - before.TotalAlloc) / count
	t.Logf("a length takes %d allocations, of %d bytes", allocations, bytes)
	if allocations > mostAllocations || bytes > mostBytes {
		t.Errorf("the most is %d allocations, of %d bytes", mostAllocations, mostBytes)
	}
}

func TestATransformThatNoCallReversesHasTwiddlesForOneDirection(t *testing.T) {
	const n = 1000
	for direction, chain := range []*plan.Chain{plan.RealForwardChain, plan.RealInverseChain} {
		twiddles := 0
		for _, table := range portableLine(chain, n).tables {
			if strings.HasSuffix(table.key.name, " once") {
				continue
			}
			twiddles++
			if table.key.direction != direction {
				t.Errorf("%v has %q for direction %d", chain.Steps, table.key.name, table.key.direction)
			}
		}
		if twiddles == 0 {
			t.Errorf("%v has no twiddles", chain.Steps)
		}
	}
}

func TestTransformsForSpectraAreKeptWithinABound(t *testing.T) {
	dropKeptLines()
	line := func(n int) *Transform {
		transform, _, err := lineTransform(lineKey{n, simd.Portable})
		return must(transform, err)
	}
	first := line(8000)
	if line(8000) != first {
		t.Error("a short line was planned twice")
	}
	for n := 8192; n < 20000; n += 256 {
		line(n)
		if keptLines.bytes > keptLinesBytes {
			t.Fatalf("%d bytes are kept", keptLines.bytes)
		}
	}
	if line(8000) == first {
		t.Error("the bound was never reached")
	}
}

func TestTwiddlesForGoingBackWaitForTheFirstCallThatDoes(t *testing.T) {
	const n = 2 * 11 * 13 * 17 // no other test's
	transform := portableLine(plan.ComplexChain, n)
	emptyTables := func() (count int) {
		for _, table := range transform.tables {
			bytes := unsafe.Slice((*byte)(table.block.Data), table.block.Bytes)
			if slices.Max(bytes) == 0 {
				count++
			}
		}
		return count
	}
	line := make([]complex64, n)
	call := Call{Dst: unsafe.Pointer(&line[0]), Src: unsafe.Pointer(&line[0]), Items: 1, Scale: 1, Workers: 1}
	for _, isInverse := range []bool{false, true} {
		call.Inverse = isInverse
		if err := transform.Run(&call); err != nil {
			t.Fatal(err)
		}
		if empty := emptyTables(); (empty == 0) != isInverse {
			t.Errorf("%d tables are empty after a call with Inverse %v", empty, isInverse)
		}
	}
}

func TestChainsOfProductsStayFarWithinSinglePrecision(t *testing.T) {
	const seed, worstMiss = 1, 1e-12
	random := rand.New(rand.NewPCG(seed, 0))
	single := &compiler{elemBytes: 8}
	row := make([]complex128, usualRow)
	for range 300 {
		n := 4 * (1 + random.Int64N(1<<random.IntN(24)))
		first, step := random.Int64N(n), random.Int64N(n)
		single.writePowers(row, 1, first, step, n)
		for i, w := range row {
			k := first + int64(i)*step
			isOnAnAxis := 4*k%n == 0
			if miss := cmplx.Abs(w - root(k, n)); miss > worstMiss || isOnAnAxis && miss != 0 {
				t.Fatalf("seed %d: root %d of %d is off by %g", seed, k, n, miss)
			}
		}
		single.writeChirp(row, int(first), int(n))
		for i, w := range row {
			j := first + int64(i)
			if miss := cmplx.Abs(w - root(j*j, 2*n)); miss > worstMiss {
				t.Fatalf("seed %d: element %d of the chirp of %d is off by %g", seed, j, n, miss)
			}
		}
	}
}

// Its tables have no conjugates for such a call to read.
func TestAOneWayRecipeRefusesAReversedCall(t *testing.T) {
	const n = 64
	transform := builtAt(simd.Portable, dense{[]int{n}, []int{0}}.problem(plan.RealForwardChain, false))
	reals, bins := slices.Repeat([]float32{1}, n), make([]complex64, n/2+1)
	call := &Call{Dst: unsafe.Pointer(&bins[0]), Src: unsafe.Pointer(&reals[0]), Items: 1, Inverse: true, Scale: 1, Workers: 1, Limit: noLimit}
	if err := transform.Run(call); !errors.Is(err, errOneWay) || bins[0] != 0 {
		t.Errorf("the error is %v, and the first bin %v", err, bins[0])
	}
}
