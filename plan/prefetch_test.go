package plan

import (
	"slices"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/recipe"
)

func TestTheNextTileOfColdColumnsIsPrefetched(t *testing.T) {
	const n, elementBytes = 4096, 8
	for _, c := range cputest.All {
		r := planned(chained(Complex, []int{n, n}, Transform{Kind: DFT, Along: []int{0}}), c)
		isNextTile := func(s recipe.Span) bool {
			return s.Buffer == recipe.Source && s.Offset == s.Bytes && s.More == n-1 && s.Stride == n*elementBytes
		}
		if !slices.ContainsFunc(prefetchedSpans(r.Root), isNextTile) {
			t.Errorf("for %v:\n%v", c, r)
		}
	}
}

// The source is the same for every chunk, and so stays in cache.
func TestTheChunksOfASpreadPrefetchTheOperandAndNotTheSource(t *testing.T) {
	const lines, n = 9000, 512
	problem := chained(Complex, []int{1, n}, Spread{0, lines}, mapped("x * h"), dft(1), mapped("abs2(x)"))
	problem.Operands[0].Strides[0] = n
	for _, c := range cputest.All {
		r := planned(problem, c)
		var prefetched []recipe.Buffer
		for _, span := range prefetchedSpans(r.Root) {
			prefetched = append(prefetched, span.Buffer)
		}
		if !slices.Equal(prefetched, []recipe.Buffer{recipe.Operand, recipe.Destination}) {
			t.Errorf("%v are prefetched for %v:\n%v", prefetched, c, r)
		}
	}
}

func TestTheNextRealLinesArePrefetchedWithTheirChannels(t *testing.T) {
	const n, channels = 128, 8
	for _, c := range cputest.All {
		r := planned(chained(Real, []int{1 << 14, n, channels}, Transform{Kind: RealDFT, Along: []int{1}}), c)
		isSource := func(s recipe.Span) bool { return s.Buffer == recipe.Source }
		if !slices.ContainsFunc(prefetchedSpans(r.Root), isSource) {
			t.Errorf("for %v:\n%v", c, r)
		}
	}
}
