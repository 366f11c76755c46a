package formula

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestTextsMeanWhatTheyDoInPython(t *testing.T) {
	for text, want := range map[string]string{
		"-x**2": "-(x**2)", "x**-a": "x**(-a)", "x**a**b": "x**(a**b)", "-x*a": "(-x)*a", "x**-a*b": "(x**(-a))*b",
		"x-a-b": "(x-a)-b", "x/a*b": "(x/a)*b", "x+a*b": "x+(a*b)", "+x": "x", "x- -a": "x-(-a)",
		"2**-1": "0.5", "-2**2": "0-4", "10**-3": "0.001", "1_000": "1000", ".5": "0.5", "1.e3": "1000", "1E+2": "100", "00": "0", "01.5": "1.5",
		"1_0.2_5e0_1": "102.5", "0.5J": "0.5j", "1j*1j": "-1+0j", "pi": "3.141592653589793", "1e999": "1/0", "1e-999": "0",
		" \tx\r\n*\u00a0exp (\n a ) \n": "x*exp(a)", "minimum(a, b,)": "minimum(a, b)", "real(conj(a))": "a",
		"where(((a > b)), x, h)": "where(b < a, x, h)", "where(a >= b+1, x, h)": "where(b+1 <= a, x, h)", "where(a != b, x, h)": "where(a == b, h, x)",
	} {
		got := typed(t, text, true)
		if !reflect.DeepEqual(got, typed(t, want, true)) {
			t.Errorf("%q is %v, want %s", text, got, want)
		}
	}
}

// errorOf parses and types a text in which x is complex.
func errorOf(text string) error {
	s, err := Parse(text)
	if err == nil {
		_, err = s.Typed(Input{Complex: true}, testInput)
	}
	return err
}

func TestErrorsShowThePlaceAndWhatToWrite(t *testing.T) {
	// The caret is expected under the character after the §.
	for marked, want := range map[string]string{
		"§":                             "empty",
		"x§^2":                          "write ** for a power",
		"x§²":                           "write **2",
		"np§.exp(x)":                    `write exp without "np."`,
		"x*math§.pi":                    `write pi without "math."`,
		"torch§.tanh(x)":                "the functions are abs, abs2,",
		"np§.log10(x)":                  "write log(x) / log(10)",
		"np§.e":                         "exp(1)",
		"x§.real":                       "write real(x)",
		"(x+h)§.conj()":                 "write conj(...)",
		"x§.*h":                         "write * for a product",
		"2§x":                           "write 2*x",
		"2§pi":                          "write 2*pi",
		"2§exp(x)":                      "write 2*exp",
		"2 §x":                          "an operator is missing",
		"(x)§(h)":                       "an operator is missing",
		"1.5§.2":                        "an operator is missing",
		"1§i":                           "write 1j",
		"1§e+":                          "exponent has no digits",
		"1§__0":                         "underscore",
		"0§x10":                         "decimal",
		"§010":                          "must not start with 0",
		"0§,5*x":                        "decimal mark",
		"§Exp(x)":                       "write exp",
		"§max(a, b)":                    "write maximum(a, b)",
		"§arg(x)":                       "write angle(x)",
		"§phase(x)":                     "write angle(x)",
		"§complex(a, b)":                "write a + 1j*b",
		"§set_modulus(x, a)":            "there is no function",
		"§log10(a)":                     "write log(x) / log(10)",
		"§a(x + 1)":                     "a product needs a *",
		"§exp * x":                      "exp is a function",
		"x §− 1":                        "write - for minus",
		"x §× h":                        "write * for a product",
		"x §// 2":                       "write / for a quotient",
		"x §% 2":                        `has no "%"`,
		"x§\u200b":                      `has no "\u200b"`,
		"x§\xff":                        `has no "\xff"`,
		"x§[0]":                         "each element by itself",
		"y §= x":                        "no assignment",
		"x §if a else h":                "write where(",
		"a §> b":                        "only be the first argument of where",
		"x * (a §> b)":                  "write where(a > b, 1, 0)",
		"where(a < b, a §< b, 0)":       "only be the first argument of where",
		"where(0 < a §< 1, x, 0)":       "one where inside another",
		"where((a<1) §& (b<1), x, 0)":   "one where inside another",
		"§where(a, x, 0)":               "must be a comparison",
		"§where(a < b, x)":              "where takes 3 arguments, not 2",
		"§exp()":                        "exp takes 1 argument, not 0",
		"§abs(x, h)":                    "abs takes 1 argument, not 2",
		"§minimum(a)":                   "minimum takes 2 arguments, not 1",
		"exp§(x":                        "never closed",
		"x§)":                           "closes nothing",
		"x +§ ":                         "ends where a value should follow",
		"x * §* 2":                      `a value is missing before "*"`,
		"where(x §> 0, a, b)":           "a comparison needs real values",
		"where(a §== 1j, a, b)":         "a comparison needs real values",
		"1 + §maximum(a, ψ*x)":          "maximum needs real values",
		"ψ\t* §minimum(0, sqrt(a + h))": "minimum needs real values",
	} {
		before, after, _ := strings.Cut(marked, "§")
		err := errorOf(before + after)
		if err == nil {
			t.Errorf("%q is accepted", marked)
			continue
		}
		caret := "\n    " + strings.Repeat(" ", len([]rune(before))) + "^"
		if !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), caret) {
			t.Errorf("%q: want %q, and a caret at the mark, in\n%v", marked, want, err)
		}
	}
}

