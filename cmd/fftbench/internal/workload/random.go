package workload

// The suites that are drawn from a seed, so that nothing can have been tuned for their shapes.

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

const (
	smoothUpTo       = 7
	smallBatchPoints = 1 << 16 // small planes are batched up to this, as in the standard suite
	seedDigits       = 7       // so that a commit hash and its abbreviation agree
)

// randomSuite draws planes whose sides are uniform in their logarithm.
type randomSuite struct {
	name              string
	draws             int
	shortest, longest int
	stacks            bool
	// The planes take their turns through each of these lists.
	smooth, double []bool
}

var randomSuites = []randomSuite{
	{name: "random", draws: 50, shortest: 8, longest: 3000, smooth: []bool{true, false}, double: []bool{false, false, true, true}},
	{name: "random-stacks", draws: 20, shortest: 16, longest: 1024, stacks: true, smooth: []bool{true}, double: []bool{false, false, true}},
}

// IsRandom reports whether a suite is drawn from a seed.
func IsRandom(name string) bool {
	return slices.ContainsFunc(randomSuites, func(s randomSuite) bool { return plain(s.name) == plain(name) })
}

var hexadecimal = regexp.MustCompile(`^[0-9a-f]+$`)

func (s randomSuite) cases(seed string) ([]Case, error) {
	seed = strings.ToLower(strings.TrimSpace(seed))
	if seed == "" {
		return nil, fmt.Errorf("-suite %s needs -seed, such as a commit hash", s.name)
	}
	if !hexadecimal.MatchString(seed) {
		return nil, fmt.Errorf("seed %q is not a commit hash or a number", seed)
	}
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed[:min(len(seed), seedDigits)]))))
	var cases []Case
	for len(cases) < s.draws {
		smooth := s.smooth[len(cases)%len(s.smooth)]
		rows, columns := s.side(random, smooth), s.side(random, smooth)
		if isSmooth(rows*columns, smoothUpTo) != smooth {
			continue
		}
		c := Case{
			Batch:  max(1, smallBatchPoints/(rows*columns)),
			Sides:  []int{rows, columns},
			Double: s.double[len(cases)%len(s.double)],
			Layout: Dense,
			Stack:  s.stacks,
		}
		cases = append(cases, c.Filled())
	}
	return cases, nil
}

func (s randomSuite) side(random *rand.Rand, smooth bool) int {
	shortest, longest := float64(s.shortest), float64(s.longest)
	length := int(math.Round(shortest * math.Pow(longest/shortest, random.Float64())))
	for smooth && !isSmooth(length, smoothUpTo) {
		length--
	}
	return length
}

// isSmooth reports whether n has no prime factor above limit.
func isSmooth(n, limit int) bool {
	for factor := 2; factor <= limit; factor++ {
		for n%factor == 0 {
			n /= factor
		}
	}
	return n == 1
}
