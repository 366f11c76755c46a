package simd_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/simd"
)

func TestElementwiseKernelsMatchTheirTwinsToTheBit(t *testing.T) {
	for _, level := range simd.Available() {
		checkTwins[float32](t, level, 149)
		checkTwins[float64](t, level, 1074)
	}
}

func checkTwins[F float32 | float64](t *testing.T, level simd.Level, exponents int) {
	const seed, n = 1, 2048
	random, size := rand.New(rand.NewPCG(seed, 0)), int(unsafe.Sizeof(F(0)))
	sealed, err := simd.Kernels(level, size == 8)
	if err != nil {
		t.Fatal(err)
	}
	set := kernel.Open(sealed)
	fill := func() unsafe.Pointer {
		x, exponent := make([]F, 2*n), 0
		for i := range x {
			if random.IntN(4) == 0 {
				exponent = random.IntN(2*exponents) - exponents
			}
			if x[i] = F(math.Ldexp(random.NormFloat64(), exponent)); random.IntN(4) == 0 {
				x[i] = F([]float64{0, 0, math.Copysign(0, -1), math.NaN()}[random.IntN(4)])
			}
		}
		return unsafe.Pointer(&x[0])
	}
	src, operand := fill(), fill()
	for _, k := range set.Kernels {
		twin := kernel.Elementwise(k.Kind, size == 8)
		if twin == nil {
			continue
		}
		row := strided.Axis{Len: n, Src: size, Dst: size, Operand: size}
		switch k.Kind {
		case kernel.Modulus, kernel.Power, kernel.TakeReal:
			row.Src *= 2
		case kernel.Phase, kernel.SetModulus, kernel.Weight:
			row.Src, row.Dst = 2*size, 2*size
		case kernel.Widen:
			row.Dst *= 2
		case kernel.FromInt8, kernel.FromUint8:
			row.Src = 1
		case kernel.FromInt16, kernel.FromUint16, kernel.FromFloat16, kernel.FromBFloat16:
			row.Src = 2
		}
		got, want, bodies := make([]F, 2*n), make([]F, 2*n), row.Every(2*set.Lanes, n/2/set.Lanes)
		nest := kernel.Nest{Loops: [...]kernel.Loop{{Count: bodies.Len, Src: bodies.Src, Dst: bodies.Dst, Table: bodies.Operand}, {Count: 1}, {Count: 1}}}
		k.Run(unsafe.Pointer(&got[0]), src, operand, set.Constants[0], &nest, 1, nil)
		twin(unsafe.Pointer(&want[0]), src, operand, row)
		for i := range got {
			if a, b := float64(got[i]), float64(want[i]); math.Float64bits(a) != math.Float64bits(b) && !(math.IsNaN(a) && math.IsNaN(b)) {
				t.Errorf("seed %d, %v, kind %d: real %d is %v, and %v in Go", seed, sealed, k.Kind, i, a, b)
				break
			}
		}
	}
}
