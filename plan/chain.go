package plan

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/dlfft/dlfft/internal/formula"
)

// A Chain is a list of steps, with the formats that it takes and gives. It is immutable, and is made by [NewChain].
type Chain struct {
	Source, Result Format
	Steps          []Step

	key  string // the encoding of all that
	hash uint64
}

var hashSeed = maphash.MakeSeed()

// NewChain makes a chain of a copy of steps.
func NewChain(source, result Format, steps ...Step) *Chain {
	c := &Chain{Source: source, Result: result, Steps: slices.Clone(steps)}
	c.key = string(encode(nil, reflect.ValueOf(*c)))
	c.hash = maphash.String(hashSeed, c.key)
	return c
}

func (c *Chain) clone() *Chain {
	return &Chain{c.Source, c.Result, slices.Clone(c.Steps), strings.Clone(c.key), c.hash}
}

// Key is bytes that only chains of one structure have in common. Another release may have other ones.
func (c *Chain) Key() string { return c.key }

// encode walks every field by reflection, so that no step can forget one. It leaves out those that are zero.
func encode(key []byte, v reflect.Value) []byte {
	text := func(s string) { key = append(binary.AppendUvarint(key, uint64(len(s))), s...) }
	number := func(x float64) { key = binary.LittleEndian.AppendUint64(key, math.Float64bits(x)) }
	switch {
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if !v.Field(i).IsZero() {
				text(v.Type().Field(i).Name)
				key = encode(key, v.Field(i))
			}
		}
		text("")
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		key = binary.AppendUvarint(key, uint64(v.Len()))
		for i := range v.Len() {
			key = encode(key, v.Index(i))
		}
	case v.Kind() == reflect.Interface:
		text(v.Elem().Type().Name())
		key = encode(key, v.Elem())
	case v.Kind() == reflect.String:
		text(v.String())
	case v.CanInt():
		key = binary.AppendVarint(key, v.Int())
	case v.CanUint():
		key = binary.AppendUvarint(key, v.Uint())
	case v.CanFloat():
		number(v.Float())
	case v.CanComplex():
		number(real(v.Complex()))
		number(imag(v.Complex()))
	case v.Bool(): // which panics for anything that is not plain data
		key = append(key, 1)
	default:
		key = append(key, 0)
	}
	return key
}

// The chains of the usual operations, which take the call's scale. A call may reverse the first two.
var (
	ComplexChain     = NewChain(Complex, Complex, Transform{Kind: DFT})
	CenteredChain    = NewChain(Complex, Complex, Transform{Kind: CenteredDFT})
	RealForwardChain = NewChain(Real, HalfSpectrum, Transform{Kind: RealDFT})
	RealInverseChain = NewChain(HalfSpectrum, Real, Transform{Kind: InverseRealDFT})
	FilterChain      = NewChain(Complex, Complex, Transform{Kind: DFT, Scale: 1}, timesResponse, Transform{Kind: DFT, Inverse: true})
	RealFilterChain  = NewChain(Real, Real, Transform{Kind: RealDFT, Scale: 1}, timesResponse, Transform{Kind: InverseRealDFT})
)

// timesResponse multiplies a spectrum by the first operand.
var timesResponse = timesFirstInput(Complex)

// Conjugation is the step that conjugates complex values.
var Conjugation = builtinFormula("conj(x)", Complex, Complex)

// timesFirstInput multiplies values of a format by input 1, which is complex.
func timesFirstInput(value Format) Formula { return builtinFormula("x * y", value, Complex) }

// builtinFormula takes the formats of the value so far, x, and of input 1, y.
func builtinFormula(text string, x, y Format) Formula {
	named := func(string) formula.Input { return formula.Input{Number: 1, Complex: y == Complex} }
	typed, _ := formula.ParseBuiltin(text).Typed(formula.Input{Complex: x == Complex}, named)
	return Formula{Formula: typed}
}

// Bank makes a filter's chain give several results, for responses that lie along a dimension.
func (c *Chain) Bank(dimension, responses int) *Chain {
	return NewChain(c.Source, c.Result, slices.Insert(slices.Clone(c.Steps), 1, Step(Spread{dimension, responses}))...)
}
