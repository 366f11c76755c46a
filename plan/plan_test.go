package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

// rowMajor has that many batch axes, and then the item's. A filter's response is row-major too.
func rowMajor(chain *Chain, batch int, shape ...int) *Problem {
	p, strides := &Problem{Chain: chain}, Axis{Src: 1, Dst: 1}
	spectrum, response := HalfSpectrum, []int{1}
	if chain.Source == Complex {
		spectrum = Complex
	}
	for i, n := range slices.Backward(shape) {
		strides.Len = n
		last := i == len(shape)-1
		if i < batch {
			p.Batch = append(p.Batch, strides)
		} else {
			p.Item = slices.Insert(p.Item, 0, strides)
			response = slices.Insert(response, 0, response[0]*spectrum.Length(n, last))
		}
		strides = Axis{Src: strides.Src * chain.Source.Length(n, last), Dst: strides.Dst * chain.Result.Length(n, last)}
	}
	p.Operands = []Operand{{Format: Complex, Strides: response[1:]}}
	return p
}

func planned(p *Problem, c cputest.CPU) *recipe.Recipe {
	r, _ := New(p, c.Description, nil)
	return r
}

func plane(h, w int) *Problem { return rowMajor(ComplexChain, 0, h, w) }

func with(p *Problem, edit func(*Problem)) *Problem {
	edit(p)
	return p
}

