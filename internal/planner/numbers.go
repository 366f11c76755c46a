package planner

import "slices"

// Primes lists the distinct prime factors of n, smallest first.
func Primes(n int) []int {
	var primes []int
	for p := 2; p <= n/p; p++ {
		if n%p == 0 {
			primes = append(primes, p)
			for n%p == 0 {
				n /= p
			}
		}
	}
	if n > 1 {
		primes = append(primes, n)
	}
	return primes
}

// Product multiplies factors.
func Product(factors []int) int {
	n := 1
	for _, f := range factors {
		n *= f
	}
	return n
}

// smoothLengths lists the first few numbers from n up to a quarter more whose factors are at most 7.
func smoothLengths(n int) []int {
	const few = 12
	limit := n + n/4 + 1
	lengths := []int{1}
	for _, prime := range []int{2, 3, 5, 7} {
		for i := 0; i < len(lengths); i++ {
			if lengths[i] <= limit/prime {
				lengths = append(lengths, lengths[i]*prime)
			}
		}
	}
	slices.Sort(lengths)
	first, _ := slices.BinarySearch(lengths, n)
	return slices.Clone(lengths[first:min(first+few, len(lengths))])
}
