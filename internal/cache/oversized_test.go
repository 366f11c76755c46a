package cache

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

func lookUp(t *testing.T, n int) *engine.Transform {
	t.Helper()
	line := &plan.Problem{Chain: plan.ComplexChain, Item: []plan.Axis{{Len: n, Src: 1, Dst: 1}}}
	transform, err := Lookup(line, simd.Best(), math.MaxInt64)
	if err != nil {
		t.Fatal(err)
	}
	return transform
}

func TestAnOversizedTransformStaysWhileALoopUsesItAndThenGoes(t *testing.T) {
	Clear()
	limit, limitIsSet := cache.limit, cache.limitIsSet
	t.Cleanup(func() { cache.limit, cache.limitIsSet = limit, limitIsSet })
	cache.limit, cache.limitIsSet = 64<<10, false

	synctest.Test(t, func(t *testing.T) {
		const prime = 20011
		first, data := lookUp(t, prime), pages.FromHeap(8*prime)
		for turn := range 4 {
			if lookUp(t, prime) != first {
				t.Fatalf("turn %d planned again", turn)
			}
			if err := first.Run(&engine.Call{Dst: data, Src: data, Workers: 1}); err != nil {
				t.Fatal(err)
			}
			lookUp(t, 2+turn)
			time.Sleep(oversizedIdleTime - time.Second)
		}
		busy := Inspect()
		time.Sleep(2 * time.Second)
		synctest.Wait()
		if idle := Inspect(); busy.Bytes <= busy.Limit || idle.Bytes > idle.Limit || idle.Plans != 4 || idle.ScratchBytes > 0 {
			t.Errorf("the cache went from %+v to %+v", busy, idle)
		}
	})
}
