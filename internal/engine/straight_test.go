package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/plan"
)

func TestOneShortLineSkipsTheWalk(t *testing.T) {
	for name, test := range map[string]struct {
		chain *plan.Chain
		shape []int
		calls int
	}{
		"one kernel":            {plan.ComplexChain, []int{1, 64}, 1},
		"three through scratch": {plan.ComplexChain, []int{1, 1024}, 3},
		"a real line":           {plan.RealForwardChain, []int{1, 512}, 4},
		"a loop is walked":      {plan.ComplexChain, []int{1 << 16, 64}, 0},
		"so is an operand":      {plan.FilterChain, []int{1, 64}, 0},
	} {
		transform := draft(dense{test.shape, []int{1}}.problem(test.chain, false), cputest.Zen3, func(*statement) {})
		if len(transform.straight) != test.calls {
			t.Errorf("%s: %d straight calls, not %d, for\n%v", name, len(transform.straight), test.calls, transform)
		}
	}
}

func TestStraightCallsGiveTheBitsOfTheWalk(t *testing.T) {
	const seed, mostElements = 21, 2048
	random := rand.New(rand.NewPCG(seed, 0))
	source, response := make([]complex64, mostElements), make([]complex64, mostElements)
	for i := range source {
		source[i], response[i] = complex(random.Float32(), random.Float32()), complex(random.Float32(), 1)
	}
	c, compared := cputest.Zen3.Runnable(), 0
	for range 200 {
		array := dense{[]int{1 + random.IntN(4), (1 + random.IntN(32)) << random.IntN(5)}, [][]int{{1}, {0, 1}}[random.IntN(2)]}
		chain := chains[random.IntN(len(chains))]
		transform := must(Compile(planned(array.problem(chain, false), c), c.Description, noLimit))
		if transform.straight == nil {
			continue
		}
		compared++
		call := Call{Src: unsafe.Pointer(&source[0]), Operand: unsafe.Pointer(&response[0]), Items: 1, Scale: 0.75, Workers: 1, Limit: noLimit}
		call.Inverse = !transform.Recipe.OneWay && random.IntN(2) == 1
		run := func() []complex64 {
			result := make([]complex64, mostElements)
			call.Dst = unsafe.Pointer(&result[0])
			if err := transform.Run(&call); err != nil {
				t.Fatal(err)
			}
			return result
		}
		straight := run()
		transform.straight = nil
		if !slices.Equal(straight, run()) {
			t.Errorf("seed %d: the results differ for\n%v", seed, transform)
		}
	}
	if compared < 20 {
		t.Errorf("seed %d: only %d recipes were straight", seed, compared)
	}
}
