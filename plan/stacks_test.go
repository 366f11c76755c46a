package plan

import (
	"slices"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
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
	crossesRows := func(v solver.View) bool { return slices.Contains(callersBuffers, v.Buffer) && v.Elem >= rowBytes }
	switch a := leaf.Algorithm.(type) {
	case solver.Columns:
		return a.Vectors.Count() * r.Kernels.VectorBytes(), crossesRows(a.Src.View) || crossesRows(a.Dst.View)
	case solver.FilteredColumns:
		return a.Vectors.Count() * r.Kernels.VectorBytes(), crossesRows(a.Src.View) || crossesRows(a.Dst.View)
	case solver.StreamedStage:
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
			if h*rowBytes <= max(c.L1.Bytes, 32<<10) {
				return // the whole plane stays in the nearest cache
			}
			mayBeStreamed := h*rowBytes > 6<<20 // in strips of a page or so, which follow the cache
			walk(t, r.Root, callersBuffers, func(leaf *recipe.Leaf) {
				_, isStage := leaf.Algorithm.(solver.StreamedStage)
				bytes, goesDown := stripBytesOf(leaf, r, rowBytes)
				if goesDown && bytes < rowBytes && (!isStage || !mayBeStreamed) {
					t.Errorf("%+v for %v takes strips of %d bytes in %v:\n%v", p, c, bytes, leaf, r)
				}
			})
		})
	}
}

func TestAStackIsPrefetchedWhateverItsRowPitch(t *testing.T) {
	const h, w = 96, 128
	for _, c := range cputest.All {
		for _, pitch := range []int{w + 1, w + 8, 3 * w} {
			p := &Problem{Chain: ComplexChain, Item: []Axis{{Len: h, Src: pitch, Dst: pitch}, {Len: w, Src: 1, Dst: 1}}}
			p.Batch = []Axis{{Len: 500, Src: (h + 7) * pitch, Dst: (h + 7) * pitch}}
			r := planned(p, c)
			spans := prefetchedSpans(r.Root)
			if len(spans) == 0 || spans[0].Offset != 8*p.Batch[0].Src || spans[0].Total() < 8*h*w || spans[0].Total() > 9*h*w {
				t.Errorf("a pitch of %d for %v: %+v in\n%v", pitch, c, spans, r)
			}
		}
	}
}

func TestAPlanWithAStackInItsShapePrefetchesForOneItem(t *testing.T) {
	p := stack(ComplexChain, 64, 64, false, false)
	p.Repeat = p.Batch[0].Every(p.Batch[0].Len, 0)
	for _, c := range cputest.All {
		if spans := prefetchedSpans(planned(p, c).Root); len(spans) == 0 || spans[0].LeastItems > 1 {
			t.Errorf("%v: %+v", c, spans)
		}
	}
}

// A buffered filter would take the gaps for data, or one channel's response for another's.
func TestAFilterIsNotBufferedUnlessItsRowsAreRuns(t *testing.T) {
	const h, w = 256, 128
	response := func(strides ...int) []Operand { return []Operand{{Format: Complex, Strides: strides}} }
	for name, p := range map[string]*Problem{
		"a source with gaps":                    {Item: []Axis{{h, 2 * w, w}, {w, 2, 1}}, Operands: response(w, 1)},
		"planes that the source has transposed": {Item: []Axis{{h, w, w}, {8, 1, w / 8}, {w / 8, 8, 1}}, Operands: response(w, w/8, 1)},
		"a response for each channel":           {Item: []Axis{{h, 2 * w, 2 * w}, {w, 2, 2}}, Batch: []Axis{{2, 1, 1}}, Operands: response(2*w, 2, 1)},
	} {
		p.Chain = FilterChain
		for _, c := range cputest.All {
			if r := planned(p, c); !mentions(r.String(), "dst → dst: filtered columns") {
				t.Errorf("%s, for %v:\n%v", name, c, r)
			}
		}
	}
}

func TestMeasuringCannotStopAPlanFromPrefetching(t *testing.T) {
	r, _ := New(stack(ComplexChain, 64, 64, false, true), cputest.Zen5.Description, Choices{"prefetch chunks": "false"})
	if len(prefetchedSpans(r.Root)) == 0 {
		t.Errorf("got\n%v", r)
	}
}

// Chunks of several planes and the last one alone must have the same arithmetic.
func TestEveryChunkOfABroadcastSourceIsBuffered(t *testing.T) {
	const h, w = 45, 135
	p := &Problem{Chain: ComplexChain, Item: []Axis{{Len: h, Src: w, Dst: w}, {Len: w, Src: 1, Dst: 1}}, Batch: []Axis{{Len: 9, Dst: h * w}}}
	bodies := planned(p, cputest.Zen3).Root.(*recipe.Loop).Bodies
	for _, body := range bodies {
		if r := (&recipe.Recipe{Root: body.Node}); len(bodies) != 2 || !mentions(r.String(), "src → s0: streamed stage 45") {
			t.Errorf("%d at a time:\n%v", body.Size, r)
		}
	}
}
