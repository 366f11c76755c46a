package workload

import (
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// gonum is quadratic in each prime factor, and loses digits on large ones.
const largestDirectFactor = 13

// outerProduct is an array given as one vector for each axis.
type outerProduct [][]complex128

// answer is a random input and the right output for it. Each is an outer
// product, since DFT(u ⊗ v) = DFT(u) ⊗ DFT(v), and so is a filter's response.
//
// Such products span all inputs, so a wrong linear map fails on a random one.
// Checking every output then costs one short transform for each axis, and no
// second copy of the data.
type answer struct {
	input, output outerProduct
	response      outerProduct // with no batch axis
}

// newAnswer draws the input for a case. It is the same on every run.
func newAnswer(c Case) (a answer) {
	random := rand.New(rand.NewPCG(1, 2))
	items := randomLine(random, c.Batch, c.Op)
	a.input, a.output = outerProduct{items}, outerProduct{items}
	_, spectrum := c.arrays()
	for axis, n := range c.Sides {
		kept := spectrum.Shape[1+axis]
		in := randomLine(random, n, c.Op)
		out := c.Op.spectrumOf(in)
		switch c.Op {
		case Real, RealOut:
			out = out[:kept]
		case Inverse, RealInverse:
			for j := range in {
				in[j] *= complex(float64(n), 0)
			}
			in, out = out[:kept], in
		case Centered:
			in, out = centred(in), centred(out)
		case Filter, RealFilter:
			response := randomResponse(random, n, c.Op)
			if c.Bare { // which leaves the input, times n
				response = slices.Repeat([]complex128{complex(float64(n), 0)}, n)
			}
			a.response = append(a.response, response[:kept])
			out = inverseOfProduct(out, response)
		}
		a.input, a.output = append(a.input, in), append(a.output, out)
	}
	return a
}

func (op Op) spectrumOf(line []complex128) []complex128 {
	if op.IsTrig() {
		return trigonometric(line, op)
	}
	return dft(line)
}

func randomLine(random *rand.Rand, n int, op Op) []complex128 {
	line := make([]complex128, n)
	for j := range line {
		line[j] = complex(2*random.Float64()-1, 2*random.Float64()-1)
		if op.IsReal() {
			line[j] = complex(real(line[j]), 0)
		}
	}
	return line
}

// randomResponse has modulus 1, so that filtering again and again keeps the
// data's size. For a real signal it is Hermitian.
func randomResponse(random *rand.Rand, n int, op Op) []complex128 {
	response := make([]complex128, n)
	for k := range response {
		response[k] = cmplx.Rect(1, 2*math.Pi*random.Float64())
		if mirror := (n - k) % n; op.IsReal() && mirror == k {
			response[k] = -1
		} else if op.IsReal() && mirror < k {
			response[k] = cmplx.Conj(response[mirror])
		}
	}
	return response
}

// inverseOfProduct uses that an inverse DFT is a forward one, read backwards from element 0.
func inverseOfProduct(spectrum, response []complex128) []complex128 {
	for k := range spectrum {
		spectrum[k] *= response[k] / complex(float64(len(spectrum)), 0)
	}
	signal := dft(spectrum)
	slices.Reverse(signal[1:])
	return signal
}

// centred moves element 0 to n/2.
func centred(x []complex128) []complex128 {
	cut := len(x) - len(x)/2
	return slices.Concat(x[cut:], x[:cut])
}

// dft is gonum's transform, through Bluestein's identity for awkward lengths:
// X[k] = c[k] · Σ x[j]·c[j] · conj(c[k-j]), with c[j] = exp(-πi·j²/n).
func dft(x []complex128) []complex128 {
	n := len(x)
	if isSmooth(n, largestDirectFactor) {
		return fourier.NewCmplxFFT(n).Coefficients(nil, x)
	}
	padded := 1 << bits.Len(uint(2*n-2))
	chirp := make([]complex128, n)
	signal, kernel := make([]complex128, padded), make([]complex128, padded)
	for j := range n {
		halfTurns := int64(j) * int64(j) % int64(2*n)
		chirp[j] = cmplx.Rect(1, -math.Pi*float64(halfTurns)/float64(n))
		signal[j] = x[j] * chirp[j]
		kernel[j] = cmplx.Conj(chirp[j])
		kernel[(padded-j)%padded] = kernel[j]
	}
	transform := fourier.NewCmplxFFT(padded)
	transform.Coefficients(signal, signal)
	transform.Coefficients(kernel, kernel)
	for j := range signal {
		signal[j] *= kernel[j]
	}
	transform.Sequence(signal, signal)
	for k := range chirp {
		chirp[k] *= signal[k] * complex(1/float64(padded), 0)
	}
	return chirp
}

// eachRow visits the rows of an outer product: where each starts, and what
// multiplies the last vector there.
func eachRow(vectors outerProduct, strides []int, start int, weight complex128, visit func(int, complex128)) {
	if len(vectors) == 1 {
		visit(start, weight)
		return
	}
	for i, value := range vectors[0] {
		eachRow(vectors[1:], strides[1:], start+i*strides[0], weight*value, visit)
	}
}
