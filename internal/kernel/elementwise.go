package kernel

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/dlfft/dlfft/internal/scalar"
	"github.com/dlfft/dlfft/internal/strided"
)

// A RowFunc applies an elementwise kind along a row, whose strides are in bytes.
type RowFunc func(dst, src, operand unsafe.Pointer, row strided.Axis)

// A Format is the type of the elements in one of an elementwise kernel's arrays.
type Format int

// The formats. Reals and Complexes have the kernel's precision.
const (
	Unused Format = iota
	Reals
	Complexes
	OneByte
	TwoBytes
)

// Bytes is the size of an element.
func (f Format) Bytes(double bool) int {
	if double {
		return [...]int{Reals: 8, Complexes: 16, OneByte: 1, TwoBytes: 2}[f]
	}
	return [...]int{Reals: 4, Complexes: 8, OneByte: 1, TwoBytes: 2}[f]
}

// A Description says what planners need to know of an elementwise kind.
type Description struct {
	Name                  string
	Source, Table, Result Format
	Cost                  float64 // about the instructions that take as long as 2L elements do
	Commutes              bool
	twins                 twins
}

type twins struct{ single, double RowFunc }

func unary(name string, source, result Format, cost float64, t twins) Description {
	return Description{Name: name, Source: source, Result: result, Cost: cost, twins: t}
}

func binary(name string, source, table, result Format, cost float64, t twins) Description {
	return Description{Name: name, Source: source, Table: table, Result: result, Cost: cost, twins: t}
}

func commuting(name string, all Format, cost float64, t twins) Description {
	return Description{Name: name, Source: all, Table: all, Result: all, Cost: cost, Commutes: true, twins: t}
}

var descriptions = [kinds]Description{
	RealSum:        commuting("real sum", Reals, 4, twins{realSum[float32], realSum[float64]}),
	RealDifference: binary("real difference", Reals, Reals, Reals, 4, twins{realDifference[float32], realDifference[float64]}),
	RealProduct:    commuting("real product", Reals, 4, twins{realProduct[float32], realProduct[float64]}),
	RealQuotient:   binary("real quotient", Reals, Reals, Reals, 8, twins{realQuotient[float32], realQuotient[float64]}),
	RealModulus:    unary("absolute value", Reals, Reals, 4, twins{realModulus[float32], realModulus[float64]}),
	RealPower:      unary("square", Reals, Reals, 4, twins{realPower[float32], realPower[float64]}),
	RealSqrt:       unary("real sqrt", Reals, Reals, 16, ofReal(math.Sqrt)),
	RealExp:        unary("real exp", Reals, Reals, 28, ofReal(scalar.Exp)),
	RealLog:        unary("real log", Reals, Reals, 30, ofReal(scalar.Log)),
	RealSin:        unary("real sin", Reals, Reals, 36, ofReal(scalar.Sin)),
	RealCos:        unary("real cos", Reals, Reals, 36, ofReal(scalar.Cos)),
	RealRaise:      binary("real power", Reals, Reals, Reals, 160, ofReals(scalar.Pow)),
	Minimum:        commuting("minimum", Reals, 6, ofReals(func(a, b float64) float64 { return min(a, b) })),
	Maximum:        commuting("maximum", Reals, 6, ofReals(func(a, b float64) float64 { return max(a, b) })),

	Less:        binary("less", Reals, Reals, Reals, 4, comparison(func(a, b float64) bool { return a < b })),
	LessOrEqual: binary("less or equal", Reals, Reals, Reals, 4, comparison(func(a, b float64) bool { return a <= b })),
	Equal:       commuting("equal", Reals, 4, comparison(func(a, b float64) bool { return a == b })),
	RealAnd:     commuting("real and", Reals, 4, twins{realAnd[uint32], realAnd[uint64]}),
	RealXor:     commuting("real xor", Reals, 4, twins{realXor[uint32], realXor[uint64]}),
	And:         binary("and", Complexes, Reals, Complexes, 12, twins{and[uint32], and[uint64]}),
	Xor:         commuting("xor", Complexes, 8, twins{xor[uint32], xor[uint64]}),

	Widen:         unary("to complex", Reals, Complexes, 8, twins{widen[float32], widen[float64]}),
	Join:          binary("join the parts", Reals, Reals, Complexes, 8, twins{join[float32], join[float64]}),
	TakeReal:      unary("real part", Complexes, Reals, 4, twins{takeReal[float32], takeReal[float64]}),
	TakeImaginary: unary("imaginary part", Complexes, Reals, 4, twins{takeImaginary[float32], takeImaginary[float64]}),
	Conjugate:     unary("conjugate", Complexes, Complexes, 6, twins{conjugate[float32], conjugate[float64]}),
	Modulus:       unary("modulus", Complexes, Reals, 24, twins{modulus[float32], modulus[float64]}),
	Power:         unary("squared modulus", Complexes, Reals, 8, twins{power[float32], power[float64]}),
	Angle:         unary("angle", Complexes, Reals, 50, ofComplex(func(z complex128) complex128 { return complex(scalar.Angle(z), 0) }, Reals)),
	Phase:         unary("phase", Complexes, Complexes, 60, twins{phase[float32], phase[float64]}),
	SetModulus:    binary("set the modulus", Complexes, Reals, Complexes, 64, twins{setModulus[float32], setModulus[float64]}),

	Sum:              commuting("sum", Complexes, 8, twins{sum[float32], sum[float64]}),
	Difference:       binary("difference", Complexes, Complexes, Complexes, 8, twins{difference[float32], difference[float64]}),
	Product:          commuting("product", Complexes, 16, twins{product[float32], product[float64]}),
	ConjugateProduct: binary("product with a conjugate", Complexes, Complexes, Complexes, 16, twins{conjugateProduct[float32], conjugateProduct[float64]}),
	Weight:           binary("product with a real", Complexes, Reals, Complexes, 12, twins{weight[float32], weight[float64]}),
	Quotient:         binary("quotient", Complexes, Complexes, Complexes, 32, ofComplexes(scalar.Quotient)),
	QuotientByReal:   binary("quotient by a real", Complexes, Reals, Complexes, 16, twins{quotientByReal[float32], quotientByReal[float64]}),
	Cis:              unary("cos and sin", Reals, Complexes, 44, twins{cis[float32], cis[float64]}),
	Sqrt:             unary("sqrt", Complexes, Complexes, 40, ofComplex(scalar.ComplexSqrt, Complexes)),
	Exp:              unary("exp", Complexes, Complexes, 72, ofComplex(scalar.ComplexExp, Complexes)),
	Log:              unary("log", Complexes, Complexes, 90, ofComplex(scalar.ComplexLog, Complexes)),
	Sin:              unary("sin", Complexes, Complexes, 90, ofComplex(scalar.ComplexSin, Complexes)),
	Cos:              unary("cos", Complexes, Complexes, 90, ofComplex(scalar.ComplexCos, Complexes)),
	Raise:            binary("power", Complexes, Complexes, Complexes, 190, ofComplexes(scalar.ComplexPow)),

	FromInt8:     conversion("from int8", OneByte, fromInteger[int8]),
	FromUint8:    conversion("from uint8", OneByte, fromInteger[uint8]),
	FromInt16:    conversion("from int16", TwoBytes, fromInteger[int16]),
	FromUint16:   conversion("from uint16", TwoBytes, fromInteger[uint16]),
	FromFloat16:  conversion("from float16", TwoBytes, fromFloat16),
	FromBFloat16: conversion("from bfloat16", TwoBytes, fromBFloat16),
}

