package engine

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// An array is a strided view of real or complex numbers, with NaN in its gaps.
type array[F float32 | float64] struct {
	shape, strides []int
	parts          int // reals to an element
	first          int
	data           []F
}

// newArray is row-major, or if scrambled has axes other than the first permuted, padded and reversed.
func newArray[F float32 | float64](random *rand.Rand, shape []int, parts int, scrambled bool) array[F] {
	a, size := array[F]{shape: shape, strides: make([]int, len(shape)), parts: parts}, 1
	order := indices(len(shape))
	if rest := order[1:]; scrambled && random.IntN(2) == 0 {
		random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	}
	for _, i := range slices.Backward(order) {
		if scrambled && random.IntN(4) == 0 {
			size++
		}
		a.strides[i], size = size, size*shape[i]
		if scrambled && i > 0 && random.IntN(6) == 0 {
			a.first, a.strides[i] = a.first+(shape[i]-1)*a.strides[i], -a.strides[i]
		}
	}
	a.data = slices.Repeat([]F{F(math.NaN())}, size*parts)
	return a
}

func indices(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func eachIndex(shape []int, see func(flat int, index []int)) {
	index := make([]int, len(shape))
	for flat := range solver.Product(shape) {
		see(flat, index)
		for d := len(shape) - 1; d >= 0; d-- {
			if index[d]++; index[d] < shape[d] {
				break
			}
			index[d] = 0
		}
	}
}

func (a array[F]) element(index []int) []F {
	at := a.first
	for d, i := range index {
		at += i % a.shape[d] * a.strides[d]
	}
	return a.data[at*a.parts:][:a.parts]
}

func (a array[F]) get(index []int) complex128 {
	x := a.element(index)
	return complex(float64(x[0]), float64(x[a.parts-1])*float64(a.parts-1))
}

// gather gives a row-major array of that shape.
func gather(shape []int, value func(index []int) complex128) []complex128 {
	x := make([]complex128, solver.Product(shape))
	eachIndex(shape, func(flat int, index []int) { x[flat] = value(index) })
	return x
}

func (a array[F]) randomized(random *rand.Rand) array[F] {
	eachIndex(a.shape, func(_ int, index []int) {
		for i := range a.parts {
			a.element(index)[i] = F(random.NormFloat64())
		}
	})
	return a
}

func (a array[F]) pointer() unsafe.Pointer { return unsafe.Pointer(&a.data[a.first*a.parts]) }

// An operation works on arrays whose first axis is the call's repeat, and whose second is a bank.
type operation struct {
	kind        *plan.Chain
	shape, axes []int
	scrambled   bool
}

func (o operation) flat(index []int) (flat int) {
	for d, i := range index {
		flat = flat*o.shape[d] + i
	}
	return flat
}

func (o operation) inverse(x []complex128) []complex128 {
	conjugate := func(x []complex128) []complex128 {
		return gather(o.shape, func(index []int) complex128 { return cmplx.Conj(x[o.flat(index)]) })
	}
	return conjugate(reference.Forward(conjugate(x), o.shape, o.axes))
}

// mapped moves an index along each transformed axis.
func (o operation) mapped(index []int, move func(i, n int) int) []int {
	index = slices.Clone(index)
	for _, d := range o.axes {
		index[d] = move(index[d], o.shape[d]) % o.shape[d]
	}
	return index
}

// whole extends a halved spectrum by its symmetry.
func (o operation) whole(half func(index []int) complex128) []complex128 {
	last := o.axes[len(o.axes)-1]
	return gather(o.shape, func(index []int) complex128 {
		if index[last] <= o.shape[last]/2 {
			return half(index)
		}
		return cmplx.Conj(half(o.mapped(index, func(i, n int) int { return n - i })))
	})
}

func (o operation) expected(src, response func(index []int) complex128) []complex128 {
	switch o.kind {
	case plan.CenteredChain:
		x := reference.Forward(gather(o.shape, func(index []int) complex128 {
			return src(o.mapped(index, func(i, n int) int { return i + n/2 }))
		}), o.shape, o.axes)
		return gather(o.shape, func(index []int) complex128 {
			return x[o.flat(o.mapped(index, func(i, n int) int { return i + n - n/2 }))]
		})
	case plan.RealInverseChain:
		return o.inverse(o.whole(src))
	}
	x := reference.Forward(gather(o.shape, src), o.shape, o.axes)
	if o.kind == plan.RealForwardChain || o.kind == plan.ComplexChain {
		return x
	}
	weights := gather(o.shape, response)
	if o.kind == plan.RealFilterChain {
		weights = o.whole(response)
	}
	for i, w := range weights {
		x[i] *= w
	}
	return o.inverse(x)
}

// checkOperation runs each recipe that recipes offers, and compares it with the reference.
func checkOperation[F float32 | float64](t *testing.T, random *rand.Rand, o operation, c cputest.CPU, recipes func(*plan.Problem, cputest.CPU, func(*recipe.Recipe))) {
	const scale = 0.5
	half, srcParts, dstParts := slices.Clone(o.shape), 2, 2
	if last := o.axes[len(o.axes)-1]; o.kind.Source != plan.Complex {
		half[last] = half[last]/2 + 1
	}
	srcShape, dstShape, responseShape := slices.Clone(o.shape), o.shape, slices.Clone(half)
	switch o.kind {
	case plan.RealForwardChain:
		srcParts, dstShape = 1, half
	case plan.RealInverseChain:
		srcShape, dstParts = slices.Clone(half), 1
	case plan.RealFilterChain:
		srcParts, dstParts = 1, 1
	}
	srcShape[1] = 1
	for d := range responseShape {
		if d != 1 && !slices.Contains(o.axes, d) {
			responseShape[d] = 1
		}
	}
	src := newArray[F](random, srcShape, srcParts, o.scrambled).randomized(random)
	response := newArray[F](random, responseShape, 2, o.scrambled && random.IntN(2) == 0).randomized(random)
	dst := newArray[F](random, dstShape, dstParts, o.scrambled)

	prepared := !o.scrambled && random.IntN(2) == 0
	along := func(d int) axis {
		return axis{Len: o.shape[d], Src: src.strides[d] * min(srcShape[d]-1, 1), Dst: dst.strides[d], Operand: response.strides[d] * min(responseShape[d]-1, 1)}
	}
	var item, batch []axis
	var repeat axis
	for _, d := range o.axes {
		item = append(item, along(d))
	}
	chain := o.kind
	for d := range o.shape {
		switch a := along(d); {
		case d == 0 && o.shape[0] > 1 && random.IntN(2) == 0:
			repeat = a
		case d == 1 && a.Len > 1:
			chain = chain.Bank(len(item)+len(batch), a.Len)
			batch = append(batch, a.Every(1, 1))
		case !slices.Contains(o.axes, d):
			batch = append(batch, a)
		}
	}
	p := problemAlong(chain, item, batch)
	p.Repeat, p.Prepared, p.Double = plan.Axis{Src: repeat.Src, Dst: repeat.Dst}, prepared, unsafe.Sizeof(F(0)) == 8
	all := o.expected(src.get, response.get)
	want := gather(dstShape, func(index []int) complex128 {
		return complex(real(all[o.flat(index)]), imag(all[o.flat(index)])*float64(dstParts-1))
	})
	bound := map[bool]float64{false: 1.2e-6, true: 2.4e-15}[p.Double] // two transforms of an awkward length
	if len(want) < 64 {
		bound *= 20 // a few sums may all but cancel
	}
	recipes(p, c, func(r *recipe.Recipe) {
		transform := must(newCompiler(r, c.Description).compile(noLimit))
		soilScratch(transform)
		for i := range dst.data {
			dst.data[i] = F(math.NaN())
		}
		call := &Call{Dst: dst.pointer(), Src: src.pointer(), Operand: response.pointer(), Items: o.shape[0], Scale: scale, Workers: 1 + random.IntN(3), Limit: noLimit}
		if bytes := transform.ArrangedBytes(); bytes > 0 {
			call.Operand = pages.FromHeap(int(bytes))
			transform.Rearrange(response.pointer(), call.Operand, func(natural, arranged []byte) { copy(arranged, natural) })
		}
		err := transform.Run(call)
		written := len(slices.DeleteFunc(slices.Clone(dst.data), func(x F) bool { return x != x }))
		if e := reference.RelativeError(gather(dstShape, dst.get), want, 1/scale); err != nil || e > bound || written != len(want)*dstParts {
			t.Fatalf("%+v: %v, error %.3g, %d of %d numbers written, for\n%+v\n%v", o, err, e, written, len(want)*dstParts, p, r)
		}
	})
}

func defaultRecipe(p *plan.Problem, c cputest.CPU, see func(*recipe.Recipe)) {
	see(planned(p, c))
}

// randomRecipe takes any options but those of not streaming.
func randomRecipe(random *rand.Rand, p *plan.Problem, c cputest.CPU) *recipe.Recipe {
	choices, buffers := plan.Choices{}, random.IntN(2) == 0
	for range 3 { // each round meets the decisions that the one before has opened
		_, decisions := plan.New(p, c.Description, choices)
		for _, d := range decisions {
			if strings.HasSuffix(d.Name, "buffered radices") && !buffers {
				choices[d.Name] = "none" // which leaves the plane to be streamed
			}
			options := slices.DeleteFunc(d.Options, func(o string) bool { return o == "none" })
			if choices[d.Name] == "" && len(options) > 0 {
				choices[d.Name] = options[random.IntN(len(options))]
			}
		}
	}
	r, _ := plan.New(p, c.Description, choices)
	return r
}

func randomOperation(random *rand.Rand, maxVolume int) operation {
	o := operation{kind: chains[random.IntN(len(chains))], scrambled: random.IntN(2) == 0}
	for o.axes == nil || solver.Product(o.shape) > maxVolume {
		o.shape, o.axes = []int{[]int{1, 1, 2, 5, 37}[random.IntN(5)], 1}, nil
		if (o.kind == plan.FilterChain || o.kind == plan.RealFilterChain) && random.IntN(4) == 0 {
			o.shape[1] = 3
		}
		for range 1 + random.IntN(4) {
			if random.IntN(4) > 0 {
				o.axes = slices.Insert(o.axes, len(o.axes)-random.IntN(len(o.axes)+1)*random.IntN(2), len(o.shape))
			}
			o.shape = append(o.shape, (1+random.IntN([]int{3, 10, 40, 300}[random.IntN(4)]))<<random.IntN(2))
		}
	}
	return o
}

func TestRandomOperationsMatchTheReference(t *testing.T) {
	cases, maxVolume := 800, 12000
	if testing.Short() {
		cases, maxVolume = 40, 600
	}
	for seed := range uint64(cases) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			o, c := randomOperation(random, maxVolume), cputest.All[seed%uint64(len(cputest.All))].Runnable()
			if random.IntN(2) == 0 {
				checkOperation[float32](t, random, o, c, defaultRecipe)
			} else {
				checkOperation[float64](t, random, o, c, defaultRecipe)
			}
		})
	}
}

