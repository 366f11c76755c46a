package dlpack_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

func TestTypesAndDevicesPrintReadably(t *testing.T) {
	type sample complex64
	for _, test := range []struct {
		value fmt.Stringer
		want  string
	}{
		{dlpack.DTypeOf[complex64](), "complex64"},
		{dlpack.DTypeOf[complex128](), "complex128"},
		{dlpack.DTypeOf[sample](), "complex64"},
		{dlpack.DTypeOf[float32](), "float32"},
		{dlpack.DTypeOf[int16](), "int16"},
		{dlpack.DTypeOf[uint](), "uint" + strconv.Itoa(strconv.IntSize)},
		{dlpack.DTypeOf[bool](), "bool"},
		{dlpack.DType{Code: dlpack.Complex, Bits: 32, Lanes: 1}, "complex32"},
		{dlpack.DType{Code: dlpack.Float, Bits: 32, Lanes: 4}, "float32x4"},
		{dlpack.DType{Code: dlpack.Complex, Bits: 64}, "complex64x0"},
		{dlpack.DType{Code: 4, Bits: 16, Lanes: 1}, "bfloat16"},
		{dlpack.DType{Code: 17, Bits: 4, Lanes: 2}, "float4_e2m1fnx2"},
		{dlpack.DType{Code: 17, Bits: 64, Lanes: 1}, "dtype(code 17, bits 64, lanes 1)"},
		{dlpack.DType{Code: 18, Bits: 8, Lanes: 1}, "dtype(code 18, bits 8, lanes 1)"},
		{dlpack.Device{Type: dlpack.CPU}, "cpu:0"},
		{dlpack.Device{Type: 2, ID: 1}, "cuda:1"},
		{dlpack.Device{Type: -5}, "device(-5):0"},
	} {
		if got := test.value.String(); got != test.want {
			t.Errorf("%#v prints as %q, want %q", test.value, got, test.want)
		}
	}
}
