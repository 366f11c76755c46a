package formula

// What to write in place of the things that people bring from other languages.

import (
	"fmt"
	"slices"
	"strings"
)

const (
	whereHint  = "write where(a < b, this, that)"
	nestedHint = "put one where inside another"
)

var keywordHints = map[string]string{"if": whereHint, "else": whereHint, "and": nestedHint, "or": nestedHint, "not": "swap the last two arguments of where"}

var symbolHints = []struct{ symbols, hint string }{
	{"^ .^", "write ** for a power"},
	{"² ³", "write **2 or **3"},
	{"− – — ‐ ‑", "write - for minus"},
	{"× · ⋅ ∗ .* @", "write * for a product"},
	{"÷ ∕ ./ //", "write / for a quotient"},
	{"≤ =<", "write <="},
	{"≥ =>", "write >="},
	{"≠ <> ~=", "write !="},
	{"=", "it is one expression with no assignment, and == compares"},
	{"√", "write sqrt(x)"},
	{"&", nestedHint},
	{"|", "write abs(x) for a modulus, or " + nestedHint},
	{"?", whereHint},
	{"[ ] { }", "it takes each element by itself, and groups with ( )"},
	{"\\", "a line may break anywhere without it"},
}

// nameHints are for names that turn out to stand for nothing.
var nameHints = map[string]string{
	"e": "write exp(1) for Euler's number", "i": "the imaginary unit is 1j", "j": "the imaginary unit is 1j", "I": "the imaginary unit is 1j",
	"Pi": "the constant is pi", "PI": "the constant is pi", "π": "the constant is pi", "X": "the value so far is x",
	"inf": "write 1e999 for infinity", "nan": "write 0/0 for NaN",
}

// spellings has what to write for functions that formulas lack.
var spellings = map[string]string{
	"max": "maximum(a, b)", "fmax": "maximum(a, b)", "min": "minimum(a, b)", "fmin": "minimum(a, b)",
	"clip": "minimum(maximum(x, low), high)", "clamp": "minimum(maximum(x, low), high)",
	"arg": "angle(x)", "phase": "angle(x)", "atan2": "angle(b + 1j*a)", "arctan2": "angle(b + 1j*a)", "atan": "angle(1 + 1j*x)", "arctan": "angle(1 + 1j*x)",
	"ln": "log(x)", "log10": "log(x) / log(10)", "log2": "log(x) / log(2)", "log1p": "log(1 + x)", "exp2": "2**x", "expm1": "exp(x) - 1",
	"pow": "a**b", "power": "a**b", "square": "x**2", "tan": "sin(x) / cos(x)", "hypot": "abs(a + 1j*b)", "complex": "a + 1j*b",
	"absolute": "abs(x)", "fabs": "abs(x)", "conjugate": "conj(x)", "re": "real(x)", "im": "imag(x)", "sign": "x / abs(x)",
}

func functionHint(name string) string {
	lower := strings.ToLower(name)
	switch {
	case slices.Contains(functionNames(), lower):
		return "write " + lower
	case spellings[lower] != "":
		return "write " + spellings[lower]
	}
	return fmt.Sprintf("a product needs a *, and the functions are %s", strings.Join(functionNames(), ", "))
}

// dotHint is for a dot between two words, as in np.exp or x.real.
func dotHint(before, after string) string {
	isModule := slices.Contains([]string{"np", "numpy", "math", "cmath", "cmplx", "torch", "scipy", "sp", "jnp", "cp", "xp", "dlfft"}, before)
	isFunction := slices.Contains(functionNames(), after)
	if nameLength(before) == 0 {
		before = "..."
	}
	switch {
	case isModule && (isFunction || after == "pi"):
		return fmt.Sprintf("; write %s without \"%s.\"", after, before)
	case isFunction:
		return fmt.Sprintf("; write %s(%s)", after, shortened(before))
	case spellings[after] != "":
		return "; write " + spellings[after]
	case isModule && nameHints[after] != "":
		return "; " + nameHints[after]
	case isModule:
		return "; the functions are " + strings.Join(functionNames(), ", ")
	}
	return ""
}

// suffixHint is for letters straight after a number.
func suffixHint(number, suffix string) string {
	switch {
	case suffix == "i" || suffix == "I" || suffix == "im":
		return fmt.Sprintf("write %sj for an imaginary one", number)
	case suffix[0] == '_':
		return "an underscore must stand between digits"
	case suffix == "e" || suffix == "E":
		return "its exponent has no digits"
	case number == "0" && len(suffix) > 1 && strings.ContainsAny(suffix[:1], "xXoObB"):
		return "write it in decimal"
	}
	return fmt.Sprintf("write %s*%s for a product", number, suffix)
}
