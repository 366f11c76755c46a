package formula

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/kernel"
)

// The tests' inputs are x, the reals a, b and c, and the complex numbers h and w.
var testNames = []string{"x", "a", "b", "c", "h", "w"}

func testInput(name string) Input {
	number := strings.Index("xabchw", name)
	return Input{Number: number, Complex: number > 3}
}

func typed(t testing.TB, text string, complexX bool) Formula {
	t.Helper()
	f, err := ParseBuiltin(text).Typed(Input{Complex: complexX}, testInput)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// run takes one element through a program's twins, and checks that each kernel gets the formats that it takes.
func run(t testing.TB, f Formula, inputs []complex128) complex128 {
	t.Helper()
	p := f.Program()
	values := make([]complex128, len(p))
	for i, in := range p {
		switch in.Role {
		case Read:
			values[i] = inputs[in.Input]
		case Constant:
			values[i] = in.Constant
		case Apply:
			var formats [2]kernel.Format
			for j, arg := range in.Args {
				formats[j] = map[bool]kernel.Format{false: kernel.Reals, true: kernel.Complexes}[p[arg].Complex]
			}
			d := in.Kind.Description()
			if formats != [2]kernel.Format{d.Source, d.Table} {
				t.Fatalf("%v: %v gets the formats %v", f, in.Kind, formats)
			}
			values[i] = kernel.Evaluate(in.Kind, values[in.Args[0]], values[in.Args[len(in.Args)-1]])
		}
	}
	if p[len(p)-1].Complex != f.Complex() {
		t.Fatalf("%v: the program's result has the wrong type", f)
	}
	return values[len(p)-1]
}

func TestProgramsAreThrifty(t *testing.T) {
	for text, want := range map[string]string{
		"x * exp(-1j * (a + b * abs2(x)))": "squared modulus, real product, real sum, cos and sin, product with a conjugate",
		"x * exp(-0.5j * a)":               "real product, cos and sin, product",
		"x*h":                              "product",
		"x*conj(h)":                        "product with a conjugate",
		"conj(h)*x":                        "product with a conjugate",
		"-x * -a":                          "product with a real",
		"(1+2j) * a":                       "product with a real",
		"x/a":                              "quotient by a real",
		"-a/2":                             "real quotient",
		"a + 1j*b":                         "join the parts",
		"complex(a, b)":                    "join the parts",
		"x**2":                             "product",
		"a**5":                             "real product, real product, real product",
		"a**0.5":                           "real sqrt",
		"a**-1":                            "real quotient",
		"a**b":                             "real power",
		"real(x*conj(x))":                  "squared modulus",
		"abs(-conj(x))":                    "modulus",
		"-a + b":                           "real difference",
		"where(a > b, x, 0)":               "less, and",
		"where(1 > 2, x, h)":               "",
		"conj(conj(x)) * 1":                "",
		"sqrt(2) * exp(1j*pi)":             "",
		"set_modulus(x, h)":                "modulus, set the modulus",
		"phase(a)":                         "to complex, phase, real part",
		"a*b + (sin(a)*sin(b) + cos(a)*c)": "real sin, real sin, real product, real cos, real product, real sum, real product, real sum",
	} {
		var kinds []string
		for _, in := range typed(t, text, true).Program() {
			if in.Role == Apply {
				kinds = append(kinds, in.Kind.String())
			}
		}
		got := strings.Join(kinds, ", ")
		if got != want {
			t.Errorf("%s runs %q, want %q", text, got, want)
		}
	}
}

// A sample is a random formula with its value by plain arithmetic.
type sample struct {
	text    string
	value   complex128
	complex bool
}

type sampler struct {
	*rand.Rand
	inputs   []complex128
	complexX bool
	touchy   bool // some value came where rounding could change the result much
}

func newSampler(seed uint64) *sampler {
	s := &sampler{Rand: rand.New(rand.NewPCG(seed, 0)), complexX: seed%2 == 0}
	for _, name := range testNames {
		z := complex(s.NormFloat64(), 0)
		if s.isComplex(name) {
			z += complex(0, s.NormFloat64())
		}
		s.inputs = append(s.inputs, z)
	}
	return s
}

func (s *sampler) isComplex(name string) bool {
	return testInput(name).Complex || name == "x" && s.complexX
}

func (s *sampler) leaf() sample {
	if s.IntN(3) == 0 {
		constants := []sample{{"1", 1, false}, {"2", 2, false}, {"0.5", 0.5, false}, {"3", 3, false}, {"pi", math.Pi, false},
			{"1j", 1i, true}, {"1j", 1i, true}, {".25j", 0.25i, true}, {"(1-2j)", 1 - 2i, true}}
		return constants[s.IntN(len(constants))]
	}
	i := max(0, s.IntN(len(testNames)+2)-2)
	return sample{testNames[i], s.inputs[i], s.isComplex(testNames[i])}
}

func (s *sampler) real(depth int) sample {
	a := s.any(depth)
	if a.complex {
		return sample{"imag(" + a.text + ")", complex(imag(a.value), 0), false}
	}
	return a
}

// awayFromCut notes an argument that is on the negative real axis, or is zero.
func (s *sampler) awayFromCut(a sample) {
	onAxis := real(a.value) < 0 && math.Abs(imag(a.value)) < 1e-6
	s.touchy = s.touchy || onAxis || cmplx.Abs(a.value) < 1e-4
}

func (s *sampler) any(depth int) sample {
	if depth == 0 || s.IntN(8) == 0 {
		return s.leaf()
	}
	var result sample
	switch choice := s.IntN(12); {
	case choice < 6:
		result = s.operator(s.any(depth-1), s.any(depth-1))
	case choice < 11:
		result = s.function(s.any(depth - 1))
	default:
		result = s.choice(depth - 1)
	}
	if !result.complex {
		result.value = complex(real(result.value), 0)
	}
	s.touchy = s.touchy || cmplx.IsNaN(result.value) || cmplx.Abs(result.value) > 1e3
	return result
}

func (s *sampler) operator(a, b sample) sample {
	z, w := a.value, b.value
	symbol := []string{"+", "-", "*", "*", "/", "**"}[s.IntN(6)]
	value := map[string]complex128{"+": z + w, "-": z - w, "*": z * w, "/": z / w}[symbol]
	if symbol == "/" {
		s.touchy = s.touchy || cmplx.Abs(w) < 1e-4
	}
	if symbol == "**" {
		if w != complex(math.Round(real(w)), 0) || b.complex || len(b.text) > 4 || cmplx.Abs(z) < 1e-4 {
			s.awayFromCut(a)
		}
		value = cmplx.Exp(w * cmplx.Log(z))
	}
	return sample{"(" + a.text + symbol + b.text + ")", value, a.complex || b.complex}
}

func (s *sampler) function(a sample) sample {
	z := a.value
	results := []sample{
		{"-", -z, a.complex}, {"-", -z, a.complex}, {"conj", cmplx.Conj(z), a.complex}, {"conj", cmplx.Conj(z), a.complex},
		{"abs", complex(cmplx.Abs(z), 0), false}, {"abs2", z * cmplx.Conj(z), false}, {"real", z, false}, {"imag", complex(imag(z), 0), false},
		{"exp", cmplx.Exp(z), a.complex}, {"sin", cmplx.Sin(z), a.complex}, {"cos", cmplx.Cos(z), a.complex},
		{"angle", complex(cmplx.Phase(z), 0), false}, {"sqrt", cmplx.Sqrt(z), a.complex}, {"log", cmplx.Log(z), a.complex},
		{"phase", z / complex(cmplx.Abs(z), 0), a.complex},
	}
	i := s.IntN(len(results))
	if i >= len(results)-4 {
		s.awayFromCut(a)
	}
	results[i].text = "(" + results[i].text + "(" + a.text + "))"
	return results[i]
}

func (s *sampler) choice(depth int) sample {
	a, b, this, that := s.real(depth), s.real(depth), s.any(depth), s.any(depth)
	p, q := real(a.value), real(b.value)
	s.touchy = s.touchy || math.Abs(p-q) < 1e-6 && a.text != b.text
	i := s.IntN(len(comparisons) + 2)
	if i >= len(comparisons) {
		name := []string{"minimum", "maximum"}[i%2]
		return sample{fmt.Sprintf("%s(%s, %s)", name, a.text, b.text), complex([]float64{min(p, q), max(p, q)}[i%2], 0), false}
	}
	result := sample{fmt.Sprintf("where(%s %s %s, %s, %s)", a.text, comparisons[i], b.text, this.text, that.text), that.value, this.complex || that.complex}
	if []bool{p < q, p <= q, p > q, p >= q, p == q, p != q}[i] {
		result.value = this.value
	}
	return result
}

func near(got, want complex128) bool { return cmplx.Abs(got-want) <= 1e-9*(1+cmplx.Abs(want)) }

func TestRandomFormulasMatchPlainArithmetic(t *testing.T) {
	const seeds = 4000
	checked := 0
	for seed := range uint64(seeds) {
		s := newSampler(seed)
		want := s.any(1 + s.IntN(4))
		f := typed(t, want.text, s.complexX)
		got := run(t, f, s.inputs)
		if f.Complex() != want.complex {
			t.Fatalf("seed %d: %s has the wrong type", seed, want.text)
		}
		if s.touchy {
			continue
		}
		checked++
		if !near(got, want.value) {
			t.Fatalf("seed %d: %s is %v, want %v", seed, want.text, got, want.value)
		}
		g, ok := f.Factor()
		if ok && (g.Reads(0) || !near(s.inputs[0]*run(t, g, s.inputs), got)) {
			t.Fatalf("seed %d: %s is not x times %v", seed, want.text, g)
		}
		outer := typed(t, "x*x - h/(3 + abs(x))", want.complex).Substitute(0, f)
		if !reflect.DeepEqual(outer, typed(t, fmt.Sprintf("%s*%[1]s - h/(3 + abs(%[1]s))", want.text), s.complexX)) {
			t.Fatalf("seed %d: substituting %s gives %v", seed, want.text, outer)
		}
	}
	if checked < seeds/2 {
		t.Errorf("only %d of %d formulas were checked", checked, seeds)
	}
}
