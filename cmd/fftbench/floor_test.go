package main

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/simd"
)

func TestTheFloorIsTimedOnSweepsOfEveryVector(t *testing.T) {
	const vector = 16
	count := func(dst, src, _, _ unsafe.Pointer, nest *kernel.Nest, _ float64, _ *kernel.Stream) {
		for i := range nest.Loops[0].Count {
			*(*byte)(unsafe.Add(dst, i*nest.Loops[0].Dst)) = *(*byte)(unsafe.Add(src, i*nest.Loops[0].Src)) + 1
		}
	}
	copying := kernel.Index{Lanes: 1, Bodies: []kernel.Body{{Kind: kernel.Plain, Radix: 1}}}
	set := kernel.Finish[float64](copying.InGo([]kernel.Func{count}), "counting", nil)
	inPlace, dst, src := make([]byte, sweepBytes), make([]byte, sweepBytes), make([]byte, sweepBytes)
	twoSweepSeconds(set, inPlace, inPlace)
	twoSweepSeconds(set, dst, src)
	for at := 0; at < sweepBytes; at += vector {
		if got, want := [...]byte{inPlace[at], dst[at], src[at]}, [...]byte{2 * sweepTries, 2, 0}; got != want {
			t.Fatalf("byte %d counts %v sweeps in place, in a result and in its source; want %v", at, got, want)
		}
	}
}

func TestSweepLeavesDataUnchanged(t *testing.T) {
	text := strings.Repeat("0123456", 40001)
	for _, level := range simd.Available() {
		data := []byte(text)
		if sweep(kernelsAt(level, true), data, data); string(data) != text {
			t.Errorf("%v changed the data", level)
		}
	}
}
