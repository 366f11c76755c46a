package solver

import (
	"math"
	"slices"
)

// Primes lists the distinct prime factors of n, smallest first.
func Primes(n int) []int {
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
	odd := append(make([]int, 0, 64), 1)
	for _, prime := range []int{3, 5, 7} {
		for i := 0; i < len(odd); i++ {
			if odd[i] <= high/prime {
				odd = append(odd, odd[i]*prime)
			}
		}
	}
	var lengths []int
	for _, n := range odd {
		for ; n <= high/2; n *= 2 {
			if n >= low {
				lengths = append(lengths, n)
			}
		}
		if low <= n && n <= high {
			lengths = append(lengths, n)
		}
	}
	slices.Sort(lengths)
	return lengths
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

func areCoprime(a, b int) bool {
	for b != 0 {
		a, b = b, a%b
	}
	return a == 1
}
