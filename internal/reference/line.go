package reference

import "math/bits"

// lineFunc replaces a line by its forward transform.
type lineFunc func(line []wideComplex)

// directLine evaluates the definition, X[k] = Σ x[j]·w^(jk).
func directLine(n int) lineFunc {
	w, x := roots(n), make([]wideComplex, n)
	return func(line []wideComplex) {
		copy(x, line)
		for k := range line {
			var sum wideComplex
			power := 0
			for _, v := range x {
				sum = sum.add(v.mul(w[power]))
				if power += k; power >= n {
					power -= n
				}
			}
			line[k] = sum
		}
	}
}

// Above this prime factor, Bluestein's two long transforms beat a direct butterfly.
const largestDirectFactor = 47

func fastLine(n int) lineFunc {
	rest := n
	for p := 2; p <= largestDirectFactor; p++ {
		for rest%p == 0 {
			rest /= p
		}
	}
	if rest > 1 {
		return bluesteinLine(n)
	}
	w, x := roots(n), make([]wideComplex, n)
	return func(line []wideComplex) {
		copy(x, line)
		cooleyTukey(line, x, 1, w)
	}
}

// cooleyTukey transforms every stride-th element of x into out. With n = p·m and
// Y_r the transform of x[r], x[r+p], …:  X[k] = Σ_r w^(rk)·Y_r[k mod m].
func cooleyTukey(out, x []wideComplex, stride int, w []wideComplex) {
	n := len(out)
	if n == 1 {
		out[0] = x[0]
		return
	}
	p := 2
	for n%p != 0 {
		p++
	}
	m := n / p
	for r := range p {
		cooleyTukey(out[r*m:(r+1)*m], x[r*stride:], stride*p, w)
	}
	if p == 2 {
		for k := range m {
			even, odd := out[k], out[m+k].mul(w[k*stride])
			out[k], out[m+k] = even.add(odd), even.sub(odd)
		}
		return
	}
	var y [largestDirectFactor]wideComplex
	for k := range m {
		for r := range p {
			y[r] = out[r*m+k]
		}
		for bin := k; bin < n; bin += m {
			sum := y[0]
			for r := 1; r < p; r++ {
				sum = sum.add(y[r].mul(w[r*bin%n*stride]))
			}
			out[bin] = sum
		}
	}
}

// bluesteinLine uses X[k] = c[k]·Σ (x[j]·c[j])·conj(c[k−j]), where c[j] = exp(−πi·j²/n).
func bluesteinLine(n int) lineFunc {
	padded := 1 << bits.Len(uint(2*n-2))
	transform, w := fastLine(padded), roots(2*n)
	chirp, kernel := make([]wideComplex, n), make([]wideComplex, padded)
	for j := range chirp {
		chirp[j] = w[int64(j)*int64(j)%int64(2*n)]
		kernel[j] = chirp[j].conj().div(float64(padded))
		kernel[(padded-j)%padded] = kernel[j]
	}
	transform(kernel)
	work := make([]wideComplex, padded)
	return func(line []wideComplex) {
		clear(work)
		for j, v := range line {
			work[j] = v.mul(chirp[j])
		}
		transform(work)
		for k := range work {
			work[k] = work[k].mul(kernel[k]).conj()
		}
		transform(work)
		for k := range line {
			line[k] = work[k].conj().mul(chirp[k])
		}
	}
}
