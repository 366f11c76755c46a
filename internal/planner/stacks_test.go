package planner

import (
	"slices"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/recipe"
)

// stack gives 64 MiB of planes as a tensor call describes them, or as a plan does, with an open batch.
func stack(chain *Chain, h, w int, double, open bool) *Problem {
	p := rowMajor(chain, 1, 64<<20/(h*w*chain.Source.ElementSize(double)), h, w)
	p.Double = double
	if open {
		p.Repeat, p.Batch = p.Batch[0].Every(1, 0), nil
	}
	return p
}

// prefetchedSpans lists those of every sequence that a stack's usual chunk runs.
func prefetchedSpans(n recipe.Node) (spans []recipe.Span) {
	switch n := n.(type) {
	case *recipe.Loop:
		return prefetchedSpans(n.Bodies[0].Node)
	case *recipe.Permutation:
		return []recipe.Span{n.From}
	case *recipe.Sequence:
		spans = slices.Clone(n.Prefetch)
		for _, child := range n.Nodes {
			spans = append(spans, prefetchedSpans(child)...)
		}
	}
	return spans
}

// stripBytesOf gives the width in which a leaf goes down the caller's rows, if it does.
func stripBytesOf(leaf *recipe.Leaf, r *recipe.Recipe, rowBytes int) (bytes int, goesDown bool) {
	crossesRows := func(v View) bool { return slices.Contains(callersBuffers, v.Buffer) && v.Elem >= rowBytes }
	switch a := leaf.Algorithm.(type) {
	case Columns:
		return a.Vectors.Count() * r.Kernels.VectorBytes(), crossesRows(a.Src.View) || crossesRows(a.Dst.View)
	case FilteredColumns:
		return a.Vectors.Count() * r.Kernels.VectorBytes(), crossesRows(a.Src.View) || crossesRows(a.Dst.View)
	case StreamedStage:
		return a.Width * r.Kernels.ElemBytes, min(leaf.From, leaf.To) < recipe.FirstScratch
	}
	return 0, false
}

func TestAStackIsPrefetchedAndVisitedInWholeRowsOnEveryCPU(t *testing.T) {
	shapes := [][2]int{{16, 16}, {28, 28}, {32, 32}, {64, 64}, {100, 100}, {128, 128}, {64, 512}, {224, 224}, {256, 256}, {360, 360}, {480, 640}, {512, 512}, {1024, 1024}}
	eachStack := func(check func(p *Problem, h, w int)) {
		for _, chain := range []*Chain{ComplexChain, CenteredChain, RealForwardChain, RealInverseChain} {
			for _, shape := range shapes {
				for _, kind := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
					check(stack(chain, shape[0], shape[1], kind[0], kind[1]), shape[0], shape[1])
				}
			}
		}
	}
	for _, c := range cputest.All {
		eachStack(func(p *Problem, h, w int) {
			r := planned(p, c)
			if !slices.ContainsFunc(prefetchedSpans(r.Root), func(s recipe.Span) bool { return slices.Contains(callersBuffers, s.Buffer) && !s.OutOfPlace }) {
				t.Errorf("%+v for %v prefetches nothing:\n%v", p, c, r)
			}
			rowBytes := w * p.Source.ElementSize(p.Double)
			if p.Source == HalfSpectrum {
				rowBytes /= 2
			}
			if h*rowBytes <= max(c.L1.Bytes, leastL1) {
				return // the whole plane stays in the nearest cache
			}
			least := rowBytes
			if h*rowBytes > maxCopyBytes {
				least = 2 * panelRowBytes // it is streamed, in strips that follow the cache
			}
			walk(t, r.Root, callersBuffers, func(leaf *recipe.Leaf) {
				if bytes, goesDown := stripBytesOf(leaf, r, rowBytes); goesDown && bytes < least {
					t.Errorf("%+v for %v takes strips of %d bytes in %v:\n%v", p, c, bytes, leaf, r)
				}
			})
		})
	}
}
