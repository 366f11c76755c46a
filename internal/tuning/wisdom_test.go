package tuning

import (
	"bytes"
	"testing"

	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

func TestManyUntriedProblemsAreRecordedInFewSteps(t *testing.T) {
	const count = 300
	steps := 0
	WatchMeasurements(func([]byte) { steps++ })
	t.Cleanup(func() {
		WatchMeasurements(nil)
		ForgetPrecision(false)
	})
	for i := range count {
		p := &plan.Problem{Chain: plan.ComplexChain, Item: []plan.Axis{{Len: 8, Src: 1, Dst: 1}}, Batch: []plan.Axis{{Len: 2 + i, Src: 8, Dst: 8}}}
		if IsMeasured(p, simd.Best(), 1) || LearnIfUseful(p, simd.Best(), Effort{Budget: 1}) != nil || !IsMeasured(p, simd.Best(), 1) {
			t.Fatalf("problem %d was not learnt, or was known before", i)
		}
	}
	if steps > count/5 {
		t.Errorf("all that is known was copied %d times for %d problems", steps, count)
	}
	if got := bytes.Count(must(ExportMeasurements()), []byte("problem ")); got != count {
		t.Errorf("%d of %d problems were exported", got, count)
	}
}
