package fft

import (
	"fmt"
	"math/cmplx"
	"reflect"

	"github.com/dlfft/dlfft/dlpack"
)

// Values gives [RunSlices] the operands that a chain's steps name. Each is one of these:
//
//   - a number, of any type, which is converted to the chain's precision;
//   - a []float32, []float64, []complex64 or []complex128, as one axis;
//   - such a slice with a shape, from [Shaped];
//   - a *dlpack.Tensor.
type Values map[string]any

// Shaped is an entry of [Values] for a row-major array. It keeps the slice, and copies nothing.
func Shaped[T Float | Complex](data []T, shape ...int) any {
	tensor, err := rowMajorTensor(data, shape)
	if err != nil {
		return err
	}
	return tensor
}

// RunSlices is [Chain.Run] for a row-major source of a shape; nil means one axis. It writes to dst, which may be src or an
// operand, or else to a new slice if dst is nil. It returns the result and its shape.
func RunSlices[To Float | Complex, From dlpack.Element](c *Chain, dst []To, src []From, shape []int, values Values, opts ...Option) ([]To, []int, error) {
	if shape == nil {
		shape = []int{len(src)}
	}
	from, err := rowMajorTensor(src, shape)
	if err != nil {
		return nil, nil, fmt.Errorf("%w, for the source", err)
	}
	_, double, _ := formatOf(from.DType())
	operands := Operands{}
	for name, value := range values {
		if operands[name], err = tensorOfValue(value, double); err != nil {
			return nil, nil, fmt.Errorf("%w, for the operand %q", err, name)
		}
	}
	resultShape, _, err := c.Result(from, operands)
	if err != nil {
		return nil, nil, err
	}
	if dst == nil {
		if dst, err = newResult[To](resultShape, opts); err != nil {
			return nil, nil, err
		}
	}
	to, err := rowMajorTensor(dst, resultShape)
	if err != nil {
		return nil, nil, fmt.Errorf("%w, for the destination", err)
	}
	if err := c.Run(to, from, operands, opts...); err != nil {
		return nil, nil, err
	}
	return dst, resultShape, nil
}

// newResult keeps to the memory limit, since Go's heap would end the process where the system refuses.
func newResult[T Float | Complex](shape []int, opts []Option) ([]T, error) {
	opts, _, err := takeBudget(opts)
	if err != nil {
		return nil, err
	}
	s, err := resolve(opts, commonOptions)
	if err != nil {
		return nil, err
	}
	count := 1
	for _, n := range shape {
		count *= n // the chain has checked that this is addressable
	}
	if int64(count) > s.limit/int64(sizeOf[T]()) {
		return nil, fmt.Errorf("%w: a new result of shape %v needs more than the limit of %d bytes", ErrTooLarge, shape, s.limit)
	}
	return make([]T, count), nil
}

// rowMajorTensor takes an empty shape for a single number.
func rowMajorTensor[T dlpack.Element](data []T, shape []int) (tensor *dlpack.Tensor, err error) {
	if len(shape) == 0 && len(data) == 1 {
		return dlpack.FromStrided(data, 0, nil, nil)
	}
	if tensor, err = dlpack.FromSlice(data, shape...); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrShape, err)
	}
	return tensor, nil
}

func tensorOfValue(value any, double bool) (*dlpack.Tensor, error) {
	switch v := value.(type) {
	case *dlpack.Tensor:
		return v, nil
	case error: // from Shaped
		return nil, v
	case []float32:
		return dlpack.FromSlice(v)
	case []float64:
		return dlpack.FromSlice(v)
	case []complex64:
		return dlpack.FromSlice(v)
	case []complex128:
		return dlpack.FromSlice(v)
	}
	switch v := reflect.ValueOf(value); {
	case v.CanComplex() && double:
		return rowMajorTensor([]complex128{v.Complex()}, nil)
	case v.CanComplex():
		z := complex64(v.Complex())
		return inSingle(z, complex128(z), v.Complex())
	case v.CanFloat() || v.CanInt() || v.CanUint():
		x := v.Convert(reflect.TypeFor[float64]()).Float()
		if double {
			return rowMajorTensor([]float64{x}, nil)
		}
		return inSingle(float32(x), complex(float64(float32(x)), 0), complex(x, 0))
	}
	return nil, fmt.Errorf("%w: a value is %T, not a number, a slice of real or complex floats, or a tensor", ErrDType, value)
}

// inSingle refuses a number that single precision has made infinite or zero.
func inSingle[T float32 | complex64](number T, rounded, exact complex128) (*dlpack.Tensor, error) {
	if cmplx.IsInf(rounded) != cmplx.IsInf(exact) || rounded == 0 && exact != 0 {
		return nil, fmt.Errorf("%w: a number of modulus %.3g is out of single precision's range", ErrDType, cmplx.Abs(exact))
	}
	return rowMajorTensor([]T{number}, nil)
}
