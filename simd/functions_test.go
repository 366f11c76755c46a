package simd_test

import (
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/dlfft/dlfft/internal/kernel"
)

var samples = flag.Int("samples", 400, "random arguments for each elementary function and precision")

// A source draws arguments that a precision can hold.
type source struct {
	*rand.Rand
	double bool
}

func (s source) choose(single, double float64) float64 {
	if s.double {
		return double
	}
	return single
}

func (s source) round(x float64) float64 {
	largest := s.choose(math.MaxFloat32, math.MaxFloat64)
	x = max(-largest, min(x, largest))
	return s.choose(float64(float32(x)), x)
}

func (s source) between(low, high float64) float64 { return low + (high-low)*s.Float64() }

func (s source) sign() float64 { return float64(1 - 2*s.IntN(2)) }

func (s source) sized(lowBinade, highBinade float64) float64 {
	return s.sign() * math.Ldexp(s.between(1, 2), int(math.Floor(s.between(lowBinade, highBinade))))
}

// anywhere is never zero. It favours both ends of the range, and the numbers near 1.
func (s source) anywhere() float64 {
	low, high := s.choose(-149, -1074), s.choose(128, 1024)
	switch s.IntN(8) {
	case 0:
		return s.sized(low, low+60)
	case 1:
		return s.sized(high-2, high)
	case 2, 3:
		return s.sized(low, high)
	case 4:
		return 1 + s.sized(s.choose(-24, -53), -1)
	}
	return s.sized(-4, 4)
}

// exponent reaches past overflow and underflow.
func (s source) exponent() float64 {
	overflow, underflow := s.choose(88.72, 709.78), s.choose(-104, -745.2)
	return []float64{s.anywhere(), s.between(underflow, overflow), overflow + s.between(-2, 1), underflow + s.between(-1, 40)}[s.IntN(4)]
}

// angle favours the floats that are nearest to a multiple of π/2.
func (s source) angle() float64 {
	large := s.sized(0, s.choose(22, 42))
	return []float64{s.anywhere(), large, math.Round(large) * (math.Pi / 2), s.between(-7, 7)}[s.IntN(4)]
}

func (s source) complex() complex128 {
	switch s.IntN(4) {
	case 0:
		return complex(s.anywhere(), s.anywhere())
	case 1:
		return cmplx.Rect(1, s.sized(-30, 2))
	}
	x := s.anywhere()
	return complex(x, x*s.sized(-2, 2))
}

// power draws a base, and an exponent that takes it anywhere in range.
func (s source) power() (x, y complex128) {
	base := s.round(s.anywhere())
	exponent := s.exponent() / math.Log(max(math.Abs(base), 1e-300))
	if base < 0 {
		exponent = math.Round(exponent)
	}
	return complex(base, 0), complex(exponent, 0)
}

type function struct {
	kind    kernel.Kind
	ulps    float64
	draw    func(source) (z, w complex128)
	precise func(z, w preciseComplex) preciseComplex
}

func realFrom(draw func(source) float64) func(source) (z, w complex128) {
	return func(s source) (z, w complex128) { return complex(draw(s), 0), 0 }
}

func partsFrom(re, im func(source) float64) func(source) (z, w complex128) {
	return func(s source) (z, w complex128) { return complex(re(s), im(s)), 0 }
}

func anyComplex(s source) (z, w complex128) { return s.complex(), s.complex() }

func preciseSin(z, _ preciseComplex) preciseComplex {
	sin, _ := z.sincos()
	return sin
}

func preciseCos(z, _ preciseComplex) preciseComplex {
	_, cos := z.sincos()
	return cos
}

func expOf(z, _ preciseComplex) preciseComplex { return z.exp() }
func logOf(z, _ preciseComplex) preciseComplex { return z.log() }

