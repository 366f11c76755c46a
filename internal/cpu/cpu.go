// Package cpu describes a processor as the planner sees it. A description is a
// plain value, so tests can plan for processors that they do not run on.
package cpu

import (
	"cmp"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/simd"
)

// Cache is a data cache that one core has to itself. It is zero if the CPU does not report it.
type Cache struct{ Bytes, Ways int }

// Description is all that the planner knows of a CPU.
type Description struct {
	Level          simd.Level
	Single, Double *kernel.Set // that level's kernels
	L1, L2         Cache
}

// Host describes this CPU at one of this build's levels.
func Host(level simd.Level) (Description, error) {
	single, err := simd.Kernels(level, false)
	double, _ := simd.Kernels(level, true)
	// An x86 first-level cache is indexed within a page, so each of its ways holds one.
	const pageBytes = 4 << 10
	l1, l2 := max(cpuid.CPU.Cache.L1D, 0), max(cpuid.CPU.Cache.L2, 0)
	return Description{level, kernel.Open(single), kernel.Open(double), Cache{l1, l1 / pageBytes}, Cache{Bytes: l2}}, err
}

// Identity names this CPU's design, which the planner does not see. The vendor is one word.
func Identity() (vendor string, family, model int) {
	words := strings.FieldsFunc(cpuid.CPU.VendorString, func(r rune) bool { return r <= ' ' || r > '~' })
	return cmp.Or(strings.Join(words, "-"), "unknown"), cpuid.CPU.Family, cpuid.CPU.Model
}

// Kernels gives the kernels for complex64, or for complex128 if double is set.
func (d Description) Kernels(double bool) *kernel.Set {
	if double {
		return d.Double
	}
	return d.Single
}
