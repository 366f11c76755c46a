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
	data := make([]byte, sweepBytes)
	count := func(dst, src, _, _ unsafe.Pointer, nest *kernel.Nest, _ float64) {
		for i := range nest.Loops[0].Count {
			*(*byte)(unsafe.Add(dst, i*nest.Loops[0].Dst)) = *(*byte)(unsafe.Add(src, i*nest.Loops[0].Src)) + 1
		}
	}
	sweepSeconds(kernel.Finish[float64](kernel.Set{Lanes: 1, Kernels: []kernel.Kernel{{Kind: kernel.Plain, Radix: 1, Run: count}}}, "counting", nil), data)
	for at := 0; at < len(data); at += vector {
		if data[at] != sweepTries {
			t.Fatalf("byte %d was swept %d times, want %d", at, data[at], sweepTries)
		}
	}
}

func TestSweepLeavesDataUnchanged(t *testing.T) {
	text := strings.Repeat("0123456", 40001)
	for _, level := range simd.Available() {
		data := []byte(text)
		if sweep(kernelsAt(level, true), data); string(data) != text {
			t.Errorf("%v changed the data", level)
		}
	}
}
