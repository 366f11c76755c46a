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
const largestDirectFactor = 139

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
	n, p := len(out), 2
	if n == 1 {
		out[0] = x[0]
		return
	}
	for n%p != 0 {
		p++
	}
	m := n / p
	for r := range p {
		if m == 1 {
			out[r] = x[r*stride]
			continue
		}
		y := out[r*m : (r+1)*m]
		cooleyTukey(y, x[r*stride:], stride*p, w)
		for k := 1; r > 0 && k < m; k++ {
			y[k] = y[k].mul(w[r*k*stride])
		}
	}
	if p > 2 {
		oddButterflies(out, p, w)
		return
	}
	for k, even := range out[:m] {
		odd := out[m+k]
		out[k] = wideComplex{even.re.add(odd.re), even.im.add(odd.im)}
		out[m+k] = wideComplex{even.re.add(odd.re.neg()), even.im.add(odd.im.neg())}
	}
}

// oddButterflies transforms each column of p rows. Rows r and p−r have conjugate
// roots, so their sum meets only cosines, and their difference only sines.
func oddButterflies(rows []wideComplex, p int, w []wideComplex) {
	m, rootStep := len(rows)/p, len(w)/p
	var sums, differences [largestDirectFactor/2 + 1]wideComplex
	for k, first := range rows[:m] {
		for r := 1; r <= p/2; r++ {
			a, b := rows[r*m+k], rows[(p-r)*m+k]
			sums[r], differences[r] = a.add(b), a.sub(b)
			rows[k] = rows[k].add(sums[r])
		}
		for bin := 1; bin <= p/2; bin++ {
			even, odd := first, wideComplex{}
			for r := 1; r <= p/2; r++ {
				root, s, d := w[r*bin%p*rootStep], sums[r], differences[r]
				even = wideComplex{even.re.add(s.re.times(root.re)), even.im.add(s.im.times(root.re))}
				odd = wideComplex{odd.re.add(d.im.times(root.im).neg()), odd.im.add(d.re.times(root.im))}
			}
			rows[bin*m+k], rows[(p-bin)*m+k] = even.add(odd), even.sub(odd)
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
