package recipe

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
