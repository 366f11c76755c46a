// Package cpu describes a processor as the planner sees it. A description is a
// plain value, so tests can plan for processors that they do not run on.
package cpu

import (
	"cmp"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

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
	l1, l2 := caches(&cpuid.CPU)
	return Description{level, kernel.Open(single), kernel.Open(double), l1, l2}, err
}

// caches goes by what one core reports: whichever started the process. On a hybrid CPU that would change
// the recipes from run to run, so there it gives sizes that both kinds of Intel's cores have at least.
func caches(core *cpuid.CPUInfo) (l1, l2 Cache) {
	l1.Bytes, l2.Bytes = max(core.Cache.L1D, 0), max(core.Cache.L2, 0)
	if core.Has(cpuid.HYBRID_CPU) {
		l1.Bytes, l2.Bytes = 32<<10, 1<<20
	}
	// An x86 first-level cache is indexed within a page, so each of its ways holds one.
	const pageBytes = 4 << 10
	l1.Ways = l1.Bytes / pageBytes
	return l1, l2
}

// Identity names this CPU's design, which the planner does not see. The vendor is one word.
func Identity() (vendor string, family, model int) {
	words := strings.FieldsFunc(cpuid.CPU.VendorString, func(r rune) bool { return r <= ' ' || r > '~' })
	family, model = hostDesign()
	return cmp.Or(strings.Join(words, "-"), "unknown"), family, model
}

var hostDesign = sync.OnceValues(func() (int, int) { return design(&cpuid.CPU, os.DirFS("/")) })

// firstCoreID is where Linux shows the main ID register of an Arm CPU's first core.
const firstCoreID = "sys/devices/system/cpu/cpu0/regs/identification/midr_el1"

// design gives one family and model for all cores. Those of an x86 CPU agree, but Arm's big and little ones do not.
func design(core *cpuid.CPUInfo, system fs.FS) (family, model int) {
	text, _ := fs.ReadFile(system, firstCoreID)
	id, err := strconv.ParseUint(strings.TrimSpace(string(text)), 0, 64)
	if err != nil {
		return core.Family, core.Model
	}
	return int(id >> 16 & 0xff), int(id & 0xffff) // as package cpuid divides it
}

// Kernels gives the kernels for complex64, or for complex128 if double is set.
func (d Description) Kernels(double bool) *kernel.Set {
	if double {
		return d.Double
	}
	return d.Single
}
