package simd

import (
	"sync"

	"github.com/dlfft/dlfft/internal/kernel"
)

//go:generate go run -C _gen .

// KernelSet is the kernels of one level and precision. It is opaque, and prints as a summary.
type KernelSet = kernel.Sealed

// Kernels returns a level's kernels for complex64, or for complex128 if
// double is set. It fails where [Check] does.
func Kernels(l Level, double bool) (KernelSet, error) {
	if err := Check(l); err != nil {
		return KernelSet{}, err
	}
	sets := portableSets
	if l != Portable {
		sets = assemblySets[l]
	}
	if double {
		return sets.double(), nil
	}
	return sets.single(), nil
}

// precisions holds a level's two sets, each prepared on first use.
type precisions struct{ single, double func() KernelSet }

var portableSets = prepare(Portable, portable[float32], portable[float64])

func prepare(l Level, single, double func() kernel.Set) precisions {
	return precisions{prepareSet[float32](l, single), prepareSet[float64](l, double)}
}

func prepareSet[F float](l Level, generated func() kernel.Set) func() KernelSet {
	return sync.OnceValue(func() KernelSet {
		return kernel.Seal(kernel.Finish[F](generated(), l.String(), butterflyConstants))
	})
}
