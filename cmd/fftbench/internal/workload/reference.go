package workload

import (
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/dsp/fourier"
)

// gonum is quadratic in each prime factor, and loses digits on large ones.
const largestDirectFactor = 13

// Reference is a random input and its spectrum, each an outer product of one
// vector for each axis, since DFT(u ⊗ v) = DFT(u) ⊗ DFT(v).
//
// Such products span all inputs, so a wrong linear map fails on a random one.
// Checking every output then costs one short transform for each axis, and no
// second copy of the data.
type Reference struct {
	input, spectrum [][]complex128
}

// NewReference draws the input for a shape. It is the same on every run.
func NewReference(c Case) Reference {
	random := rand.New(rand.NewPCG(1, 2))
	var r Reference
	for axis, length := range c.Shape() {
		line := make([]complex128, length)
		for i := range line {
			line[i] = complex(2*random.Float64()-1, 2*random.Float64()-1)
		}
		r.input = append(r.input, line)
		if axis > 0 {
			line = dft(line)
		}
		r.spectrum = append(r.spectrum, line)
	}
	return r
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
func eachRow(vectors [][]complex128, strides []int, start int, weight complex128, visit func(int, complex128)) {
	if len(vectors) == 1 {
		visit(start, weight)
		return
	}
	for i, value := range vectors[0] {
		eachRow(vectors[1:], strides[1:], start+i*strides[0], weight*value, visit)
	}
}
