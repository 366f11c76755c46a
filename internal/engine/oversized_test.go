package engine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// slowNode takes its time, which in these tests is fake.
type slowNode struct {
	node
	takes time.Duration
}

func (n slowNode) run(*frame, int) { time.Sleep(n.takes) }

func TestAnOversizedTransformStaysWhileALoopUsesItAndThenGoes(t *testing.T) {
	EmptyCache()
	limit, limitIsSet := cache.limit, cache.limitIsSet
	t.Cleanup(func() { cache.limit, cache.limitIsSet = limit, limitIsSet })
	cache.limit, cache.limitIsSet = 64<<10, false

	synctest.Test(t, func(t *testing.T) {
		lookUp := func(n int) *Transform {
			return must(Lookup(dense{[]int{n}, []int{0}}.problem(plan.ComplexChain, false), simd.Best(), noLimit))
		}
		const prime = 20011
		first, data := lookUp(prime), pages.FromHeap(8*prime)
		first.root = slowNode{first.root, 3*oversizedIdleTime - time.Second}
		for turn := range 4 {
			if lookUp(prime) != first {
				t.Fatalf("turn %d planned again", turn)
			}
			if err := first.Run(&Call{Dst: data, Src: data, Workers: 1}); err != nil {
				t.Fatal(err)
			}
			lookUp(2 + turn)
			time.Sleep(oversizedIdleTime - time.Second)
		}
		busy := InspectCache()
		time.Sleep(2 * time.Second)
		synctest.Wait()
		if idle := InspectCache(); busy.Bytes <= busy.Limit || idle.Bytes > idle.Limit || idle.Plans != 4 || idle.ScratchBytes > 0 {
			t.Errorf("the cache went from %+v to %+v", busy, idle)
		}
	})
}
