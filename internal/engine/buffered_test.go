package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/plan"
)

// bufferedRecipe buffers all that it can, however small, with any radices. It returns nil if that is nothing.
func bufferedRecipe(random *rand.Rand, p *plan.Problem, c cputest.CPU) *recipe.Recipe {
	choices := plan.Choices{"batch in lanes": "false"}
	_, decisions := plan.New(p, c.Description, choices)
	for _, d := range decisions {
		options := slices.DeleteFunc(d.Options, func(o string) bool { return o == "none" })
		if strings.HasSuffix(d.Name, "buffered radices") && len(options) > 0 {
			choices[d.Name] = options[random.IntN(len(options))]
		}
	}
	if len(choices) == 1 {
		return nil
	}
	r, _ := plan.New(p, c.Description, choices)
	return r
}

func TestBufferedOperationsOnAnyViewMatchTheReference(t *testing.T) {
	cases := 900
	if testing.Short() {
		cases = 36
	}
	buffered := 0
	for seed := range uint64(cases) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			o := operation{kind: chains[int(seed)%len(chains)], scrambled: random.IntN(3) > 0, axes: []int{2, 3}}
			side := func(most int) int { return (2 + random.IntN(most)) << random.IntN(3) }
			o.shape = []int{1 + random.IntN(3), 1, side(14), side(14)}
			switch random.IntN(4) {
			case 0: // a volume
				o.shape, o.axes = []int{1, 1, side(8), side(2), side(3)}, []int{2, 3, 4}
			case 1: // channels
				o.shape = append(o.shape, 2+random.IntN(2))
			}
			isFilter := o.kind == plan.FilterChain || o.kind == plan.RealFilterChain
			if isFilter && random.IntN(3) == 0 {
				o.shape[1] = 2
			}
			checkOperation[float32](t, random, o, cputest.All[random.IntN(len(cputest.All))].Runnable(), func(p *plan.Problem, c cputest.CPU, see func(*recipe.Recipe)) {
				if r := bufferedRecipe(random, p, c); r != nil {
					buffered++
					see(r)
				}
			})
		})
	}
	if buffered < cases/5 {
		t.Errorf("only %d of %d recipes were buffered", buffered, cases)
	}
}
