package dlpack_test

import (
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

// forbiddenWidths holds dtypes by what their error must say.
var forbiddenWidths = map[string]dlpack.DType{
	"float4_e2m1fn must have 4 bits, not 0":  {Code: dlpack.Float4E2M1FN, Bits: 0, Lanes: 1},
	"float4_e2m1fn must have 4 bits, not 2":  {Code: dlpack.Float4E2M1FN, Bits: 2, Lanes: 2},
	"float4_e2m1fn must have 4 bits, not 6":  {Code: dlpack.Float4E2M1FN, Bits: 6, Lanes: 1},
	"float4_e2m1fn must have 4 bits, not 8":  {Code: dlpack.Float4E2M1FN, Bits: 8, Lanes: 1},
	"float6_e2m3fn must have 6 bits, not 4":  {Code: dlpack.Float6E2M3FN, Bits: 4, Lanes: 1},
	"float6_e2m3fn must have 6 bits, not 8":  {Code: dlpack.Float6E2M3FN, Bits: 8, Lanes: 1},
	"float6_e3m2fn must have 6 bits, not 5":  {Code: dlpack.Float6E3M2FN, Bits: 5, Lanes: 1},
	"float6_e3m2fn must have 6 bits, not 24": {Code: dlpack.Float6E3M2FN, Bits: 24, Lanes: 4},
}

func TestTensorOfForbiddenWidthCannotBeMade(t *testing.T) {
	for mention, dtype := range forbiddenWidths {
		t.Run(mention, func(t *testing.T) {
			for _, shape := range [][]int{nil, {0}, {4}} {
				wantError(t, failure(dlpack.New(dtype, shape...)), dlpack.ErrDType, mention)
				releases := 0
				_, err := dlpack.Wrap(make([]byte, 64), dtype, 0, shape, nil, func() { releases++ })
				wantError(t, err, dlpack.ErrDType, mention)
				if releases != 1 {
					t.Errorf("release has run %d times, want 1", releases)
				}
			}
		})
	}
}

func TestNarrowFloatsOfTheRightWidthCanBeMade(t *testing.T) {
	for _, dtype := range []dlpack.DType{
		{Code: dlpack.Float4E2M1FN, Bits: 4, Lanes: 2},
		{Code: dlpack.Float6E2M3FN, Bits: 6, Lanes: 1},
		{Code: dlpack.Float6E3M2FN, Bits: 6, Lanes: 4},
	} {
		must(dlpack.New(dtype, 4))(t)
		must(dlpack.Wrap(make([]byte, 64), dtype, 0, []int{4}, nil, nil))(t)
	}
}