// A file of measurements may bring any mixture of options.
func TestRandomOperationsUnderRandomChoicesMatchTheReference(t *testing.T) {
	cases := 120
	if testing.Short() {
		cases = 10
	}
	for seed := range uint64(cases) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			o := randomOperation(random, 4000)
			c := cputest.All[seed%uint64(len(cputest.All))].Runnable()
			checkOperation[float32](t, random, o, c, func(p *plan.Problem, c cputest.CPU, see func(*recipe.Recipe)) {
				see(randomRecipe(random, p, c))
			})
		})
	}
}

func TestEveryOptionForAnOperationIsRight(t *testing.T) {
	if testing.Short() {
		t.Skip("builds thousands of recipes")
	}
	random := rand.New(rand.NewPCG(1, 0))
	for _, shape := range [][]int{{3, 1, 24, 36}, {1, 1, 148, 74}, {1, 1, 768, 40}, {2, 1, 45, 135}, {1, 1, 2, 2 * 1031}, {1, 1, 2, 4 * 2050}, {37, 1, 5, 6}, {2, 1, 41, 131}, {1, 1, 40, 128}, {1, 1, 1, 3 << 11}} {
		for _, kind := range chains[1:] {
			checkOperation[float32](t, random, operation{kind: kind, shape: shape, axes: []int{2, 3}}, cputest.IceLake.Runnable(), eachRecipe)
		}
	}
}

