package main

import "slices"

// A series gives the coefficients of a Taylor series.
type series func(power int) number

// A polynomial lists its coefficients, the constant term first.
type polynomial []number

// truncated keeps enough terms for 128 bits, on every interval that is fitted.
func (s series) truncated() (p polynomial) {
	for power := range 64 {
		p = append(p, s(power))
	}
	return p
}

func (p polynomial) at(x number) number {
	sum := whole(0)
	for _, c := range slices.Backward(p) {
		sum = sum.times(x).plus(c)
	}
	return sum
}

// fit gives the shortest polynomial that is within a tolerance of a series between low and high.
// It interpolates at Chebyshev's nodes, which errs hardly more than the best polynomial, and most at the ends.
func fit(s series, low, high, tolerance float64) polynomial {
	function := s.truncated()
	for count := 2; ; count++ {
		p := interpolate(function, chebyshevNodes(low, high, count))
		errorAt := func(x float64) float64 { return p.at(exactly(x)).minus(function.at(exactly(x))).size() }
		if max(errorAt(low), errorAt(high)) <= tolerance {
			return p
		}
	}
}

func chebyshevNodes(low, high float64, count int) (nodes []number) {
	middle, radius := exactly(low).plus(exactly(high)).over(whole(2)), exactly(high).minus(exactly(low)).over(whole(2))
	for i := range count {
		_, cos := sincos(2*i+1, 4*count)
		nodes = append(nodes, middle.plus(radius.times(cos)))
	}
	return nodes
}

// interpolate takes Newton's divided differences, and then multiplies his form out.
func interpolate(function polynomial, nodes []number) (c polynomial) {
	for _, x := range nodes {
		c = append(c, function.at(x))
	}
	last := len(nodes) - 1
	for order := 1; order <= last; order++ {
		for i := last; i >= order; i-- {
			c[i] = c[i].minus(c[i-1]).over(nodes[i].minus(nodes[i-order]))
		}
	}
	for order := last - 1; order >= 0; order-- {
		for i := order; i < last; i++ {
			c[i] = c[i].minus(c[i+1].times(nodes[order]))
		}
	}
	return c
}

func inverseFactorial(n int) number {
	product := whole(1)
	for i := 2; i <= n; i++ {
		product = product.times(whole(i))
	}
	return whole(1).over(product)
}

// alternating is (−1)ⁿ.
func alternating(n int) number { return whole(1 - n%2*2) }

// ln2 is log((1+s)/(1−s)) for s = 1/3.
var ln2 = logSeries(0).truncated().at(whole(1).over(whole(9))).over(whole(3))

// logSeries is that of log((1+s)/(1−s))/s in z = s², without its first terms.
func logSeries(skipped int) series {
	return func(n int) number { return whole(2).over(whole(2*(n+skipped) + 1)) }
}