func TestAnErrorInALongTextShowsOnlyWhatIsNear(t *testing.T) {
	terms := strings.Repeat("a + ", 100)
	got := errorOf("x +\r\n" + terms + "$" + terms + "\r\n1").Error()
	want := "a formula has no \"$\", at line 2, column 401:\n    ..." + terms[:36] + "$" + terms[:35] + "...\n    " + strings.Repeat(" ", 39) + "^"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLimitsAreExact(t *testing.T) {
	nested := func(opening, closing string) func(int) string {
		return func(n int) string { return strings.Repeat(opening, n) + "x" + strings.Repeat(closing, n) }
	}
	for _, c := range []struct {
		text  func(int) string
		limit int
	}{
		{nested("(", ")"), MaxDepth}, {nested("exp(", ")"), MaxDepth}, {nested("-", ""), MaxDepth}, {nested("x**", ""), MaxDepth},
		{nested(" ", ""), MaxLength - 1}, {nested("x+", ""), MaxLength/2 - 1},
	} {
		within, beyond := errorOf(c.text(c.limit)), errorOf(c.text(c.limit+1))
		if within != nil || beyond == nil {
			t.Errorf("%q repeated: %v at the limit, and %v past it", c.text(1), within, beyond)
		}
	}
}

func TestNamesAndTheirPlaces(t *testing.T) {
	s, err := Parse("where(gain > e, x*phase, pi*gain*Δt)")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(s.Names(), []string{"gain", "e", "phase", "Δt"}) {
		t.Errorf("the names are %q", s.Names())
	}
	missing := errors.New("no such operand")
	err = s.At("e", missing)
	if !errors.Is(err, missing) || !strings.Contains(err.Error(), "exp(1)") || !strings.Contains(err.Error(), "column 14") {
		t.Errorf("got %v", err)
	}
	for name, allowed := range map[string]bool{
		"before": true, "_1": true, "ψ": true, "phase": true, "X": true,
		"": false, "x": false, "pi": false, "exp": false, "where": false, "if": false, "2a": false, "a b": false, "a-b": false,
	} {
		if (CheckName(name) == nil) != allowed {
			t.Errorf("%q: %v", name, CheckName(name))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"x * exp(-1j * (a + b * abs2(x)))", "where(abs(x) >= 1_0.e-3, conj(h)/x, .5J)\n** -2", "minimum(a, angle(x))**0.5 - log(sin(pi))", "np.exp(x)^2 − 2x",
	} {
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, complexX bool) {
		s, err := Parse(text)
		if err != nil {
			if len(text) <= MaxLength && !strings.HasSuffix(err.Error(), "^") || len(err.Error()) > 1000 {
				t.Fatalf("the error is %v", err)
			}
			return
		}
		for _, name := range s.Names() {
			if CheckName(name) != nil {
				t.Fatal(CheckName(name))
			}
		}
		formula, err := s.Typed(Input{Complex: complexX}, func(name string) Input { return testInput(testNames[1+int(name[0])%5]) })
		if err != nil {
			return
		}
		inputs := []complex128{math.E, 2, -0.5, 0, 1i, 3 - 4i}
		run(t, formula, inputs)
		g, ok := formula.Factor()
		if ok && g.Reads(0) {
			t.Fatalf("%v has the factor %v", formula, g)
		}
		if !reflect.DeepEqual(formula.Substitute(0, Of(Input{Complex: complexX})), formula) {
			t.Fatalf("%v changes when x stands for x", formula)
		}
	})
}
