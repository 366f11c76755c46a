package fft

import (
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

func TestAResponseThatManyTilesReadIsArranged(t *testing.T) {
	shape, kernelShape := []int{4000, 4000}, []int{40, 40}
	s, err := resolve(nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, chosen, _ := convolvedShape(shape, kernelShape, nil, ModeSame)
	image, _, _ := denseLayoutOf(dlpack.DTypeOf[complex64](), shape)
	kernel, taps, _ := denseLayoutOf(image.dtype, kernelShape)
	for _, isKept := range []bool{false, true} {
		c := layOutConvolution(image, image, kernel, chosen, ModeSame, s)
		c.isKept = isKept
		m := c.byTransforms(plan.FilterChain, []int{256, 256}, s.limit)
		var r response
		settings := s
		if err := m.transformKernels(&r, &m.items, untyped(make([]complex64, taps)).data, &settings); err != nil {
			t.Fatal(err)
		}
		arranged := r.reader.transform.ArrangedBytes()
		if arranged == 0 || int64(r.block.Bytes) != arranged {
			t.Errorf("kept: %v: the response has %d bytes, and its arrangement %d:\n%v", isKept, r.block.Bytes, arranged, &r.reader)
		}
		r.block.Free()
	}
}