// The bounds are those that package formula states.
var functions = []function{
	{kernel.RealExp, 2, realFrom(source.exponent), expOf},
	{kernel.RealLog, 2, realFrom(func(s source) float64 { return math.Abs(s.anywhere()) }), logOf},
	{kernel.RealSin, 3, realFrom(source.angle), preciseSin},
	{kernel.RealCos, 3, realFrom(source.angle), preciseCos},
	{kernel.RealRaise, 2, source.power, func(x, y preciseComplex) preciseComplex {
		power := preciseExp(mul(y.re, preciseLog(newPrecise().Abs(x.re))))
		if x.re.Sign() < 0 && !ldexp(y.re, -1).IsInt() {
			power = neg(power)
		}
		return preciseComplex{power, exact(0)}
	}},
	{kernel.Angle, 2, anyComplex, func(z, _ preciseComplex) preciseComplex { return preciseComplex{preciseAngle(z), exact(0)} }},
	{kernel.Cis, 3, realFrom(source.angle), func(x, _ preciseComplex) preciseComplex { return preciseComplex{x.im, x.re}.exp() }},
	{kernel.Modulus, 2, anyComplex, func(z, _ preciseComplex) preciseComplex {
		return preciseComplex{newPrecise().Sqrt(z.squaredModulus()), exact(0)}
	}},
	{kernel.Quotient, 5, anyComplex, preciseComplex.over},
	{kernel.Sqrt, 3, anyComplex, func(z, _ preciseComplex) preciseComplex { return z.raised(preciseOf(0.5)) }},
	{kernel.Exp, 5, partsFrom(source.exponent, source.angle), expOf},
	{kernel.Log, 3, anyComplex, logOf},
	{kernel.Sin, 5, partsFrom(source.angle, source.exponent), preciseSin},
	{kernel.Cos, 5, partsFrom(source.angle, source.exponent), preciseCos},
	{kernel.Raise, 5, func(s source) (z, w complex128) { return s.complex(), complex(s.sized(-6, 3), s.sized(-6, 3)) }, preciseComplex.raised},
}

// ulpsFrom measures an error in the last places of the true value's larger part. Past the largest
// float that part only has to be as large, and a NaN is infinitely wrong.
func (s source) ulpsFrom(got complex128, want preciseComplex) float64 {
	largest := s.choose(math.MaxFloat32, math.MaxFloat64)
	size := max(math.Abs(rounded(want.re)), math.Abs(rounded(want.im)))
	_, binade := math.Frexp(max(min(size, largest), s.choose(0x1p-126, 0x1p-1022)))
	partError := func(got float64, want precise) float64 {
		if math.IsNaN(got) {
			return math.Inf(1)
		}
		if size > largest && math.Abs(rounded(want)) < size {
			return 0
		}
		difference := sub(exact(s.round(got)), exactlyClamped(want, largest))
		return math.Abs(rounded(ldexp(difference, int(s.choose(24, 53))-binade)))
	}
	return max(partError(real(got), want.re), partError(imag(got), want.im))
}

func TestFunctionsKeepTheirBoundsOverTheWholeRange(t *testing.T) {
	const seed = 1
	n := *samples
	if testing.Short() {
		n = 32
	}
	for _, f := range functions {
		for _, double := range []bool{false, true} {
			s := source{rand.New(rand.NewPCG(seed, uint64(f.kind))), double}
			zs, ws, want := make([]complex128, n), make([]complex128, n), make([]preciseComplex, n)
			for i := range n {
				z, w := f.draw(s)
				zs[i], ws[i] = complex(s.round(real(z)), s.round(imag(z))), complex(s.round(real(w)), s.round(imag(w)))
				want[i] = f.precise(preciseOf(zs[i]), preciseOf(ws[i]))
			}
			for _, set := range availableSets(t, double) {
				got, worst, at := apply(set, f.kind, zs, ws), 0.0, 0
				for i := range got {
					ulps := s.ulpsFrom(got[i], want[i])
					if f.kind == kernel.Raise { // it is exp(w·log z), which magnifies the rounding of that product
						ulps /= 1 + cmplx.Abs(ws[i]*kernel.Evaluate(kernel.Log, zs[i], 0))
					}
					if ulps > worst {
						worst, at = ulps, i
					}
				}
				report := t.Logf
				if worst > f.ulps {
					report = t.Errorf
				}
				report("seed %d, %v, %v: %.2f ulps of %v allowed, at %v and %v, which give %v", seed, kernel.Seal(set), f.kind, worst, f.ulps, zs[at], ws[at], got[at])
			}
		}
	}
}

