package formula

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestFactorSeesThroughProductsAndNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"x": "1", "x*a*b": "a*b", "a*x": "a", "x*a/b": "a/b", "-x*a": "-1*a", "-(h*x)": "-h", "x/h": "1/h", "b*(x*conj(h))": "conj(h)*b",
		"x*exp(1j*a)": "exp(1j*a)", "x*1e-60": "1e-60",
		"a": "", "a*b": "", "x*x": "", "x+a": "", "a/x": "", "x*abs(x)": "", "conj(x)*h": "", "x*a + x*b": "",
		"x*1e30*1e30": "", "x*1e-30*a*1e-30": "", "x/1e-40": "", "x/0": "",
	} {
		g, ok := typed(t, text, true).Factor()
		if ok != (want != "") || ok && !reflect.DeepEqual(g, typed(t, want, true)) {
			t.Errorf("%s has the factor %q, want %q", text, g, want)
		}
	}
}

func TestMergedFormulasGrowInProportion(t *testing.T) {
	step := typed(t, "x*x + sin(x)*a", false)
	merged := step
	for range 63 {
		merged = step.Substitute(0, merged)
	}
	if merged.Len() != 2+64*4 || len(merged.Program()) != merged.Len() || len(merged.String()) > 64*50 {
		t.Errorf("%d terms, %d instructions and %d bytes of text", merged.Len(), len(merged.Program()), len(merged.String()))
	}
}

func TestFormulasArePlainData(t *testing.T) {
	f := typed(t, "h*(0/0) + x*a", true)
	if !reflect.DeepEqual(f, typed(t, "h*(0/0)+x*a", true)) || !reflect.DeepEqual(f.Times(1), f) {
		t.Error("equal formulas differ")
	}
	if !reflect.DeepEqual(f.Times(0.25), typed(t, "(h*(0/0) + x*a) * 0.25", true)) {
		t.Errorf("a quarter of it is %v", f.Times(0.25))
	}
	if !slices.Equal(f.Inputs(), []int{0, 1, 4}) || !f.Reads(4) || f.Reads(2) {
		t.Errorf("its inputs are %v", f.Inputs())
	}
	folded := typed(t, "x*sqrt(a)", true).Substitute(1, typed(t, "4", true))
	if !reflect.DeepEqual(folded, typed(t, "x*2", true)) {
		t.Errorf("constants are not folded in %v", folded)
	}
	number, ok := typed(t, "real(b)", true).IsInput()
	_, sumIsInput := f.IsInput()
	if number != 2 || !ok || sumIsInput {
		t.Error("IsInput is wrong")
	}
}

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"x*exp(-1j*(a+2*abs2(x)))":    "x * exp(-1j * (in1 + 2 * abs2(x)))",
		"abs(x)/(abs(x)+a)":           "t1 = abs(x); t1 / (t1 + in1)",
		"(-2)**a - (x - -x**2)":       "(-2)**in1 - (x - -x**2)",
		"where(a>0, (x**a)**b, 1+2j)": "where(0 < in1, (x**in1)**in2, (1+2j))",
	} {
		got := typed(t, text, true).String()
		if got != want {
			t.Errorf("%s prints as %s, want %s", text, got, want)
		}
	}
}

func TestZerosInfinitiesAndNaNsComeThroughAsInNumPy(t *testing.T) {
	inf := math.Inf(1)
	inputs := []complex128{complex(inf, 1), -4, 0, complex(math.NaN(), 0), 1e200 + 1e200i, 0} // x, a, b, c, h, w
	for text, want := range map[string]complex128{
		"sqrt(a + 0j)": 2i, "sqrt(a - 0j)": 2i, "sqrt(a - 1j*b)": 2i, "sqrt(conj(a + 1j*b))": -2i, "sqrt(-(4 + 1j*b))": -2i, "(a + 0j)**0.5": 2i,
		"imag(exp(-(1j*a))) - sin(4)": 0, "angle(a)": math.Pi, "1/(-b - -b)": complex(inf, 0), "1/-b": complex(-inf, 0), "c**0": 1, "h**-2": 0, "h/h": 1,
		"where(b == 0, a, c)": -4, "where(c < 1, x, 2)": 2, "where(c != c, 0, x)": 0, "where(a < 0, 1j, 3)": 1i,
		"complex(a, 1/b)": complex(-4, inf), "phase(w)": 1, "phase(b)": 1, "set_modulus(a, a)": -4,
	} {
		got := run(t, typed(t, text, true), inputs)
		if got != want {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}
