package fft_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

// everyOperation lists the real, centred, cosine and filter operations on a batch whose transformed axes are its last.
func everyOperation[F part, C element](t *testing.T, random *rand.Rand, b batch) []operation[F] {
	all := append(realOperations[F, C](t, b, fft.NormOrtho), centeredOperations[F, C](t, b, fft.NormOrtho)[0])
	all = append(all, trigOperation[F, C](t, randomTrigCase(random, b)))
	for _, kind := range mainFilterKinds {
		all = append(all, filterOperation[F, C](t, random, b, kind))
	}
	return all
}

// sharedBatches run from one worker's job to those that are shared out by item and within an item.
func sharedBatches() []batch {
	return sized(
		[]batch{{5, planes(7, 3)}, {3, line(18)}},
		batch{67, planes(8, 8)}, batch{9, line(37)}, batch{19, planes(30, 31)}, batch{2, planes(131, 200)},
		batch{2, line(1 << 15)}, batch{2, volume(5, 6, 8)},
	)
}

func TestValuesOfOperationsDoNotDependOnWorkersOrAlignment(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testOperationBits[float32, complex64], testOperationBits[float64, complex128])
}

func testOperationBits[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, b := range sharedBatches() {
		for _, o := range everyOperation[F, C](t, random, b) {
			x := randomParts[F](random, o.src.size())
			for _, level := range testedLevels() {
				first := map[string][]F{}
				for shift, workers := range sized([]int{1, 2}, math.MaxInt) {
					for name, call := range o.forms(t, fft.WithSIMD(level), fft.WithWorkers(workers)) {
						if got := call(x, shift); first[name] == nil {
							first[name] = got
						} else if !sameBits(got, first[name]) {
							t.Errorf("%v, %s, %v: the bits change with %d workers and a shift of %d", o, name, level, workers, shift)
						}
					}
				}
			}
		}
	}
}

func TestValuesOfOperationsDoNotDependOnPlaceInBatchOrOnNaNsNearby(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testOperationItems[float32, complex64], testOperationItems[float64, complex128])
}

func testOperationItems[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, b := range sharedBatches() {
		for _, o := range everyOperation[F, C](t, random, b) {
			item := randomParts[F](random, o.src.size()/b.items)
			// Every second item is good, first the even ones and then the odd.
			x := slices.Repeat(slices.Concat(item, notNumbers[F](len(item))), b.items)
			for _, level := range testedLevels() {
				for name, call := range o.forms(t, fft.WithSIMD(level), fft.WithWorkers(3)) {
					var good [][]F
					for parity := range 2 {
						results := slices.Collect(slices.Chunk(call(x[parity*len(item):][:o.src.size()], 0), o.dst.size()/b.items))
						for i := parity; i < b.items; i += 2 {
							good = append(good, results[i])
						}
					}
					// A NaN equals nothing, not even itself.
					if slices.ContainsFunc(good, func(got []F) bool { return !sameBits(got, good[0]) || !slices.Equal(got, good[0]) }) {
						t.Errorf("%v, %s, %v: an item differs or holds a NaN", o, name, level)
					}
				}
			}
		}
	}
}

func TestManyGoroutinesShareOneRealPlanOrFilter(t *testing.T) {
	random := newRandom(t)
	for _, p := range sized([]problem{planes(9, 10)}, planes(192, 200)) {
		for _, o := range everyOperation[float32, complex64](t, random, batch{2, p}) {
			call := o.onSlices(fft.WithWorkers(3))
			var users []func()
			for range 4 {
				x, want := randomParts[float32](random, o.src.size()), make([]float32, o.dst.size())
				must(t, call(want, x))
				users = append(users, func() {
					got := make([]float32, len(want))
					for range repeats(2, 20) {
						if err := call(got, x); err != nil || !sameBits(got, want) {
							t.Errorf("%v: sharing gave another result, with error %v", o, err)
							return
						}
					}
				})
			}
			var group sync.WaitGroup
			for _, user := range users {
				group.Go(user)
			}
			group.Wait()
		}
	}
}

// checkNoAllocation allows for the runtime, which allocates now and then, as when
// it starts a thread, or for a hundred or so sleeps of a worker that wakes on another processor. A call that allocates does so in every round.
func checkNoAllocation(t *testing.T, name string, calls func()) {
	t.Helper()
	fewest := uint64(math.MaxUint64)
	for round := 0; round < 200 && fewest > 0; round++ {
		objects, _ := allocated(calls)
		fewest = min(fewest, objects)
	}
	if fewest > 0 {
		t.Errorf("%s: at least %d allocations in every round", name, fewest)
	}
}

