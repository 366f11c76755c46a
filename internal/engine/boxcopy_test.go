package engine

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/simd"
)

func TestBoxesAreCopiedInVectorsWhereTheirRowsAllow(t *testing.T) {
	const size, elements = 4, 17 * 600
	for _, level := range simd.Available() {
		sealed, _ := simd.Kernels(level, false)
		set := kernel.Open(sealed)
		e := emitter{compiler: &compiler{kernels: set, elemBytes: set.ElemBytes, vectorBytes: set.VectorBytes()}}
		for name, test := range map[string]struct {
			axes      []axis // in elements
			inVectors bool
		}{
			"short rows":     {[]axis{over(17, 1, 1, 0), over(500, 17, 20, 0)}, true},
			"transposed":     {[]axis{over(600, 17, 1, 0), over(17, 1, 600, 0)}, true},
			"in several":     {[]axis{over(19, 17, 1, 0), over(17, 1, 19, 0), over(3, 400, 500, 0)}, true},
			"long rows":      {[]axis{over(500, 1, 1, 0), over(17, 600, 500, 0)}, false},
			"gathered":       {[]axis{over(3, 2, 1, 0), over(500, 6, 3, 0)}, false},
			"under a vector": {[]axis{over(set.Lanes, 1, 1, 0), over(500, 17, 20, 0)}, false},
		} {
			src, got := guard.Slice[float32](t, elements, guard.Side(0)), guard.Slice[float32](t, elements, guard.Side(0))
			want := make([]float32, elements)
			for i := range src {
				src[i] = float32(i + 1)
			}
			strided.Walk(test.axes, 0, 0, func(from, to int) bool {
				want[to] = src[from]
				return true
			})
			var axes []axis
			for _, a := range test.axes {
				axes = append(axes, a.Every(size, a.Len))
			}
			f := &frame{constants: set.Constants}
			f.bases[recipe.Source] = unsafe.Pointer(&src[0])
			f.bases[recipe.Destination] = unsafe.Pointer(&got[0])
			e.boxCopier(size).copy(f, place{Buffer: recipe.Destination}, place{Buffer: recipe.Source}, axes)
			calledKernel := f.nest.Loops[0].Src != 0
			if !slices.Equal(got, want) || calledKernel != test.inVectors {
				t.Errorf("%v, %s: right is %v, and in vectors %v", level, name, slices.Equal(got, want), calledKernel)
			}
		}
	}
}
