package kernel

// The twins: the elementwise kinds in Go, for any strides. Each product is converted, which keeps the compiler from fusing it.

import (
	"math"
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

type float interface{ float32 | float64 }

// parts is a complex number. Unlike an array, a struct is kept in registers.
type parts[T any] struct{ re, im T }

func get[T any](p unsafe.Pointer, offset int) T { return *(*T)(unsafe.Add(p, offset)) }

func set[T any](p unsafe.Pointer, offset int, value T) { *(*T)(unsafe.Add(p, offset)) = value }

func modulus[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		u, v, binade := normalized(get[parts[F]](src, i*row.Src))
		set(dst, i*row.Dst, F(sqrt(squares(u, v))*0.5)*binade)
	}
}

func power[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z := get[parts[F]](src, i*row.Src)
		set(dst, i*row.Dst, squares(z.re, z.im))
	}
}

func takeReal[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, get[F](src, i*row.Src))
	}
}

func phase[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		re, im := unit(get[parts[F]](src, i*row.Src))
		set(dst, i*row.Dst, parts[F]{re, im})
	}
}

func setModulus[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		re, im := unit(get[parts[F]](src, i*row.Src))
		m := abs(get[F](operand, i*row.Operand))
		set(dst, i*row.Dst, parts[F]{re * m, im * m})
	}
}

func weight[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[parts[F]](src, i*row.Src), get[F](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[F]{z.re * w, z.im * w})
	}
}

func widen[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, parts[F]{re: get[F](src, i*row.Src)})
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
		set(dst, i*row.Dst, get[parts[F]](src, i*row.Src).im)
	}
}

func join[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		set(dst, i*row.Dst, parts[F]{get[F](src, i*row.Src), get[F](operand, i*row.Operand)})
	}
}

func conjugate[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z := get[parts[F]](src, i*row.Src)
		set(dst, i*row.Dst, parts[F]{z.re, -z.im})
	}
}

func sum[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[parts[F]](src, i*row.Src), get[parts[F]](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[F]{z.re + w.re, z.im + w.im})
	}
}

func difference[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[parts[F]](src, i*row.Src), get[parts[F]](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[F]{z.re - w.re, z.im - w.im})
	}
}

func product[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[parts[F]](src, i*row.Src), get[parts[F]](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[F]{F(z.re*w.re) - F(z.im*w.im), F(z.im*w.re) + F(z.re*w.im)})
	}
}

func conjugateProduct[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[parts[F]](src, i*row.Src), get[parts[F]](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[F]{F(z.re*w.re) + F(z.im*w.im), F(z.im*w.re) - F(z.re*w.im)})
	}
}

func quotientByReal[F float](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[parts[F]](src, i*row.Src), get[F](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[F]{z.re / w, z.im / w})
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
		z, mask := get[parts[W]](src, i*row.Src), get[W](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[W]{z.re & mask, z.im & mask})
	}
}

func xor[W word](dst, src, operand unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		z, w := get[parts[W]](src, i*row.Src), get[parts[W]](operand, i*row.Operand)
		set(dst, i*row.Dst, parts[W]{z.re ^ w.re, z.im ^ w.im})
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
func normalized[F float](z parts[F]) (u, v, binade F) {
	var factor F
	if unsafe.Sizeof(factor) == 4 {
		e, reflected := exponent(math.Float32bits(float32(z.re)), math.Float32bits(float32(z.im)), 0xff<<23)
		binade, factor = F(math.Float32frombits(e)), F(math.Float32frombits(reflected))
	} else {
		e, reflected := exponent(math.Float64bits(float64(z.re)), math.Float64bits(float64(z.im)), 0x7ff<<52)
		binade, factor = F(math.Float64frombits(e)), F(math.Float64frombits(reflected))
	}
	return F(z.re * factor), F(z.im * factor), binade
}

// exponent gives the larger of two exponent fields, kept to those of normal numbers, and its complement.
func exponent[U word](a, b, field U) (e, reflected U) {
	least := field & -field
	e = min(max(a&field, b&field, least), field-least)
	return e, e ^ field
}

// unit is z/|z|, or 1 if z is zero.
func unit[F float](z parts[F]) (re, im F) {
	u, v, _ := normalized(z)
	q := squares(u, v)
	if q == 0 {
		return 1, v
	}
	inverse := 1 / sqrt(q)
	return F((u + 0) * inverse), F(v * inverse) // adding clears a zero's sign, as in the kernels
}