func TestRecipesFollowFactorsAndStridesOnEveryCPU(t *testing.T) {
	padded := NewChain(Real, Real, OverlapSave{Tiling: slices.Repeat([]Tiling{{64, 60, 0, 60, 2, 60}}, 2), Filter: RealFilterChain.Steps})
	cosine := NewChain(Real, Real, Transform{Kind: RealToReal, Bases: slices.Repeat([]Basis{{Family: Cosine, Type: 2}}, 2)})
	bank := rowMajor(FilterChain.Bank(2, 50), 0, 48, 64)
	bank.Batch, bank.Operands[0].Strides = []Axis{{Len: 1, Dst: 3072}}, []int{64, 1, 3072}
	for name, test := range map[string]struct {
		problem      *Problem
		want, vector string // in order, on every CPU, and on those with several lanes
	}{
		"tiny planes go in groups":            {rowMajor(ComplexChain, 1, 1000, 8, 8), "for 1000, ; at a time", "short rows 8"},
		"tiny real planes take a lane each":   {rowMajor(RealForwardChain, 1, 1000, 8, 8), "untangle", "src → s0: transpose;untangle;→ dst: transpose"},
		"so do short odd lines":               {rowMajor(RealForwardChain, 1, 1000, 5), "separate", "transpose;pack reals, inverse;separate;transpose"},
		"short rows stay in registers":        {rowMajor(ComplexChain, 1, 100, 64), "", "whole rows 64"},
		"a very long line is squares":         {rowMajor(ComplexChain, 0, 1<<22), "src → ;joining;→ dst: twiddle in 1 parts;dst → dst: columns;dst → dst: columns;joining", ""},
		"a large real plane is streamed":      {rowMajor(RealForwardChain, 0, 2048, 2048), "", "into digit-reversed;untangle;streamed stage 2048 = "},
		"and so is its inverse":               {rowMajor(RealInverseChain, 0, 2048, 2048), "", "streamed stage 2048 = ;DIF;out of digit-reversed;untangle, inverse"},
		"a large filter takes three sweeps":   {rowMajor(FilterChain, 0, 2048, 2048), "streamed stage 2048 = ;DIF;filtered columns;streamed stage 2048 = ;inverse", ""},
		"a large real one needs no spectrum":  {rowMajor(RealFilterChain, 0, 2048, 2048), "untangle;→ dst: streamed stage;dst → dst: filtered columns;untangle, inverse", ""},
		"twiddles take the signs of centring": {rowMajor(CenteredChain, 0, 36, 64), "64;alternating signs;columns 36;alternating signs", ""},
		"a plane is read once, written once":  {plane(360, 256), "src → s0: streamed stage 360;DIF, scaled;s0 → s0: streamed stage;→ dst: ", ""},
		"a volume's rows are planes":          {rowMajor(ComplexChain, 0, 60, 32, 32), "src → s0: streamed stage 60;1024 wide", ""},
		"channels are part of a row": {with(plane(240, 100), func(p *Problem) {
			p.Item, p.Batch = []Axis{{Len: 240, Src: 300, Dst: 300}, {Len: 100, Src: 3, Dst: 3}}, []Axis{{Len: 3, Src: 1, Dst: 1}}
		}), "src → s0: streamed stage 240;300 wide", ""},
		"a centred plane is buffered too":      {rowMajor(CenteredChain, 0, 256, 256), "src → s0: streamed stage 256;alternating signs", ""},
		"real rows come before the stages":     {rowMajor(RealForwardChain, 0, 256, 600), "untangle;s0 → dst: streamed stage 256;301 wide", "s0 → s0: zero;untangle"},
		"and after them, going back":           {rowMajor(RealInverseChain, 0, 256, 600), "src → s0: streamed stage 256;301 wide, DIF;untangle, inverse", ""},
		"a filter is buffered both ways":       {rowMajor(FilterChain, 0, 360, 256), "src → s0: streamed stage 360;s0 → s0: filtered columns;s0 → dst: streamed stage 360", ""},
		"crowded cosine planes wait in a copy": {rowMajor(cosine, 0, 512, 512), "with s0 of 10;s0 → ", ""},
		"rows have lanes along them":           {plane(32, 1024), "", "rows 1024 = "},
		"a smooth p−1 is not padded":           {plane(257, 257), "rader(257 by 256 = ", "transpose;rader;transpose"},
		"only the awkward factor is Rader":     {plane(64, 2*683), "rader(683 by ", ""},
		"small primes have kernels":            {plane(31, 64), "columns 31 = ", "columns 31 = 31,"},
		"a lone long prime is Bluestein":       {rowMajor(ComplexChain, 0, 100003), "100003", "chirp;zero;chirp's spectrum;chirp"},
		"a long line is a matrix":              {rowMajor(ComplexChain, 0, 3*5*7*11*13*17*19), "twiddle in", ""},
		"data in main memory is prefetched":    {rowMajor(ComplexChain, 1, 4096, 64, 64), "prefetching the next ; of src;prefetching the next ; of dst", ""},
		"very long columns are streamed":       {plane(8192, 2048), "", "into digit-reversed;streamed stage 8192 = "},
		"gaps are copied around":               {with(plane(40, 40), func(p *Problem) { p.Item = []Axis{{Len: 40, Src: 100, Dst: 100}, {Len: 40, Src: 2, Dst: 2}} }), "", "copy;columns 40;copy"},

		"even real lines are read in place":  {rowMajor(RealForwardChain, 0, 48, 72), "src → ;untangle;columns 48", ""},
		"odd real lines go in twos":          {rowMajor(RealForwardChain, 0, 48, 63), "pack reals;separate two lines;columns 48", ""},
		"a real inverse spares its source":   {rowMajor(RealInverseChain, 0, 48, 64), "src → s0: columns 48;untangle, inverse", ""},
		"or may overwrite it":                {with(rowMajor(RealInverseChain, 0, 48, 64), func(p *Problem) { p.Overwrite = true }), "src → src: columns 48", ""},
		"even axes are centred together":     {rowMajor(CenteredChain, 0, 50, 64), "alternate signs;dst → dst: columns 50", ""},
		"a prime is rotated by its tables":   {rowMajor(CenteredChain, 0, 257, 257), "rader(257;rotated;rader(257;rotated", ""},
		"odd axes are rotated":               {rowMajor(CenteredChain, 0, 63), "copy;copy;63;copy;copy", ""},
		"a filter is fused":                  {rowMajor(FilterChain, 0, 36, 64), "filtered columns 36;scaled;inverse", ""},
		"so is a real filter":                {rowMajor(RealFilterChain, 0, 48, 72), "untangle;filtered columns 48;untangle, inverse", ""},
		"a prepared response is arranged":    {with(rowMajor(FilterChain, 0, 48, 64), func(p *Problem) { p.Prepared = true }), "arranged response", ""},
		"a bank goes forward once":           {bank, "columns 48;for 50, ;product;going back", ""},
		"a convolution pads, filters, crops": {rowMajor(padded, 1, 9, 60, 60), "for 9, ;fill a tile of [64 64];untangle, inverse;→ dst: keep [60 60]", ""},
	} {
		for _, c := range cputest.All {
			r := planned(test.problem, c)
			if !mentions(r.String(), test.want) || r.Kernels.Lanes > 1 && !mentions(r.String(), test.vector) {
				t.Errorf("%s, for %v: got\n%v", name, c, r)
			}
		}
	}
}

