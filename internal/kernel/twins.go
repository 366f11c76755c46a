package kernel

// The twins: the elementwise kinds in Go, for any strides. Each product is converted, which keeps the compiler from fusing it.

import (
	"math"
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

type float interface{ float32 | float64 }

func get[T any](p unsafe.Pointer, offset int) T { return *(*T)(unsafe.Add(p, offset)) }

func set[T any](p unsafe.Pointer, offset int, value T) { *(*T)(unsafe.Add(p, offset)) = value }

func modulus[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		u, v, binade := normalized(get[[2]F](src, i*row.Src))
		set(dst, i*row.Dst, F(sqrt(squares(u, v))*0.5)*binade)
	}
}

func power[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z := get[[2]F](src, i*row.Src)
		set(dst, i*row.Dst, squares(z[0], z[1]))
	}
}

func takeReal[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[F](src, i*row.Src))
	}
}

func phase[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		re, im := unit(get[[2]F](src, i*row.Src))
		set(dst, i*row.Dst, [2]F{re, im})
	}
}

func setModulus[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		re, im := unit(get[[2]F](src, i*row.Src))
		m := abs(get[F](operand, i*row.Operand))
		set(dst, i*row.Dst, [2]F{re * m, im * m})
	}
}

func weight[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[[2]F](src, i*row.Src), get[F](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]F{z[0] * w, z[1] * w})
	}
}

func widen[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, [2]F{get[F](src, i*row.Src)})
	}
}

func realModulus[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, abs(get[F](src, i*row.Src)))
	}
}

func realPower[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		x := get[F](src, i*row.Src)
		set(dst, i*row.Dst, x*x)
	}
}

func realProduct[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[F](src, i*row.Src)*get[F](operand, i*row.Operand))
	}
}

func realSum[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[F](src, i*row.Src)+get[F](operand, i*row.Operand))
	}
}

func realDifference[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[F](src, i*row.Src)-get[F](operand, i*row.Operand))
	}
}

func realQuotient[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[F](src, i*row.Src)/get[F](operand, i*row.Operand))
	}
}

func takeImaginary[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[[2]F](src, i*row.Src)[1])
	}
}

func join[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, [2]F{get[F](src, i*row.Src), get[F](operand, i*row.Operand)})
	}
}

func conjugate[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z := get[[2]F](src, i*row.Src)
		set(dst, i*row.Dst, [2]F{z[0], -z[1]})
	}
}

func sum[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[[2]F](src, i*row.Src), get[[2]F](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]F{z[0] + w[0], z[1] + w[1]})
	}
}

func difference[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[[2]F](src, i*row.Src), get[[2]F](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]F{z[0] - w[0], z[1] - w[1]})
	}
}

func product[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[[2]F](src, i*row.Src), get[[2]F](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]F{F(z[0]*w[0]) - F(z[1]*w[1]), F(z[1]*w[0]) + F(z[0]*w[1])})
	}
}

func conjugateProduct[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[[2]F](src, i*row.Src), get[[2]F](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]F{F(z[0]*w[0]) + F(z[1]*w[1]), F(z[1]*w[0]) - F(z[0]*w[1])})
	}
}

func quotientByReal[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[[2]F](src, i*row.Src), get[F](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]F{z[0] / w, z[1] / w})
	}
}

// A word holds the bits of a real.
type word interface{ uint32 | uint64 }

func realAnd[W word](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[W](src, i*row.Src)&get[W](operand, i*row.Operand))
	}
}

func realXor[W word](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[W](src, i*row.Src)^get[W](operand, i*row.Operand))
	}
}

func and[W word](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, mask := get[[2]W](src, i*row.Src), get[W](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]W{z[0] & mask, z[1] & mask})
	}
}

func xor[W word](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[[2]W](src, i*row.Src), get[[2]W](operand, i*row.Operand)
		set(dst, i*row.Dst, [2]W{z[0] ^ w[0], z[1] ^ w[1]})
	}
}

func fromInteger[I int8 | uint8 | int16 | uint16](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, float32(get[I](src, i*row.Src)))
	}
}

func fromFloat16(dst, src, _ unsafe.Pointer, row strided.Axis) {
	const signBit, leastNormal, infinity, rebias = 0x8000, 0x400, 0x7c00, (127 - 15) << 23
	for i := range row.Len {
		half := uint32(get[uint16](src, i*row.Src))
		magnitude := half &^ signBit
		single := magnitude<<13 + rebias
		if magnitude < leastNormal {
			single = math.Float32bits(float32(magnitude) * 0x1p-24)
		} else if magnitude >= infinity {
			single += rebias
		}
		set(dst, i*row.Dst, half&signBit<<16|single)
	}
}

func fromBFloat16(dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, uint32(get[uint16](src, i*row.Src))<<16)
	}
}

func abs[F float](x F) F { return F(math.Abs(float64(x))) }

func sqrt[F float](x F) F { return F(math.Sqrt(float64(x))) }

func squares[F float](u, v F) F { return F(u*u) + F(v*v) }

// normalized gives the parts times 2/binade, a power of two that keeps their squares in range.
func normalized[F float](z [2]F) (u, v, binade F) {
	var factor F
	if unsafe.Sizeof(factor) == 4 {
		e, reflected := exponent(math.Float32bits(float32(z[0])), math.Float32bits(float32(z[1])), 0xff<<23)
		binade, factor = F(math.Float32frombits(e)), F(math.Float32frombits(reflected))
	} else {
		e, reflected := exponent(math.Float64bits(float64(z[0])), math.Float64bits(float64(z[1])), 0x7ff<<52)
		binade, factor = F(math.Float64frombits(e)), F(math.Float64frombits(reflected))
	}
	return F(z[0] * factor), F(z[1] * factor), binade
}

// exponent gives the larger of two exponent fields, kept to those of normal numbers, and its complement.
func exponent[U word](a, b, field U) (e, reflected U) {
	least := field & -field
	e = min(max(a&field, b&field, least), field-least)
	return e, e ^ field
}

// unit is z/|z|, or 1 if z is zero.
func unit[F float](z [2]F) (re, im F) {
	u, v, _ := normalized(z)
	q := squares(u, v)
	if q == 0 {
		return 1, v
	}
	inverse := 1 / sqrt(q)
	return F((u + 0) * inverse), F(v * inverse) // adding clears a zero's sign, as in the kernels
}