func TestWarmOperationsAllocateNothing(t *testing.T) {
	random := newRandom(t)
	for _, b := range sized([]batch{{3, planes(9, 10)}}, batch{4, planes(192, 200)}, batch{1, planes(257, 257)}, batch{1, line(1 << 17)}) {
		all := everyOperation[float32, complex64](t, random, b)
		all = append(all, filterOperation[float32, complex64](t, random, b, filterKind{real: true, fromResponse: true, perCall: true}))
		for _, workers := range []int{1, 3} {
			for _, o := range all {
				dst, src, at := make([]float32, o.dst.size()), make([]float32, o.src.size()), o.apart()
				to, from, onTensors := tensorOver(t, dst, o.dst, at.dst), tensorOver(t, src, o.src, at.src), o.onTensors(fft.WithWorkers(workers))
				checkNoAllocation(t, o.name+" on tensors", func() { must(t, onTensors(to, from)) })
				if o.onSlices != nil {
					onSlices := o.onSlices(fft.WithWorkers(workers))
					checkNoAllocation(t, o.name+" on slices", func() { must(t, onSlices(dst, src)) })
				}
			}
			plan := newRealPlan[float32, complex64](t, b.shape, nil, fft.WithWorkers(workers))
			padded := make([]float32, 2*count(plan.SpectrumShape()))
			checkNoAllocation(t, "a real plan in place", func() {
				spectrum, err := plan.ForwardInPlace(padded)
				must(t, err)
				_, err = plan.InverseInPlace(spectrum)
				must(t, err)
			})
		}
	}
}

func TestScratchOfOperationsInPlaceIsBounded(t *testing.T) {
	t.Parallel()
	const workers = 2
	for _, shape := range [][]int{{8192, 256}, {256, 8192}, {8191, 191}, {191, 8191}} {
		t.Run(strconv.Itoa(shape[0])+"x"+strconv.Itoa(shape[1]), func(t *testing.T) {
			inFreshProcess(t, func() {
				opts := []fft.Option{fft.WithWorkers(workers)}
				data, half := make([]complex128, count(shape)), []int{shape[0], shape[1]/2 + 1}
				whole, spectrum := dense(t, data, shape...), dense(t, data[:count(half)], half...)
				reals := strided(t, recast[float64](data), 0, shape, []int{2 * half[1], 1})
				response := dense(t, make([]complex128, len(data)), shape...)
				for name, call := range map[string]func() error{
					"ForwardReal":   func() error { return fft.ForwardReal(spectrum, reals, nil, opts...) },
					"InverseReal":   func() error { return fft.InverseReal(reals, spectrum, nil, opts...) },
					"centred":       func() error { return fft.Forward2D(whole, append(opts, fft.WithCentered())...) },
					"ApplyResponse": func() error { return fft.ApplyResponseTensor(whole, whole, response, opts...) },
				} {
					fft.ClearCache()
					must(t, call())
					if scratch := fft.InspectCache().ScratchBytes; scratch > workers*4*mebibyte {
						t.Errorf("%s: %d workers took %d bytes, above 4 MiB each", name, workers, scratch)
					}
				}
			})
		})
	}
}

func TestOversizedOperationsAreRefusedBeforeAllocating(t *testing.T) {
	const n = 1024
	shape, limit := []int{n, n}, fft.WithMemoryLimit(mebibyte)
	data := make([]complex64, n*n)
	reals := recast[float32](data)[:n*n]
	huge := []int{100000007}
	if strconv.IntSize == 64 {
		huge[0] = math.MaxInt32
	}
	for name, call := range map[string]func() error{
		"a kernel":       func() error { return errorOf(fft.NewFilter(data, shape, limit)) },
		"a real kernel":  func() error { return errorOf(fft.NewRealFilter(reals, shape, limit)) },
		"a bank":         func() error { return errorOf(fft.NewResponseFilter(data, []int{n}, fft.WithBank(n), limit)) },
		"no room beside": func() error { return errorOf(fft.NewFilter(data, shape, fft.WithMemoryLimit(8*mebibyte+64))) },
		"a long line":    func() error { return fft.ApplyResponse(data[:0], data[:0], data[:n*n-3], []int{n*n - 3}, limit) },
		"a real plan":    func() error { return errorOf(fft.NewRealPlan[float64, complex128](huge, nil)) },
		"a centred plan": func() error { return errorOf(fft.NewPlan[complex128](huge, nil, fft.WithCentered())) },
	} {
		var err error
		if _, bytes := allocated(func() { err = call() }); !errors.Is(err, fft.ErrTooLarge) || bytes > mebibyte {
			t.Errorf("%s: error %v, after allocating %d bytes", name, err, bytes)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

// TestAccuracyOfOperations logs figures for docs/accuracy.md.
func TestAccuracyOfOperations(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testOperationAccuracy[float32, complex64], testOperationAccuracy[float64, complex128])
}

func testOperationAccuracy[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, p := range sized([]problem{planes(16, 16)}, planes(256, 256), planes(257, 257)) {
		b := batch{1, p}
		worst := func(operations ...operation[F]) (miss float64) {
			for _, o := range operations {
				miss = max(miss, o.checkDense(t, random))
			}
			return miss
		}
		t.Logf("%d×%d: real %.1e, centred %.1e, filter %.1e, real filter %.1e", p.shape[0], p.shape[1],
			worst(realOperations[F, C](t, b, fft.NormBackward)...), worst(centeredOperations[F, C](t, b, fft.NormBackward)...),
			worst(filterOperation[F, C](t, random, b, filterKind{})), worst(filterOperation[F, C](t, random, b, filterKind{real: true})))
	}
}
