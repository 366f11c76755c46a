package npy

import (
	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/strided"
)

// withBytes lends the memory of a contiguous tensor in host memory. It does not call use if there is none.
func withBytes(t *dlpack.Tensor, use func([]byte) error) error {
	return t.Borrow(func(v dlpack.View) error {
		if t.Count() == 0 {
			return nil
		}
		return use(strided.Bytes(v.Data(), 0, t.ByteSize()))
	})
}

// transpose reverses the order of the axes, which turns Fortran order into C order and back.
func transpose(t *dlpack.Tensor) (*dlpack.Tensor, error) {
	axes := make([]int, len(t.Shape()))
	for i := range axes {
		axes[i] = -1 - i
	}
	return t.Permute(axes...)
}

// release closes a tensor, which cannot fail.
func release(t *dlpack.Tensor) { _ = t.Close() }
