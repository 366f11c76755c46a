//go:build !race && !asan && (amd64 || arm64)

package fft_test

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/dlfft/dlfft/fft"
)

// memoryUse gives the bytes of the process's address space, and of its resident part.
func memoryUse(t *testing.T) (mapped, resident int) {
	statm, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	_, err = fmt.Sscan(string(statm), &mapped, &resident)
	must(t, err)
	return mapped * os.Getpagesize(), resident * os.Getpagesize()
}

func TestClearCacheGivesMemoryBackToTheSystem(t *testing.T) {
	t.Parallel()
	inFreshProcess(t, func() {
		const longest = 2200000
		signal, spectrum := slices.Repeat([]float64{1}, longest), filled[complex128](longest/2+1, 1)
		debug.FreeOSMemory()
		_, before := memoryUse(t)
		for _, n := range []int{2000003, 1 << 21, 2000000, 1999993, 2 * 1000003, 2100001} {
			must(t, fft.ForwardReal(dense(t, spectrum[:n/2+1]), dense(t, signal[:n]), nil))
			must(t, newRealPlan[float64, complex128](t, []int{n}, nil).Inverse(signal[:n], spectrum[:n/2+1]))
		}
		_, peak := memoryUse(t)
		fft.ClearCache()
		_, after := memoryUse(t)
		t.Logf("resident: %d MiB, then %d, and %d once cleared", before/mebibyte, peak/mebibyte, after/mebibyte)
		if after-before > 50*mebibyte || signal[0] < 0.99 || spectrum[0] == 1 {
			t.Error("the memory stayed, or nothing was transformed")
		}
	})
}

func TestASecondTransformOfALongLinePlansNothing(t *testing.T) {
	t.Parallel()
	inFreshProcess(t, func() {
		data := make([]complex128, 1<<24)
		for _, n := range []int{1 << 24, 9000000, 2500009, 6000011} { // the tables of the last outgrow the default limit
			line := dense(t, data[:n])
			must(t, fft.Forward(line, line, nil))
			planned := fft.InspectCache()
			must(t, fft.Inverse(line, line, nil))
			if got := fft.InspectCache(); got.Misses != planned.Misses {
				t.Errorf("%d: the cache went from %+v to %+v", n, planned, got)
			}
		}
		cache := fft.InspectCache()
		must(t, fft.SetCacheLimit(cache.Limit))
		if got := fft.InspectCache(); cache.Bytes <= cache.Limit || got.Bytes > got.Limit {
			t.Errorf("setting the limit took the cache from %+v to %+v", cache, got)
		}
	})
}

func TestALongPrimesMemoryGoesBackWhenItIsIdle(t *testing.T) {
	t.Parallel()
	inFreshProcess(t, func() {
		line := dense(t, filled[complex128](6000011, 1))
		_, before := memoryUse(t)
		must(t, fft.Forward(line, line, nil))
		if cache := fft.InspectCache(); cache.Bytes <= cache.Limit {
			t.Fatalf("the plan fits in the cache: %+v", cache)
		}
		for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
			_, now := memoryUse(t)
			if now-before < 50*mebibyte {
				break
			}
			if time.Since(start) > time.Minute { // the runtime's own collection comes after two
				t.Fatalf("%d MiB stay, and the cache is %+v", (now-before)/mebibyte, fft.InspectCache())
			}
		}
		runtime.KeepAlive(line)
	})
}

func TestMemoryThatTheSystemRefusesIsAnError(t *testing.T) {
	t.Parallel()
	inFreshProcess(t, func() {
		const n = 2000003
		data := filled[complex64](n, 1)
		line := dense(t, data)
		// Go's heap cannot survive a refusal, and starts at a random place in its arena. So it gets room for the small tables first.
		runtime.KeepAlive(make([]byte, 32*mebibyte))
		runtime.GC()
		var limit syscall.Rlimit
		must(t, syscall.Getrlimit(syscall.RLIMIT_AS, &limit))
		start, _ := memoryUse(t)
		for room := 16 * mebibyte; ; room += 16 * mebibyte {
			limit.Cur = uint64(start + room)
			must(t, syscall.Setrlimit(syscall.RLIMIT_AS, &limit))
			err := fft.Forward(line, line, nil, fft.WithWorkers(1))
			if err == nil && room > 16*mebibyte && real(data[0]) > n-9 {
				return
			}
			checkError(t, "a long prime line", err, fft.ErrTooLarge, "the system refuses")
			if t.Failed() || room > 1024*mebibyte || slices.ContainsFunc(data, func(z complex64) bool { return z != 1 }) {
				t.Fatalf("with %d MiB to spare, the line starts with %v", room/mebibyte, data[0])
			}
		}
	})
}
