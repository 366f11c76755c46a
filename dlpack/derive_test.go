package dlpack_test

import (
	"math"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

func TestSliceTakesEveryStepthIndex(t *testing.T) {
	for _, test := range []struct {
		start, stop, step int
		want              []float32
	}{
		{1, 4, 1, []float32{1, 2, 3}},
		{0, 5, 2, []float32{0, 2, 4}},
		{4, -1, -1, []float32{4, 3, 2, 1, 0}},
		{4, 1, -3, []float32{4}},
		{2, 5, math.MaxInt, []float32{2}},
		{2, -1, math.MinInt, []float32{2}},
		{5, 5, 2, nil},
		{-1, -1, -2, nil},
	} {
		wantValues(t, must(counting(t, 5).Slice(-1, test.start, test.stop, test.step))(t), []int{len(test.want)}, test.want...)
	}
}

func TestViewsRearrangeWithoutCopying(t *testing.T) {
	tensor := counting(t, 2, 4)
	columns := must(tensor.Slice(1, 0, 4, 2))(t)
	wantValues[float32](t, must(tensor.Permute(-1, 0))(t), []int{4, 2}, 0, 4, 1, 5, 2, 6, 3, 7)
	wantValues[float32](t, must(columns.Reshape(1, -1))(t), []int{1, 4}, 0, 2, 4, 6)
	wantValues[float32](t, must(counting(t, 1, 1).Reshape())(t), nil, 0)
	wantValues[float32](t, must(counting(t, 0, 3).Reshape(-1, 2))(t), []int{0, 2})

	pairs := must(must(tensor.Slice(1, 1, 3, 1))(t).AsComplex())(t)
	wantValues[complex64](t, pairs, []int{2, 1}, 1+2i, 5+6i)
	if err := dlpack.Write(pairs, func(e *dlpack.Elements[complex64]) error { *e.At(1, 0) = -5 - 6i; return nil }); err != nil {
		t.Fatal(err)
	}
	wantValues[float32](t, must(pairs.AsReal())(t), []int{2, 2}, 1, 2, -5, -6)
	wantValues[float32](t, tensor, []int{2, 4}, 0, 1, 2, 3, 4, -5, -6, 7)
}

func TestImpossibleViewsNameTheCause(t *testing.T) {
	tensor := counting(t, 2, 3)
	transposed := must(tensor.Permute(1, 0))(t)
	for mention, err := range map[string]error{
		"no axis 2":               failure(tensor.Slice(2, 0, 1, 1)),
		"no axis -3":              failure(tensor.Permute(0, -3)),
		"steps of 0":              failure(tensor.Slice(0, 0, 1, 0)),
		"from 0 to 4":             failure(tensor.Slice(1, 0, 4, 1)),
		"from -1 to 2":            failure(tensor.Slice(1, -1, 2, 1)),
		"from 3 to 0":             failure(tensor.Slice(1, 3, 0, -1)),
		"1 axes given":            failure(tensor.Permute(0)),
		"axis 1 is repeated":      failure(tensor.Permute(1, -1)),
		"does not hold the 6":     failure(tensor.Reshape(4, -1)),
		"do not determine axis 1": failure(counting(t, 0).Reshape(0, -1)),
		"without a copy":          failure(transposed.Reshape(6)),
		"odd length 3":            failure(tensor.AsComplex()),
		"stride 3, not 1":         failure(transposed.AsComplex()),
		"odd stride 3":            failure(must(tensor.Slice(1, 0, 2, 1))(t).AsComplex()),
		"scalar":                  failure(counting(t).AsComplex()),
		"inside a byte":           failure(must(dlpack.New(float4, 4))(t).Slice(0, 1, 4, 1)),
	} {
		wantError(t, err, dlpack.ErrLayout, mention)
	}
	wantError(t, failure(tensor.Reshape(-1, -1)), dlpack.ErrLayout, "more than one -1")
	wantError(t, failure(tensor.AsReal()), dlpack.ErrDType, "float32")
	wantError(t, failure(must(dlpack.FromSlice([]int32{1, 2}))(t).AsComplex()), dlpack.ErrDType, "int32")
}

func TestReadOnlyPassesToViewsButNotToTheOriginalOrACopy(t *testing.T) {
	tensor := counting(t, 2)
	view := must(must(tensor.AsReadOnly())(t).Reshape(2, 1))(t)
	wantError(t, dlpack.Write[float32](view, nil), dlpack.ErrReadOnly, "read-only")
	wantValues[float32](t, view, []int{2, 1}, 0, 1)
	if !view.ReadOnly() || tensor.ReadOnly() || must(view.Copy())(t).ReadOnly() {
		t.Error("the wrong tensors are read-only")
	}
}

func TestEveryOperationRefusesAClosedTensor(t *testing.T) {
	closed := counting(t, 2)
	mustClose(t, closed)
	for _, tensor := range []*dlpack.Tensor{closed, nil, {}} {
		for _, err := range []error{
			failure(tensor.Share()), failure(tensor.AsReadOnly()), failure(tensor.Slice(0, 0, 1, 1)),
			failure(tensor.Permute(0)), failure(tensor.Reshape(2)), failure(tensor.AsComplex()), failure(tensor.AsReal()),
			failure(tensor.Copy()), failure(tensor.Export()), failure(tensor.ExportLegacy()), failure(tensor.ExportCopy()),
			dlpack.Read[float32](tensor, nil), dlpack.Write[float32](tensor, nil),
		} {
			wantError(t, err, dlpack.ErrClosed, "closed")
		}
	}
}

func TestTensorDescribesItself(t *testing.T) {
	closed := counting(t)
	mustClose(t, closed)
	for _, test := range []struct {
		tensor      *dlpack.Tensor
		text        string
		count, size int
		contiguous  bool
	}{
		{counting(t, 2, 3), "float32[2 3] on cpu:0", 6, 24, true},
		{must(must(counting(t, 3, 2).Permute(1, 0))(t).AsReadOnly())(t), "float32[2 3] on cpu:0, strides [1 2], read-only", 6, 24, false},
		{must(dlpack.New(float4, 5))(t), "float4_e2m1fn[5] on cpu:0", 5, 3, true},
		{counting(t, 3, 0, 2), "float32[3 0 2] on cpu:0", 0, 0, true},
		{closed, "float32[] on cpu:0", 1, 4, true},
		{nil, "no tensor", 0, 0, true},
	} {
		tensor := test.tensor
		clear(tensor.Shape())
		clear(tensor.Strides())
		if tensor.String() != test.text || tensor.Count() != test.count || tensor.ByteSize() != test.size || tensor.Contiguous() != test.contiguous {
			t.Errorf("got %v of %d elements and %d bytes, want %+v", tensor, tensor.Count(), tensor.ByteSize(), test)
		}
	}
}

func TestAxisOutOfRangeHasNoLengthOrStride(t *testing.T) {
	borrow(t, counting(t, 2, 3), func(v dlpack.View) {
		for _, axis := range []int{-1, 2, math.MinInt} {
			if v.Len(axis) != 0 || v.Stride(axis) != 0 || (dlpack.View{}).Len(axis) != 0 {
				t.Errorf("axis %d has length %d and stride %d", axis, v.Len(axis), v.Stride(axis))
			}
		}
	})
}
