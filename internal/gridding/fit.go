package gridding

import "math"

// mostTerms bounds a polynomial's coefficients.
const mostTerms = 6

// A polynomial has its constant term first.
type polynomial [mostTerms]float64

func (p *polynomial) at(t float64) float64 {
	return p[0] + t*(p[1]+t*(p[2]+t*(p[3]+t*(p[4]+t*p[5]))))
}

// A fitter is Chebyshev's nodes between −½ and ½.
type fitter []float64

func newFitter(terms int) fitter {
	nodes := make(fitter, terms)
	for i := range nodes {
		nodes[i] = math.Cos(math.Pi*(float64(i)+0.5)/float64(terms)) / 2
	}
	return nodes
}

// polynomial interpolates a function. It takes Newton's divided differences, and then multiplies his form out.
func (nodes fitter) polynomial(f func(t float64) float64) (c polynomial) {
	for i, t := range nodes {
		c[i] = f(t)
	}
	last := len(nodes) - 1
	for order := 1; order <= last; order++ {
		for i := last; i >= order; i-- {
			c[i] = (c[i] - c[i-1]) / (nodes[i] - nodes[i-order])
		}
	}
	for order := last - 1; order >= 0; order-- {
		for i := order; i < last; i++ {
			c[i] -= c[i+1] * nodes[order]
		}
	}
	return c
}
