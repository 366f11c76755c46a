package engine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// slowNode takes its time, which in this test is fake.
type slowNode struct {
	node
	halfway func()
}

func (n slowNode) run(*frame, int) {
	time.Sleep(time.Minute)
	n.halfway()
	time.Sleep(time.Minute)
}

func TestATransformIsIdleOnlyFromTheEndOfItsLastRun(t *testing.T) {
	transform := builtAt(simd.Best(), dense{[]int{8}, []int{0}}.problem(plan.ComplexChain, false))
	synctest.Test(t, func(t *testing.T) {
		usage := transform.WatchUsage()
		var during time.Duration
		transform.root = slowNode{transform.root, func() { during = usage.IdleTime() }}
		if err := transform.Run(&Call{Workers: 1}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		if after := usage.IdleTime(); during != 0 || after != time.Second {
			t.Errorf("it was idle for %v during a run, and for %v a second after it", during, after)
		}
	})
}
