package plan

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/recipe"
)

// mapped reads a complex x. Its h and r are the operands of chained, and k is the first kept value.
func mapped(text string) Formula { return mappedFrom(Complex, text) }

func mappedFrom(x Format, text string) Formula {
	inputs := map[string]formula.Input{"h": {Number: 1, Complex: true}, "r": {Number: 2}, "k": {Number: kept.Input, Complex: x == Complex}}
	typed, err := formula.ParseBuiltin(text).Typed(formula.Input{Complex: x == Complex}, func(name string) formula.Input { return inputs[name] })
	if err != nil {
		panic(err)
	}
	return Formula{Formula: typed}
}

var kept = Keep{Input: MaxOperands + 1}

// chained has row-major arrays. Its two operands lack the first dimension, and have the source's other lengths.
func chained(source Format, lens []int, all ...Step) *Problem {
	from := shape{Format: source, Lens: lens}
	to := steps(all).result(from)
	p := &Problem{Chain: NewChain(source, to.Format, all...), Item: make([]Axis, len(lens))}
	strides, src, dst := make([]int, len(lens)), 1, 1
	for d, n := range slices.Backward(lens) {
		p.Item[d] = Axis{n, src * min(n-1, 1), dst * min(to.Lens[d]-1, 1)}
		strides[d] = src * min(d, 1)
		src, dst = src*n, dst*to.Lens[d]
	}
	p.Operands = []Operand{{Format: Complex, Strides: strides}, {Format: Real, Strides: strides}}
	return p
}

func dft(along ...int) Transform { return Transform{Kind: DFT, Along: along, Scale: 1} }

func inverseDFT(along ...int) Transform {
	return Transform{Kind: DFT, Along: along, Scale: 0.5, Inverse: true}
}

func TestChainsTakeTheirFastPathsOnEveryCPU(t *testing.T) {
	stack, large, long := []int{40, 256, 256}, []int{1, 2048, 2048}, []int{1, 1 << 22}
	there, back := dft(1, 2), inverseDFT(1, 2)
	halve, unhalve := Transform{Kind: RealDFT, Along: []int{1, 2}, Scale: 1}, Transform{Kind: InverseRealDFT, Along: []int{1, 2}, Scale: 1, Reals: 2048}
	cosine := Transform{Kind: RealToReal, Along: []int{1, 2}, Scale: 1, Bases: slices.Repeat([]Basis{{Family: Cosine, Type: 2}}, 2)}
	welch := []Step{kept, Sum{1}, Spread{1, 1024}, mappedFrom(Real, "(k - x) * r"), Transform{Kind: RealDFT, Along: []int{1}, Scale: 1}, mapped("abs2(x)"), Sum{0}}
	for name, test := range map[string]struct {
		problem    *Problem
		want       string // in order
		mostKiB    int64  // of scratch
		whatIsGone string
	}{
		"a product is fused":             {chained(Complex, stack, there, mapped("h * x"), back), "streamed stage;filtered columns;streamed stage", 700, "formula"},
		"so is a conjugate":              {chained(Complex, stack, there, mapped("x * conj(h)"), back), "filtered columns;by a formula", 700, ""},
		"and any formula":                {chained(Complex, large, there, mapped("set_modulus(x, r)"), back), "streamed stage;filtered columns;by a formula", 1100, ""},
		"between other steps too":        {chained(Complex, stack, Resize{0, 40, 20, []Piece{{Len: 20}}}, there, mapped("x * r"), back, Sum{0}), "filtered columns", 1400, ""},
		"neighbouring formulas are one":  {chained(Complex, stack, there, mapped("x * r"), kept, mapped("x + k"), back), "filtered columns", 700, ""},
		"a formula rides in":             {chained(Complex, stack, mapped("x * h"), there), "for ;src → s;product;streamed stage", 700, ""},
		"and out":                        {chained(Complex, stack, there, mapped("abs2(x)")), "src → s;streamed stage;→ dst: squared modulus", 700, ""},
		"on a buffered filter":           {chained(Complex, stack, mapped("x * h"), there, mapped("x * h"), back, mapped("abs2(x)")), "product;streamed stage;filtered;streamed stage;squared", 700, ""},
		"on a streamed real filter":      {chained(Real, large, mappedFrom(Real, "x * r"), halve, mapped("x * r"), unhalve, mappedFrom(Real, "r / x")), "product;untangle;filtered;untangle;quotient", 1400, "src → dst"},
		"on a very long line":            {chained(Complex, long, mapped("x * h"), dft(1), mapped("x * h")), "src → s;product;twiddle;columns;→ dst: product", 1100, "dst → dst: product"},
		"on a long line of reals":        {chained(Real, long, mappedFrom(Real, "x * r"), Transform{Kind: RealDFT, Along: []int{1}, Scale: 1}), "product;twiddle;untangle", 1100, ""},
		"a huge plane shares its passes": {chained(Complex, large, mapped("abs2(x)"), mappedFrom(Real, "complex(x, 0)"), there), "for 2048;squared modulus;2048;for 2048;columns 2048", 1100, ""},
		"so do cosines":                  {chained(Real, large, cosine, mappedFrom(Real, "x * r"), cosine), "dct2;dct2;product;dct2;dct2", 2200, "for 4194304"},
		"lines go a few at a time":       {chained(Complex, []int{9000, 512}, mapped("x * h"), dft(1), mapped("abs2(x)")), "for 9000;prefetching;product;squared modulus", 500, ""},
		"a sum takes terms in cache":     {chained(Real, []int{9000, 1024}, welch...), "real sum;untangle;squared modulus;real sum", 700, ""},
		"zeros are not transformed":      {chained(Complex, stack, Resize{2, 256, 512, []Piece{{Len: 256}}}, Resize{1, 256, 512, []Piece{{Len: 256}}}, there), "columns 512;512", 2300, ""},
	} {
		for _, c := range cputest.All {
			r := planned(test.problem, c)
			text := r.String()
			if !mentions(text, test.want) || r.Root.Needs().ScratchBytes > test.mostKiB<<10 || test.whatIsGone != "" && strings.Contains(text, test.whatIsGone) {
				t.Errorf("%s, for %v: %d KiB for\n%v", name, c, r.Root.Needs().ScratchBytes>>10, r)
				break
			}
		}
	}
}

