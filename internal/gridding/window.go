package gridding

// The window is Kaiser and Bessel's. It is nearly the best of its width, and its transform has a closed form:
//
//	φ(x) = I₀(β·√(1 − (2x/w)²)) / I₀(β),  for x within w/2 cells
//	φ̂(ξ) = w·sinh(r) / (r·I₀(β)),         with r = √(β² − (πwξ)²), at ξ turns for each cell

import "math"

type window struct {
	width int
	beta  float64
}

// newWindow suits a grid with that many cells for each mode.
func newWindow(width int, oversampling float64) window {
	// The main lobe of φ̂ ends where the modes' first alias begins. Its first zero lies a little further out,
	// so the lobe can be narrowed. By this much, the error is within 10% of the least for any width.
	const narrowing = 7
	lobe := math.Pi * float64(width) * (1 - 0.5/oversampling)
	return window{width, math.Sqrt(lobe*lobe - narrowing)}
}

// leastOversampling is what a width needs to keep the aliases along one axis within a tolerance. It is +Inf if none will do.
//
// At an oversampling σ, φ̂ is about e^r times as large at the outermost mode as at its aliases, with r = πw·√(1 − 1/σ).
// Summed numerically for σ up to 3, the root mean square of the modes' errors is under (3 + r/7)·e^−r, and the worst about twice that.
// Below σ = 2 both are less, down to six tenths.
func leastOversampling(width int, tolerance float64) float64 {
	if width == 2 { // this one is hardly a bell, and errs twice as much
		tolerance /= 2
	}
	r, oversampling := math.Log(3/tolerance), 2.0
	for range 3 {
		r = math.Log((3 + r/7) * min(1, 0.45+0.55*math.Sqrt(oversampling-1)) / tolerance)
		share := r / (math.Pi * float64(width))
		if share >= 1 {
			return math.Inf(1)
		}
		oversampling = 1 / (1 - share*share)
	}
	return oversampling
}

// besselSeries has 1/(4ᵏ·k!²), as far as the widest window needs.
var besselSeries = func() (c [64]float64) {
	c[0] = 1
	for k := 1; k < len(c); k++ {
		c[k] = c[k-1] / float64(4*k*k)
	}
	return c
}()

// besselI0 takes the square of its argument, of which it is a power series.
func besselI0(square float64) float64 {
	sum, power := 0.0, 1.0
	for _, c := range &besselSeries {
		term := c * power
		sum += term
		if term < 0x1p-54*sum {
			break
		}
		power *= square
	}
	return sum
}

// unscaled is φ(x)·I₀(β).
func (w window) unscaled(x float64) float64 {
	z := 2 * x / float64(w.width)
	return besselI0(w.beta * w.beta * (1 - z) * (1 + z))
}

// falloff is φ̂(0)/φ̂(ξ), within the main lobe. It is written so that no large exponent is rounded.
func (w window) falloff(xi float64) float64 {
	a := math.Pi * float64(w.width) * xi
	r := math.Sqrt((w.beta - a) * (w.beta + a))
	ratio := math.Exp(a*a/(w.beta+r)) * r / w.beta
	const negligibleTail = 19 // e^−2r is then below any rounding
	if r < negligibleTail {
		ratio *= math.Expm1(-2*w.beta) / math.Expm1(-2*r)
	}
	return ratio
}

// area is φ̂(0).
func (w window) area() float64 {
	return float64(w.width) * math.Sinh(w.beta) / (w.beta * w.unscaled(0))
}

// gainWithin is how much the correction magnifies the grid's rounding errors, which are white, if the modes reach ±edge.
func (w window) gainWithin(edge float64) float64 {
	const samples = 6
	var inGrid, inModes float64
	for i := range samples {
		part := (float64(i) + 0.5) / samples
		overGrid, overModes := w.falloff(part*min(0.5, w.beta/(math.Pi*float64(w.width)))), w.falloff(part*edge)
		inGrid += 1 / (overGrid * overGrid)
		inModes += overModes * overModes
	}
	return math.Sqrt(inGrid*inModes) / samples
}
