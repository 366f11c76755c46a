package reference

// Trigonometric is FFTW's cosine or sine transform of a real line, of type 1 to 4. Its sum of
// x[j]·cos(2π·a·b/period), with a from j and b from k, is bin b of a DFT that has x[j] at place a.
func Trigonometric(x []float64, sine bool, kind int) []float64 {
	n, shift := len(x), 0
	if sine {
		shift = 1
	}
	whole, half := func(i int) int { return i + shift }, func(i int) int { return 2*i + 1 }
	a, b, period := half, half, 8*n
	switch kind {
	case 1:
		a, b, period = whole, whole, 2*(n-1)+4*shift
	case 2:
		b, period = whole, 4*n
	case 3:
		a, period = whole, 4*n
	}
	circle := make([]complex128, period)
	for j, value := range x {
		// A point on an axis of the symmetry has no image.
		if onAxis := a(j) == 0 || kind == 1 && 2*a(j) == period || kind == 3 && 4*a(j) == period; !onAxis {
			value *= 2
		}
		circle[a(j)] = complex(value, 0)
	}
	spectrum, y := Forward(circle, []int{period}, []int{0}), make([]float64, n)
	for k := range y {
		if y[k] = real(spectrum[b(k)]); sine {
			y[k] = -imag(spectrum[b(k)])
		}
	}
	return y
}