// These methods were the fastest on that CPU, whatever wins elsewhere.
func TestIceLakeGetsTheMethodsMeasuredOnIt(t *testing.T) {
	for _, shape := range [][2]int{{1080, 1920}, {1536, 1536}, {2048, 2048}, {4096, 4096}} {
		r := planned(plane(shape[0], shape[1]), cputest.IceLake)
		const setPeriod = 4 << 10
		var stages []solver.StreamedStage
		walk(t, r.Root, callersBuffers, func(leaf *recipe.Leaf) {
			if s, is := leaf.Algorithm.(solver.StreamedStage); is {
				stages = append(stages, s)
			}
		})
		if !mentions(r.String(), "into digit-reversed order;rows;streamed stage") || slices.ContainsFunc(stages, func(s solver.StreamedStage) bool {
			stride := s.Line.Dst
			return s.Line.Len*min(stride&-stride, setPeriod)/setPeriod > cputest.IceLake.L1.Ways
		}) {
			t.Fatalf("%v is not streamed, or has more rows in a set than ways:\n%v", shape, r)
		}
		if strip := 8 * stages[0].Width; stages[1].Width != stages[0].Width || stages[1].Joined == 1 || strip < 2<<10 || strip > 4<<10 {
			t.Errorf("%v does not run its first two stages on strips of 2 to 4 KiB:\n%v", shape, r)
		}
	}
}

func TestALongSmoothLineNeedsNoCopyOfItself(t *testing.T) {
	for _, c := range cputest.All {
		for _, chain := range []*Chain{ComplexChain, CenteredChain, RealForwardChain, RealInverseChain} {
			for _, n := range []int{1 << 22, 3 << 22, 9600000} {
				if r := planned(rowMajor(chain, 0, n), c); r.Root.Needs().ScratchBytes > int64(n) {
					t.Errorf("%v of %d for %v:\n%v", chain.Steps, n, c, r)
				}
			}
		}
	}
}

var callersBuffers = []recipe.Buffer{recipe.Source, recipe.Destination, recipe.Operand}

// mentions reports whether text has each of the phrases, in order.
func mentions(text, phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, ";") {
		var found bool
		if _, text, found = strings.Cut(text, phrase); !found {
			return false
		}
	}
	return true
}

// walk sees each leaf with the buffers that are in scope, and checks that none hides another.
func walk(t *testing.T, n recipe.Node, scope []recipe.Buffer, see func(*recipe.Leaf)) {
	switch n := n.(type) {
	case *recipe.Leaf:
		if !slices.Contains(scope, n.From) || !slices.Contains(scope, n.To) {
			t.Errorf("%v has only %v", n, scope)
		}
		see(n)
	case *recipe.Loop:
		for _, body := range n.Bodies {
			walk(t, body.Node, scope, see)
		}
	case *recipe.Call:
		walk(t, n.Body, scope, see)
	case *recipe.Permutation:
		walk(t, n.Body, scope, see)
	case *recipe.Sequence:
		for _, a := range n.Scratch {
			if slices.Contains(scope, a.Buffer) {
				t.Errorf("%v is taken again within %v", a.Buffer, scope)
			}
			scope = append(slices.Clone(scope), a.Buffer)
		}
		for _, child := range n.Nodes {
			walk(t, child, scope, see)
		}
	}
}

