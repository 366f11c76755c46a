//go:build !purego

package simd

import "github.com/klauspost/cpuid/v2"

func detected() []Level {
	levels := []Level{Portable}
	if cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.FMA3, cpuid.F16C) {
		levels = append(levels, AVX2)
		if cpuid.CPU.Supports(cpuid.AVX512F) {
			levels = append(levels, AVX512)
		}
	}
	return levels
}

var assemblySets = map[Level]precisions{
	AVX2:   prepare(AVX2, avx2Single.At(avx2SingleEntries[:]), avx2Double.At(avx2DoubleEntries[:])),
	AVX512: prepare(AVX512, avx512Single.At(avx512SingleEntries[:]), avx512Double.At(avx512DoubleEntries[:])),
}