func TestSpecialValuesAreNumPys(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	r := func(x float64) complex128 { return complex(x, 0) }
	for _, c := range []struct {
		kind       kernel.Kind
		z, w, want complex128
	}{
		{kernel.RealExp, r(-inf), 0, 0}, {kernel.RealExp, r(inf), 0, r(inf)}, {kernel.RealExp, r(nan), 0, r(nan)}, {kernel.RealExp, 0, 0, 1},
		{kernel.RealExp, 800, 0, r(inf)}, {kernel.RealLog, r(minusZero), 0, r(-inf)}, {kernel.RealLog, -1, 0, r(nan)}, {kernel.RealLog, 1, 0, 0},
		{kernel.RealLog, r(inf), 0, r(inf)}, {kernel.RealSin, r(minusZero), 0, r(minusZero)}, {kernel.RealSin, r(inf), 0, r(nan)},
		{kernel.RealCos, 0, 0, 1}, {kernel.Cis, r(minusZero), 0, complex(1, minusZero)}, {kernel.RealSqrt, -1, 0, r(nan)},
		{kernel.RealRaise, 0, 0, 1}, {kernel.RealRaise, r(nan), 0, 1}, {kernel.RealRaise, 1, r(nan), 1}, {kernel.RealRaise, -1, r(inf), 1},
		{kernel.RealRaise, -8, 0.25, r(nan)}, {kernel.RealRaise, -3, 3, -27}, {kernel.RealRaise, 10, 7, 1e7}, {kernel.RealRaise, 49, 0.5, 7},
		{kernel.RealRaise, r(minusZero), 3, r(minusZero)}, {kernel.RealRaise, r(minusZero), -3, r(-inf)}, {kernel.RealRaise, 0, 0.3, 0},
		{kernel.Minimum, r(nan), 1, r(nan)}, {kernel.Minimum, 1, r(nan), r(nan)}, {kernel.Maximum, r(nan), 1, r(nan)}, {kernel.Maximum, 1, r(nan), r(nan)},
		{kernel.Maximum, r(inf), 1, r(inf)}, {kernel.Minimum, -2, 1, -2},
		{kernel.Angle, 0, 0, 0}, {kernel.Angle, r(minusZero), 0, math.Pi}, {kernel.Angle, complex(-1, minusZero), 0, -math.Pi},
		{kernel.Angle, complex(inf, -inf), 0, -math.Pi / 4}, {kernel.Angle, complex(1, nan), 0, r(nan)}, {kernel.Angle, 2i, 0, math.Pi / 2},
		{kernel.Sqrt, complex(-4, minusZero), 0, complex(0, -2)}, {kernel.Sqrt, 0, 0, 0}, {kernel.Sqrt, r(nan), 0, complex(nan, nan)}, {kernel.Sqrt, complex(-4, -5e-324), 0, complex(0, -2)},
		{kernel.Sqrt, complex(nan, inf), 0, complex(inf, inf)},
		{kernel.Exp, 1000, 0, r(inf)}, {kernel.Exp, complex(-inf, 1), 0, 0}, {kernel.Exp, 0, 0, 1},
		{kernel.Log, 0, 0, r(-inf)}, {kernel.Log, complex(-1, minusZero), 0, complex(0, -math.Pi)}, {kernel.Log, complex(inf, nan), 0, complex(inf, nan)},
		{kernel.Sin, 1000i, 0, complex(0, inf)}, {kernel.Cos, 0, 0, complex(1, minusZero)},
		{kernel.Quotient, 1 - 1i, 0, complex(inf, -inf)}, {kernel.Quotient, 0, 0, complex(nan, nan)}, {kernel.Quotient, 1 + 1i, r(inf), 0},
		{kernel.Raise, 0, 0, 1}, {kernel.Raise, 0, 2.5, 0}, {kernel.Raise, 0, -1, complex(nan, nan)},
	} {
		for _, double := range []bool{false, true} {
			want := c.want
			if !double {
				want = complex128(complex64(want))
			}
			for _, set := range availableSets(t, double) {
				got := apply(set, c.kind, []complex128{c.z}, []complex128{c.w})[0]
				if !identical(got, want) {
					t.Errorf("%v: %v of %v and %v is %v, want %v", kernel.Seal(set), c.kind, c.z, c.w, got, want)
				}
			}
		}
	}
}

