package fft_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/cache"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/pages"
)

const mebibyte = 1 << 20

// allocated counts what the whole process allocates during run, from the system too. Unlike
// testing.AllocsPerRun, it leaves several threads running.
func allocated(run func()) (objects, bytes uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, mappedBefore := pages.Mapped()
	run()
	_, mapped := pages.Mapped()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc + uint64(mapped-mappedBefore)
}

// inFreshProcess runs body in a process that has no idle scratch or workers yet.
// No other test runs there, so a parallel test may use it to measure memory.
func inFreshProcess(t *testing.T, body func()) {
	const marker = "DLFFT_TEST_CHILD"
	switch {
	case os.Getenv(marker) != "":
		body()
	case testing.Short() || runtime.GOARCH == "wasm":
		t.Skip("starts a process, which emulators cannot")
	default:
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		child.Env = append(os.Environ(), marker+"=1")
		output, err := child.CombinedOutput()
		t.Logf("%s", output)
		if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
			t.Errorf("the child did not pass: %v", err)
		}
	}
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	for _, b := range sized(
		[]batch{{1, planes(8, 8)}, {3, planes(37, 30)}, {4, planes(192, 200)}},
		batch{64, planes(64, 64)}, batch{1, planes(1024, 1024)}, batch{1, planes(257, 257)}, batch{1, line(1 << 18)},
	) {
		p := b.asTensor()
		src, dst := make([]complex64, count(p.shape)), make([]complex64, count(p.shape))
		from, to := dense(t, src, p.shape...), dense(t, dst, p.shape...)
		for _, level := range testedLevels() {
			for _, workers := range []int{1, 3} {
				plan := newPlan[complex64](t, b.shape, b.axes, fft.WithSIMD(level), fft.WithWorkers(workers))
				calls := func() {
					must(t, plan.Forward(dst, src))
					must(t, plan.Inverse(dst, dst))
					must(t, fft.Forward(to, from, p.axes, fft.WithSIMD(level), fft.WithWorkers(workers)))
					must(t, fft.Inverse2D(to, fft.WithSIMD(level), fft.WithWorkers(workers)))
				}
				checkNoAllocation(t, fmt.Sprintf("%v, %v, %d workers", p, level, workers), calls)
			}
		}
	}
}

func TestScratchSurvivesGarbageCollection(t *testing.T) {
	plan, data := newPlan[complex64](t, []int{128, 128}, nil, fft.WithWorkers(1)), make([]complex64, 128*128)
	fewest := uint64(math.MaxUint64)
	for round := 0; round < 10 && fewest > 0; round++ {
		runtime.GC()
		runtime.GC()
		objects, _ := allocated(func() { must(t, plan.Forward(data, data)) })
		fewest = min(fewest, objects)
	}
	if fewest > 0 {
		t.Errorf("at least %d allocations after every collection", fewest)
	}
}

func TestScratchPerWorkerIsBounded(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testScratch[complex64], testScratch[complex128])
}

func testScratch[T element](t *testing.T) {
	const workers, linesPerWorker = 2, 16
	for _, shape := range [][]int{{8192, 256}, {256, 8192}, {8191, 96}, {96, 8191}, {8186, 96}, {1 << 18, 12}, {4, 1 << 19}} {
		for _, level := range testedLevels() {
			t.Run(strconv.Itoa(shape[0])+"x"+strconv.Itoa(shape[1])+"_"+level.String(), func(t *testing.T) {
				inFreshProcess(t, func() {
					bound := 4 * mebibyte
					if longest := max(shape[0], shape[1]); longest > 8192 {
						bound = linesPerWorker * longest * sizeOf[T]()
					}
					plan, data := newPlan[T](t, shape, nil, fft.WithSIMD(level), fft.WithWorkers(workers)), make([]T, count(shape))
					if _, bytes := allocated(func() { must(t, plan.Forward(data, data)) }); bytes > uint64(workers*bound) {
						t.Errorf("%d workers took %d bytes, above %d each", workers, bytes, bound)
					}
				})
			})
		}
	}
}

func TestHugePlaneTakesUnder32MiBBeyondItsData(t *testing.T) {
	t.Parallel()
	inFreshProcess(t, func() {
		const n, row, column = 8192, 3, 1001
		data := guard.Slice[complex64](t, n*n, guard.End)
		data[row*n+column] = 1
		tensor := dense(t, data, n, n)
		_, bytes := allocated(func() { must(t, fft.Forward2D(tensor, fft.WithWorkers(2))) })
		t.Logf("tables and scratch took %.1f MiB", float64(bytes)/mebibyte)
		if bytes >= 32*mebibyte {
			t.Error("that is too much")
		}
		for i := 0; i < len(data); i += 4099 {
			want := cmplx.Rect(1, -2*math.Pi*float64((i/n*row+i%n*column)%n)/n)
			if miss := cmplx.Abs(complex128(data[i]) - want); !(miss < 1e-6) {
				t.Fatalf("element (%d, %d) is %v, want %v", i/n, i%n, data[i], want)
			}
		}
	})
}