func TestRandomRecipesAreWellFormed(t *testing.T) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	side := func() int { return int(math.Exp(random.Float64() * math.Log(4000))) }
	for i := range 600 {
		chain := []*Chain{ComplexChain, CenteredChain, RealForwardChain, RealInverseChain, FilterChain, RealFilterChain}[random.IntN(6)]
		problem, c := rowMajor(chain, random.IntN(3), 1+random.IntN(3), side(), side()), cputest.All[i%len(cputest.All)]
		problem.Double = random.IntN(2) == 0
		r := planned(problem, c)
		walk(t, r.Root, callersBuffers, func(leaf *recipe.Leaf) {
			columns, _ := leaf.Algorithm.(solver.Columns)
			for prime, rader := range columns.Rader {
				if m := solver.Product(rader.Radices); m != prime-1 && m < 2*prime-3 {
					t.Errorf("a convolution wraps around in %v", leaf)
				}
			}
		})
		if again := planned(problem, c); t.Failed() || again.String() != r.String() || !strings.Contains(r.String(), "scaled") {
			t.Fatalf("seed %d, %+v for %v:\n%v\nand then\n%v", seed, problem, c, r, again)
		}
	}
}

func TestScratchOfAPlaneIsBoundedOnEveryCPU(t *testing.T) {
	const seed, linesPerWorker = 1, 16
	random := rand.New(rand.NewPCG(seed, 0))
	shapes := [][]int{{768, 2039, 1}, {192, 8093, 1}, {96, 8167, 1}, {1200, 1280, 1}, {8192, 8093, 1}, {8192, 2213, 1}, {8167, 8167, 1}, {6144, 8192, 1}, {1023, 8192, 5}, {15, 1920, 9}, {8167, 8167, 10}, {1 << 18, 12, 1}, {1 << 18, 21, 1}, {4, 1 << 19, 1}}
	for i := 0; i < 300 && !testing.Short(); i++ {
		shapes = append(shapes, []int{1 + random.IntN(8192), 1 + random.IntN(8192), 1 + i%2*random.IntN(20)})
	}
	for _, c := range cputest.All {
		for _, shape := range shapes {
			for _, double := range []bool{false, true} {
				h, w, channels := shape[0], shape[1], shape[2]
				p := &Problem{Chain: ComplexChain, Double: double, Batch: []Axis{{Len: channels, Src: 1, Dst: 1}},
					Item: []Axis{{Len: h, Src: w * channels, Dst: w * channels}, {Len: w, Src: channels, Dst: channels}}}
				if p.Check() != nil {
					continue // past a 32-bit address space
				}
				bound := 16 << 20
				if max(h, w) > 8192 {
					bound = linesPerWorker * max(h, w) * Complex.ElementSize(double)
				}
				if r := planned(p, c); r.Root.Needs().ScratchBytes > int64(bound) {
					t.Errorf("seed %d, %v for %v: %d bytes with\n%v", seed, shape, c, r.Root.Needs().ScratchBytes, r)
				}
			}
		}
	}
}

func TestChoicesAreFollowedByNameAndValue(t *testing.T) {
	c := cputest.IceLake.Description
	usual, decisions := New(plane(360, 640), c, Choices{})
	for _, d := range decisions {
		changed := slices.ContainsFunc(d.Options[1:], func(option string) bool {
			r, _ := New(plane(360, 640), c, Choices{d.Name: option})
			return r.String() != usual.String()
		})
		if unknown, _ := New(plane(360, 640), c, Choices{d.Name: "no such option"}); !changed || unknown.String() != usual.String() {
			t.Errorf("%+v: no option changes the recipe, or an unknown one does", d)
		}
	}
	if len(decisions) < 5 {
		t.Errorf("only these decisions: %v", decisions)
	}
}