func TestWhatOperandsAloneDecideIsComputedOnce(t *testing.T) {
	problem := chained(Complex, []int{40, 64, 64}, dft(1, 2), mapped("x * exp(h * r)"), inverseDFT(1, 2))
	for _, c := range cputest.All {
		text := planned(problem, c).String()
		once, perItem, _ := strings.Cut(text, "for 40")
		if !strings.Contains(once, "exp") || perItem == "" || strings.Contains(perItem, "exp") {
			t.Fatalf("for %v:\n%s", c, text)
		}
	}
}

// As written, each product has x in it. Only once they are regrouped do the operands make one part.
func TestAllFactorsOfAProductAreMultipliedOnce(t *testing.T) {
	problem := chained(Complex, []int{40, 64, 64}, mapped("x * exp(h) * r * sin(h)"))
	for _, c := range cputest.All {
		text := planned(problem, c).String()
		_, perItem, _ := strings.Cut(text, "for 40")
		if strings.Count(perItem, "→") != 1 || !strings.Contains(perItem, "src → dst: product") {
			t.Fatalf("for %v:\n%s", c, text)
		}
	}
}

// This row is a little over a whole number of the usual blocks, on either CPU.
func TestAFormulaCutsALongRowEvenly(t *testing.T) {
	cut := regexp.MustCompile(`for 3100, (\d+) at a time and last (\d+)`)
	for _, c := range []cputest.CPU{cputest.Zen3, cputest.Zen5} {
		text := planned(chained(Complex, []int{1, 3100}, mapped("x * h + x")), c).String()
		sizes := cut.FindStringSubmatch(text)
		if sizes == nil {
			t.Fatalf("for %v:\n%s", c, text)
		}
		usual, _ := strconv.Atoi(sizes[1])
		last, _ := strconv.Atoi(sizes[2])
		if 4*last < 3*usual {
			t.Errorf("for %v:\n%s", c, text)
		}
	}
}

// Each of the four parts would fit by itself, and only two of them fit together.
func TestWhatIsComputedOnceTakesBoundedScratch(t *testing.T) {
	const partBytes, otherBytes = maxHoistedBytes / 2, 1 << 20
	problem := chained(Complex, []int{8, partBytes / 8}, mapped("(((x + exp(h)) * sin(h) + x) * cos(h) + x) * log(h)"))
	for _, c := range cputest.All {
		r := planned(problem, c)
		if bytes := r.Root.Needs().ScratchBytes; bytes < maxHoistedBytes || bytes > maxHoistedBytes+otherBytes {
			t.Fatalf("%d KiB for %v:\n%v", bytes>>10, c, r)
		}
	}
}

// Until the last formula has read an operand that is the destination, no transform may work there.
func TestOnlyTheLastFormulaWritesADestinationThatItReads(t *testing.T) {
	const n = 1 << 22
	stack, line := []int{4, 512, 512}, []int{1, n}
	halve := Transform{Kind: RealDFT, Along: []int{1}, Scale: 1}
	unhalve := Transform{Kind: InverseRealDFT, Along: []int{1}, Scale: 1, Reals: n}
	addComplex, addReal := mapped("x + h"), mappedFrom(Real, "x + r")
	for name, problem := range map[string]*Problem{
		"a long line":     chained(Complex, line, dft(1), addComplex),
		"a half spectrum": chained(Real, line, halve, addComplex),
		"its inverse":     chained(Complex, []int{1, n/2 + 1}, unhalve, addReal),
		"planes":          chained(Complex, stack, dft(1, 2), addComplex),
		"a filter":        chained(Complex, stack, dft(1, 2), mapped("x * r"), inverseDFT(1, 2), addComplex),
	} {
		added := &problem.Operands[0]
		if problem.Result == Real {
			added = &problem.Operands[1]
		}
		added.Strides, added.IsDestination = nil, true
		for _, a := range problem.Item {
			added.Strides = append(added.Strides, a.Dst)
		}
		for _, c := range cputest.All {
			text := planned(problem, c).String()
			writes := strings.Count(text, "→ dst")
			sums := strings.Count(text, "→ dst: sum") + strings.Count(text, "→ dst: real sum")
			if sums == 0 || writes != sums {
				t.Errorf("%s, for %v:\n%s", name, c, text)
				break
			}
		}
	}
}

