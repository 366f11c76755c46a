package tuning

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/plan"
)

// The numbers that trials run on.
//
// Zeros suit a linear problem: they never overflow, however often it runs in place, and take as long as any other
// numbers. A formula may make NaNs of them, or take a slow path. So it gets positive noise, and the same for each run.

func runsOnZeros(p *plan.Problem) bool {
	name, _ := usualName(p.Chain)
	hasFormula := slices.ContainsFunc(p.Steps, func(step plan.Step) bool {
		_, isFormula := step.(plan.Formula)
		return isFormula
	})
	return name != "" || !hasFormula
}

// amplitudes lists those worth trying for the source. They keep near 1 its own elements, most bins of their transform, or the largest bin.
func (t *trial) amplitudes() []float64 {
	if runsOnZeros(t.problem) {
		return nil
	}
	points := float64(volume(t.problem))
	return []float64{1, 1 / math.Sqrt(points), 1 / points}
}

// fill gives the source noise between half an amplitude and the whole, and the operands such noise for an amplitude of 1.
func (t *trial) fill(amplitude float64) {
	if runsOnZeros(t.problem) {
		return
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, a := range t.operands {
		a.fill(random, 1, t.problem.Double)
	}
	t.src.fill(random, amplitude, t.problem.Double)
	for _, a := range t.overwritten {
		copy(bytesOf(a.saved), bytesOf(a.block))
	}
}

// fill ignores the amplitude for a narrow format.
func (a *array) fill(random *rand.Rand, amplitude float64, double bool) {
	const float16Half, float16Steps, bfloat16Half, bfloat16Steps = 0x3800, 1 << 10, 0x3F00, 1 << 7 // from 0.5 to 1
	const smallIntegers = 4
	noise := func() float64 { return amplitude * (1 + random.Float64()) / 2 }
	switch {
	case a.format == plan.Int8, a.format == plan.Uint8:
		fillWith(a, func() uint8 { return uint8(1 + random.IntN(smallIntegers)) })
	case a.format == plan.Int16, a.format == plan.Uint16:
		fillWith(a, func() uint16 { return uint16(1 + random.IntN(smallIntegers)) })
	case a.format == plan.Float16:
		fillWith(a, func() uint16 { return uint16(float16Half + random.IntN(float16Steps)) })
	case a.format == plan.BFloat16:
		fillWith(a, func() uint16 { return uint16(bfloat16Half + random.IntN(bfloat16Steps)) })
	case double:
		fillWith(a, noise)
	default:
		fillWith(a, func() float32 { return float32(noise()) })
	}
}

func numbersOf[T any](a *array) []T {
	var number T
	return unsafe.Slice((*T)(a.block.Data), int(a.bytes())/int(unsafe.Sizeof(number)))
}

func fillWith[T any](a *array, next func() T) {
	numbers := numbersOf[T](a)
	for i := range numbers {
		numbers[i] = next()
	}
}

// restore undoes what a run has done to the inputs, and gives the time that this took.
func (t *trial) restore() time.Duration {
	if len(t.overwritten) == 0 {
		return 0
	}
	start := time.Now()
	for _, a := range t.overwritten {
		copy(bytesOf(a.block), bytesOf(a.saved))
	}
	return time.Since(start)
}

// hasOrdinaryResult reports whether the destination is free of NaNs, infinities and subnormal numbers.
func (t *trial) hasOrdinaryResult() bool {
	if t.problem.Double {
		return areOrdinary(numbersOf[float64](t.dst), 0x1p-1022, math.MaxFloat64)
	}
	return areOrdinary(numbersOf[float32](t.dst), 0x1p-126, math.MaxFloat32)
}

func areOrdinary[F float32 | float64](numbers []F, least, most F) bool {
	return !slices.ContainsFunc(numbers, func(x F) bool {
		size := max(x, -x)
		isNormal := least <= size && size <= most
		return size != 0 && !isNormal
	})
}
