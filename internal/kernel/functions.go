package kernel

// The twins that call a function for each element. They compute in double precision, and round once.

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/scalar"
	"github.com/dlfft/dlfft/internal/strided"
)

type (
	realFunction     func(float64) float64
	realOperation    func(a, b float64) float64
	realRelation     func(a, b float64) bool
	complexFunction  func(complex128) complex128
	complexOperation func(z, w complex128) complex128
)

func ofReal(f realFunction) twins { return twins{eachReal[float32](f), eachReal[float64](f)} }

func ofReals(f realOperation) twins { return twins{eachRealPair[float32](f), eachRealPair[float64](f)} }

func comparison(f realRelation) twins {
	return twins{eachComparison[float32, uint32](f), eachComparison[float64, uint64](f)}
}

func ofComplex(f complexFunction, result Format) twins {
	return twins{eachComplex[float32](f, result), eachComplex[float64](f, result)}
}

func ofComplexes(f complexOperation) twins {
	return twins{eachComplexPair[float32](f), eachComplexPair[float64](f)}
}

func eachReal[F float](f realFunction) RowFunc {
	return func(dst, src, _ unsafe.Pointer, row strided.Axis) {
		for i := range row.Len {
			set(dst, i*row.Dst, F(f(float64(get[F](src, i*row.Src)))))
		}
	}
}

func eachRealPair[F float](f realOperation) RowFunc {
	return func(dst, src, operand unsafe.Pointer, row strided.Axis) {
		for i := range row.Len {
			set(dst, i*row.Dst, F(f(float64(get[F](src, i*row.Src)), float64(get[F](operand, i*row.Operand)))))
		}
	}
}

func eachComparison[F float, W word](holds realRelation) RowFunc {
	return func(dst, src, operand unsafe.Pointer, row strided.Axis) {
		for i := range row.Len {
			var mask W
			if holds(float64(get[F](src, i*row.Src)), float64(get[F](operand, i*row.Operand))) {
				mask = ^mask
			}
			set(dst, i*row.Dst, mask)
		}
	}
}

func eachComplex[F float](f complexFunction, result Format) RowFunc {
	return func(dst, src, _ unsafe.Pointer, row strided.Axis) {
		for i := range row.Len {
			z := f(getComplex[F](src, i*row.Src))
			if result == Reals {
				set(dst, i*row.Dst, F(real(z)))
			} else {
				setComplex[F](dst, i*row.Dst, z)
			}
		}
	}
}

func eachComplexPair[F float](f complexOperation) RowFunc {
	return func(dst, src, operand unsafe.Pointer, row strided.Axis) {
		for i := range row.Len {
			setComplex[F](dst, i*row.Dst, f(getComplex[F](src, i*row.Src), getComplex[F](operand, i*row.Operand)))
		}
	}
}

func cis[F float](dst, src, _ unsafe.Pointer, row strided.Axis) {
	for i := range row.Len {
		sin, cos := scalar.Sincos(float64(get[F](src, i*row.Src)))
		set(dst, i*row.Dst, parts[F]{F(cos), F(sin)})
	}
}

func getComplex[F float](p unsafe.Pointer, offset int) complex128 {
	z := get[parts[F]](p, offset)
	return complex(float64(z.re), float64(z.im))
}

func setComplex[F float](p unsafe.Pointer, offset int, z complex128) {
	set(p, offset, parts[F]{F(real(z)), F(imag(z))})
}