// With the table above, this covers every pairing of zeros, infinities and NaNs.
func TestKernelsAgreeWithTheirTwinsOnSpecialValues(t *testing.T) {
	specials := []float64{0, math.Copysign(0, -1), 1, -3, 0.5, math.Inf(1), math.Inf(-1), math.NaN()}
	var zs, ws []complex128
	for i := range 8 * 8 * 8 {
		zs, ws = append(zs, complex(specials[i%8], specials[i/8%8])), append(ws, complex(specials[i/64], specials[(i+i/8)%8]))
	}
	alike := func(a, b float64) bool {
		return identical(complex(a, 0), complex(b, 0)) || a != 0 && math.Abs(a/b-1) < 1e-5
	}
	for _, double := range []bool{false, true} {
		sets := availableSets(t, double)
		for _, f := range functions {
			want := apply(sets[0], f.kind, zs, ws)
			for _, set := range sets[1:] {
				for i, got := range apply(set, f.kind, zs, ws) {
					// The sign of a zero in a complex product depends on how that is grouped.
					hasProduct := f.kind == kernel.Quotient || f.kind == kernel.Raise
					if hasProduct && cmplx.Abs(got-want[i]) <= 1e-5*cmplx.Abs(want[i]) {
						continue
					}
					if !alike(real(got), real(want[i])) || !alike(imag(got), imag(want[i])) {
						t.Errorf("%v: %v of %v and %v is %v, and %v in Go", kernel.Seal(set), f.kind, zs[i], ws[i], got, want[i])
						break
					}
				}
			}
		}
	}
}

// A twin's single precision is rounded from double, so a kernel that left all to it would never differ from it.
func TestUsualArgumentsAreNotLeftToTheTwins(t *testing.T) {
	s, sets := source{rand.New(rand.NewPCG(1, 0)), false}, availableSets(t, false)
	for _, f := range functions {
		if f.kind == kernel.Modulus {
			continue // it is exact
		}
		zs, ws := make([]complex128, 256), make([]complex128, 256)
		for i := range zs {
			zs[i], ws[i] = complex(s.between(0.5, 2), s.between(-3, 3)), complex(s.between(-30, 30), 1)
			if f.kind == kernel.RealSin || f.kind == kernel.RealCos || f.kind == kernel.Cis {
				zs[i] *= 5e5
			}
		}
		twins := apply(sets[0], f.kind, zs, ws)
		for _, set := range sets[1:] {
			if firstDifference(apply(set, f.kind, zs, ws), twins) < 0 {
				t.Errorf("%v: %v gives just what its twin does", kernel.Seal(set), f.kind)
			}
		}
	}
}

func BenchmarkElementwise(b *testing.B) {
	const n = 512
	for _, double := range []bool{false, true} {
		for _, set := range availableSets(b, double) {
			for _, kind := range elementwiseKinds() {
				d, values := kind.Description(), make([]complex128, n)
				for i := range values {
					values[i] = complex(0.5+float64(i)/64, 1.5)
				}
				dst, src, table := newArray(d.Result, double, values), newArray(d.Source, double, values), newArray(d.Table, double, values)
				k, nest := contiguous(set, kind, n)
				b.Run(set.Name+map[bool]string{false: "/single/", true: "/double/"}[double]+kind.String(), func(b *testing.B) {
					for b.Loop() {
						k.Run(dst.at(0), src.at(0), table.at(0), set.Constants[0], &nest, 1, nil)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/element")
				})
			}
		}
	}
}