func TestOversizedPlansAreRefusedBeforeAllocating(t *testing.T) {
	type oversized struct {
		n     int64
		limit fft.Option
	}
	cases := []oversized{{1000003, fft.WithMemoryLimit(mebibyte)}, {n: 100000007}}
	if strconv.IntSize == 64 {
		cases = append(cases[:1], oversized{n: 1<<31 - 1}, oversized{n: 1 << 40}, oversized{n: 1<<58 - 27})
	}
	for _, c := range cases {
		var err error
		_, bytes := allocated(func() { _, err = fft.NewPlan[complex128]([]int{int(c.n)}, nil, c.limit) })
		if !errors.Is(err, fft.ErrTooLarge) || bytes > mebibyte {
			t.Errorf("length %d: error %v, after allocating %d bytes", c.n, err, bytes)
		}
	}
}

func TestMemoryLimitAppliesToCachedPlansAndChangesNoBits(t *testing.T) {
	shape := []int{331, 200}
	x := randomData[complex64](newRandom(t), count(shape))
	want, got := make([]complex64, len(x)), make([]complex64, len(x))
	must(t, newPlan[complex64](t, shape, nil).Forward(want, x))
	for limit := int64(1024); limit < 64*mebibyte; limit += limit / 2 {
		plan, err := fft.NewPlan[complex64](shape, nil, fft.WithMemoryLimit(limit), fft.WithWorkers(8))
		if errors.Is(err, fft.ErrTooLarge) {
			continue
		}
		must(t, err)
		_, bytes := allocated(func() { must(t, plan.Forward(got, x)) })
		if limit == 1024 || !sameBits(got, want) || bytes > uint64(limit) {
			t.Errorf("accepted at a limit of %d: took %d bytes, same bits %v", limit, bytes, sameBits(got, want))
		}
		return
	}
	t.Error("no limit was enough")
}

func TestCacheStaysUnderItsCapAndCanBeEmptied(t *testing.T) {
	liveHeap := func() int64 {
		var stats runtime.MemStats
		pages.Reclaim()
		runtime.ReadMemStats(&stats)
		mapped, _ := pages.Mapped()
		return int64(stats.HeapAlloc) + mapped
	}
	cache.Clear()
	kept, before := newPlan[complex128](t, []int{4}, nil), liveHeap()
	for n := range repeats(100, 3000) {
		newPlan[complex128](t, []int{2 + n%7, 2 + 3*n}, nil)
		if size := fft.InspectCache().Bytes; size <= 0 || size > cache.DefaultLimit {
			t.Fatalf("after %d shapes the cache holds %d bytes, with a cap of %d", n+1, size, cache.DefaultLimit)
		}
	}
	if size := fft.InspectCache().Bytes; !testing.Short() && size < cache.DefaultLimit/2 {
		t.Errorf("the shapes fill only %d bytes, too few to test the cap", size)
	}
	// The allocator rounds sizes up, so the heap grows by more than the cache counts.
	if grown := liveHeap() - before; grown > cache.DefaultLimit*3/2 {
		t.Errorf("the heap grew by %d bytes, with a cap of %d", grown, cache.DefaultLimit)
	}
	cache.Clear()
	if size, grown := fft.InspectCache().Bytes, liveHeap()-before; size != 0 || grown > mebibyte {
		t.Errorf("the emptied cache counts %d bytes, and the heap has grown by %d", size, grown)
	}
	data := filled[complex128](4, 1)
	if err := kept.Forward(data, data); err != nil || data[0] != 4 {
		t.Errorf("a plan that outlived the cache gave %v and %v", data, err)
	}
}

func TestWorkersStartOnlyWhenNeededAndAreReused(t *testing.T) {
	t.Parallel()
	inFreshProcess(t, func() {
		const workers = 3
		runtime.GOMAXPROCS(workers)
		before := runtime.NumGoroutine()
		must(t, fft.Forward2D(dense(t, make([]complex64, 4*8*8), 4, 8, 8), fft.WithWorkers(workers)))
		large := dense(t, make([]complex64, 512*512), 512, 512)
		must(t, fft.Forward2D(large, fft.WithWorkers(1)))
		if started := runtime.NumGoroutine() - before; started != 0 {
			t.Errorf("a small job and a one-worker job started %d goroutines", started)
		}
		for range 20 {
			must(t, fft.Forward2D(large, fft.WithWorkers(workers)))
		}
		if started := runtime.NumGoroutine() - before; started < 1 || started > workers {
			t.Errorf("large jobs for %d workers left %d goroutines", workers, started)
		}
	})
}

// Package engine tests how soon. Here they only have to get there.
func TestWorkersGoIdleAfterACall(t *testing.T) {
	must(t, fft.Forward2D(dense(t, make([]complex64, 4*256*256), 4, 256, 256), fft.WithWorkers(3)))
	busy := regexp.MustCompile(`(?m)^goroutine \d+ \[(running|runnable|sleep).*\n(.+\n)*created by .*internal/engine`)
	stacks := make([]byte, 4*mebibyte)
	var worker []byte
	for range 1000 {
		if worker = busy.Find(stacks[:runtime.Stack(stacks, true)]); worker == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("a worker never blocked:\n%s", worker)
}