// The sign of that zero decides whether a negative mean has the phase π or −π.
func TestBinZeroOfARealLineHasAPositiveZeroAsItsImaginaryPart(t *testing.T) {
	for n := 1; n <= 9; n++ {
		p := &plan.Problem{Chain: plan.RealForwardChain, Double: true, Item: []plan.Axis{{Len: n, Src: 1, Dst: 1}}}
		line, spectrum := slices.Repeat([]float64{-1}, n), make([]complex128, n/2+1)
		call := &Call{Dst: unsafe.Pointer(&spectrum[0]), Src: unsafe.Pointer(&line[0]), Scale: 1, Workers: 1}
		if err := builtAt(simd.Best(), p).Run(call); err != nil || cmplx.Phase(spectrum[0]) != math.Pi {
			t.Errorf("length %d: %v, %v", n, spectrum[0], err)
		}
	}
}

// Only large planes are buffered or streamed by default.
func TestBufferedAndStreamedOperationsMatchTheReference(t *testing.T) {
	const seed = 1
	random, cases := rand.New(rand.NewPCG(seed, 0)), 240
	if testing.Short() {
		cases = 24
	}
	buffered, streamed := 0, 0
	recipes := func(p *plan.Problem, c cputest.CPU, see func(*recipe.Recipe)) {
		r := randomRecipe(random, p, c)
		see(r)
		if text := r.String(); strings.Contains(text, "s0 → s0: streamed stage") {
			buffered++
		} else if strings.Contains(text, "streamed stage") {
			streamed++
		}
	}
	for i := range cases {
		o := operation{kind: chains[i%len(chains)], shape: []int{1 + random.IntN(2), 1, 4 * (9 + random.IntN(12)), 4*(9+random.IntN(30)) + random.IntN(5)/4}, axes: []int{2, 3}}
		if random.IntN(3) == 0 {
			o.shape, o.axes = []int{1, 1, 6 * (1 + random.IntN(6)), 2 + random.IntN(8), 16 + random.IntN(20)}, []int{2, 3, 4}
		}
		if c := cputest.All[i%len(cputest.All)].Runnable(); random.IntN(2) == 0 {
			checkOperation[float32](t, random, o, c, recipes)
		} else {
			checkOperation[float64](t, random, o, c, recipes)
		}
	}
	if min(buffered, streamed) < cases/8 {
		t.Errorf("seed %d: of %d recipes, only %d were buffered and %d streamed", seed, cases, buffered, streamed)
	}
}
