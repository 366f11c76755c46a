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
