package dlpack_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

// borrow runs check on the tensor's view.
func borrow(t *testing.T, tensor *dlpack.Tensor, check func(dlpack.View)) {
	t.Helper()
	if err := tensor.Borrow(func(v dlpack.View) error { check(v); return nil }); err != nil {
		t.Fatal(err)
	}
}

func mustClose(t *testing.T, tensor *dlpack.Tensor) {
	t.Helper()
	if err := tensor.Close(); err != nil {
		t.Error(err)
	}
}

func wantGeometry(t *testing.T, v dlpack.View, wantShape, wantStrides []int) {
	t.Helper()
	var shape, strides []int
	for axis := range v.Rank() {
		shape, strides = append(shape, v.Len(axis)), append(strides, v.Stride(axis))
	}
	if !slices.Equal(shape, wantShape) || !slices.Equal(strides, wantStrides) {
		t.Errorf("shape %v with strides %v, want %v with %v", shape, strides, wantShape, wantStrides)
	}
}

func wantError(t *testing.T, err, sentinel error, mention string) {
	t.Helper()
	if !errors.Is(err, sentinel) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got error %v, want %q mentioning %q", err, sentinel, mention)
	}
}

var float4 = dlpack.DType{Code: dlpack.Float4E2M1FN, Bits: 4, Lanes: 1}

// must takes a call's results; the tensor is closed when the test ends.
func must(tensor *dlpack.Tensor, err error) func(*testing.T) *dlpack.Tensor {
	return func(t *testing.T) *dlpack.Tensor {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { mustClose(t, tensor) })
		return tensor
	}
}

// counting returns a float32 tensor that holds 0, 1, 2, ...
func counting(t *testing.T, shape ...int) *dlpack.Tensor {
	t.Helper()
	tensor := must(dlpack.New(dlpack.DTypeOf[float32](), shape...))(t)
	err := dlpack.Write(tensor, func(e *dlpack.Elements[float32]) error {
		for i, element := range e.All() {
			*element = float32(i)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tensor
}

func wantValues[T dlpack.Element](t *testing.T, tensor *dlpack.Tensor, shape []int, want ...T) {
	t.Helper()
	var got []T
	err := dlpack.Read(tensor, func(e *dlpack.Elements[T]) error {
		for _, element := range e.All() {
			got = append(got, *element)
		}
		return nil
	})
	if err != nil || !slices.Equal(tensor.Shape(), shape) || !slices.Equal(got, want) {
		t.Errorf("%v holds %v (error %v), want shape %v holding %v", tensor, got, err, shape, want)
	}
}

// failure keeps only the error of a call.
func failure[T any](_ T, err error) error { return err }
