// Package cputest describes real processors, so that no test's verdict depends on the one that runs it.
package cputest

import (
	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/simd"
)

// CPU is a named description.
type CPU struct {
	Name string
	cpu.Description
}

const kib = 1 << 10

// The processors that tests plan for.
var (
	Zen3           = describe("Zen 3", simd.AVX2, 32*kib, 8, 512*kib, 8)
	Zen4           = describe("Zen 4", simd.AVX512, 32*kib, 8, 1024*kib, 8)
	Zen5           = describe("Zen 5", simd.AVX512, 48*kib, 12, 1024*kib, 16)
	Skylake        = describe("Skylake", simd.AVX2, 32*kib, 8, 256*kib, 4)
	IceLake        = describe("Ice Lake", simd.AVX512, 48*kib, 12, 1280*kib, 20)
	SapphireRapids = describe("Sapphire Rapids", simd.AVX512, 48*kib, 12, 2048*kib, 16)
	Graviton3      = describe("Graviton 3", simd.NEON, 64*kib, 4, 1024*kib, 8)
	AppleM1        = describe("Apple M1", simd.NEON, 128*kib, 8, 12288*kib, 12)
	NoCaches       = describe("no caches", simd.Portable, 0, 0, 0, 0)

	All = []CPU{Zen3, Zen4, Zen5, Skylake, IceLake, SapphireRapids, Graviton3, AppleM1, NoCaches}
)

func describe(name string, level simd.Level, l1, l1Ways, l2, l2Ways int) CPU {
	caches := cpu.Description{L1: cpu.Cache{Bytes: l1, Ways: l1Ways}, L2: cpu.Cache{Bytes: l2, Ways: l2Ways}}
	return CPU{name, caches}.At(level)
}

// At gives a CPU with the same caches and another level. If this build lacks
// the level, its kernels can be planned for and not run.
func (c CPU) At(level simd.Level) CPU {
	built, err := cpu.Host(level)
	if c.Level, c.Single, c.Double = level, built.Single, built.Double; err != nil {
		listed := map[simd.Level][2]kernel.Index{
			simd.AVX2: {avx2Single, avx2Double}, simd.AVX512: {avx512Single, avx512Double}, simd.NEON: {neonSingle, neonDouble},
		}[level]
		c.Single, c.Double = kernel.Finish[float32](listed[0], level.String(), nil), kernel.Finish[float64](listed[1], level.String(), nil)
	}
	return c
}

// Runnable gives a CPU's own level if the host runs it, and otherwise the host's best.
func (c CPU) Runnable() CPU {
	if simd.Check(c.Level) == nil {
		return c
	}
	return c.At(simd.Best())
}

func (c CPU) String() string { return c.Name + " at " + c.Level.String() }