// A conversion is always to single precision.
func conversion(name string, source Format, twin RowFunc) Description {
	return unary(name, source, Reals, 4, twins{twin, twin})
}

// Unrolling is the radix of a second kernel that the cheapest kinds have. Its body takes that many times 2L elements.
const Unrolling = 4

// IsElementwise reports whether a kind has a description and a twin.
func (k Kind) IsElementwise() bool { return descriptions[k].Name != "" }

// Description describes an elementwise kind.
func (k Kind) Description() Description { return descriptions[k] }

// String gives an elementwise kind's name in recipes, and any other's number.
func (k Kind) String() string {
	if k.IsElementwise() {
		return descriptions[k].Name
	}
	return strconv.Itoa(int(k))
}

// Unit gives the bytes of an element in each of an elementwise kind's arrays, as the strides of a contiguous row.
func (k Kind) Unit(double bool) strided.Axis {
	d := &descriptions[k]
	return strided.Axis{Len: 1, Src: d.Source.Bytes(double), Dst: d.Result.Bytes(double), Operand: d.Table.Bytes(double)}
}

// Elementwise gives the twin of a kind's kernels, or nil if the kind is not elementwise. The twin gives
// the same bits, except for RealExp and the kinds whose kernels divert.
func Elementwise(kind Kind, double bool) RowFunc {
	if double {
		return descriptions[kind].twins.double
	}
	return descriptions[kind].twins.single
}

// Evaluate applies an elementwise kind to one element, in double precision. A real is a real part.
func Evaluate(kind Kind, source, table complex128) (result complex128) {
	Elementwise(kind, true)(unsafe.Pointer(&result), unsafe.Pointer(&source), unsafe.Pointer(&table), strided.Single)
	return result
}
