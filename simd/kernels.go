package simd

import (
	"fmt"
	"sync"

	"github.com/dlfft/dlfft/internal/kernel"
)

//go:generate go run -C _gen .

// KernelSet is the kernels of one level and precision. It is opaque, and prints as a summary.
type KernelSet = kernel.Sealed

// Kernels returns a level's kernels for complex64, or for complex128 if
// double is set. It fails if this build has none; whether this CPU can run
// them is for [Check] to say.
func Kernels(l Level, double bool) (KernelSet, error) {
	sets, built := assemblySets[l]
	if l == Portable {
		sets = portableSets
	} else if !built {
		return KernelSet{}, fmt.Errorf("%w: this build has no %v kernels", ErrLevel, l)
	}
	if double {
		return sets.double(), nil
	}
	return sets.single(), nil
}

// precisions holds a level's two sets, each prepared on first use.
type precisions struct{ single, double func() KernelSet }

var portableSets = prepare(Portable, portableSingle.InGo(portableSingleFunctions), portableDouble.InGo(portableDoubleFunctions))

func prepare(l Level, single, double kernel.Index) precisions {
	return precisions{prepareSet[float32](l, single), prepareSet[float64](l, double)}
}

func prepareSet[F float32 | float64](l Level, generated kernel.Index) func() KernelSet {
	return sync.OnceValue(func() KernelSet {
		return kernel.Seal(kernel.Finish[F](generated, l.String(), butterflyConstants))
	})
}
