package solver

import (
	"math"
	"slices"
)

// primes lists the distinct prime factors of n, smallest first.
func primes(n int) []int {
	var found []int
	for p := 2; p <= n/p; p++ {
		if n%p == 0 {
			found = append(found, p)
			for n%p == 0 {
				n /= p
			}
		}
	}
	if n > 1 {
		found = append(found, n)
	}
	return found
}

// Product multiplies factors.
func Product(factors []int) int {
	n := 1
	for _, f := range factors {
		n *= f
	}
	return n
}

// smoothLengths lists, in rising order, the numbers from low to high whose factors are at most 7.
func smoothLengths(low, high int) []int {
	lengths := []int{1}
	for _, prime := range []int{2, 3, 5, 7} {
		for i := 0; i < len(lengths); i++ {
			if lengths[i] <= high/prime {
				lengths = append(lengths, lengths[i]*prime)
			}
		}
	}
	slices.Sort(lengths)
	return slices.DeleteFunc(lengths, func(n int) bool { return n < low })
}

// paddedLengths lists the first few of those from n up to a quarter more.
func paddedLengths(n int) []int {
	const few = 12
	lengths := smoothLengths(n, n+n/4+1)
	return lengths[:min(few, len(lengths))]
}

// divisors lists the divisors of n from its root down, each with its cofactor.
func divisors(n int) (pairs [][2]int) {
	for d := int(math.Sqrt(float64(n))); d > 0; d-- {
		if n%d == 0 {
			pairs = append(pairs, [2]int{d, n / d})
		}
	}
	return pairs
}