func TestANumberFillsItsVectorOnce(t *testing.T) {
	problem := chained(Complex, []int{40, 64, 64}, mapped("abs2(x) * r + 1"))
	problem.Operands[1].Strides = []int{0, 0, 0}
	text := planned(problem, cputest.Zen3).String()
	if strings.Count(text, "copy") != 1 || !mentions(text, "copy;for ;squared modulus") {
		t.Error(text)
	}
}

// sharedLoops sees each loop that workers may share.
func sharedLoops(n recipe.Node, see func(*recipe.Loop)) {
	switch n := n.(type) {
	case *recipe.Loop:
		if n.Team > 1 {
			see(n)
		}
		for _, body := range n.Bodies {
			sharedLoops(body.Node, see)
		}
	case *recipe.Call:
		sharedLoops(n.Body, see)
	case *recipe.Sequence:
		for _, child := range n.Nodes {
			sharedLoops(child, see)
		}
	}
}

// A race would show only now and then, so the recipe is checked.
func TestWorkersNeverShareTheTermsOfOneSum(t *testing.T) {
	for _, lens := range [][]int{{200, 70_000}, {6, 300, 400}} {
		problem := chained(Complex, lens, mapped("x * h"), Sum{0})
		for _, c := range cputest.All {
			r, shared := planned(problem, c), 0
			sharedLoops(r.Root, func(l *recipe.Loop) {
				shared++
				for _, a := range l.Axes {
					moves := func(b recipe.Buffer) bool {
						return slices.ContainsFunc(a.Moves, func(m recipe.Move) bool { return m.Buffer == b })
					}
					if moves(recipe.Source) && len(a.Moves) == 1 && !moves(recipe.Destination) {
						t.Fatalf("%v for %v:\n%v", lens, c, r)
					}
				}
			})
			if shared == 0 {
				t.Errorf("%v for %v has no work to share:\n%v", lens, c, r)
			}
		}
	}
}

func TestARowOfTermsIsFoldedByVectors(t *testing.T) {
	r := planned(chained(Real, []int{5, 1024}, Sum{1}), cputest.Zen3)
	if folds := strings.Count(r.String(), "→ s0: real sum"); folds != 7 {
		t.Errorf("1024 terms are halved %d times on the way to 8:\n%v", folds, r)
	}
}

func TestProblemsThatDifferAnywhereAreNotEqual(t *testing.T) {
	base := func() *Problem { return chained(Complex, []int{4, 6, 8}, dft(1, 2), mapped("x * h"), Sum{0}) }
	withSteps := func(all ...Step) func(*Problem) {
		return func(p *Problem) { p.Chain = NewChain(p.Source, p.Result, all...) }
	}
	edits := map[string]func(*Problem){
		"Chain":        withSteps(dft(1, 2), mapped("x * conj(h)"), Sum{0}),
		"a constant":   withSteps(dft(1, 2), mapped("x * h * 2"), Sum{0}),
		"a direction":  withSteps(Transform{Kind: DFT, Along: []int{1, 2}, Scale: 1, Inverse: true}, mapped("x * h"), Sum{0}),
		"an order":     withSteps(dft(2, 1), mapped("x * h"), Sum{0}),
		"a kind":       withSteps(dft(1, 2), mapped("x * h"), Spread{}),
		"a format":     func(p *Problem) { p.Chain = NewChain(Real, p.Result, p.Steps...) },
		"Double":       func(p *Problem) { p.Double = true },
		"Item":         func(p *Problem) { p.Item[1].Dst++ },
		"Batch":        func(p *Problem) { p.Batch = []Axis{{Len: 1}} },
		"Repeat":       func(p *Problem) { p.Repeat.Src++ },
		"Operands":     func(p *Problem) { p.Operands[0].Strides = []int{0, 1, 6} },
		"their format": func(p *Problem) { p.Operands[0].Format = Real },
		"their memory": func(p *Problem) { p.Operands[0].IsDestination = true },
		"InPlace":      func(p *Problem) { p.InPlace = true },
		"Overwrite":    func(p *Problem) { p.Overwrite = true },
		"Prepared":     func(p *Problem) { p.Prepared = true },
	}
	for field := range reflect.TypeFor[Problem]().Fields() {
		if edits[field.Name] == nil {
			t.Errorf("nothing here changes the field %s", field.Name)
		}
	}
	for name, edit := range edits {
		edited := with(base(), edit)
		if clone := edited.Clone(); edited.Equal(base()) || !clone.Equal(edited) || clone.Hash() != edited.Hash() {
			t.Errorf("%s makes no difference, or a clone does", name)
		}
	}
}
