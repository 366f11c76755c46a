package workload

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// RandomSuite is the name of the suite that is drawn from a seed.
const RandomSuite = "random"

const (
	standardSingle = `1024x8x8 256x16x16 64x32x32 16x64x64 4x128x128 256 64x256x256 512 1024 2048 4096
		8x224x224 480x640 1000 1080x1920 1536 257 1009 768x1366`
	standardDouble = "16x64x64 256 1024 2048 1080x1920"
)

var suites = []struct {
	name           string
	rank           int
	layout         Layout
	offset         int
	single, double string
}{
	{"short", 2, Dense, 0, "1024x8x8 16x64x64 256 64x256x256 1024 1080x1920 257", "256 1024"},
	{"standard", 2, Dense, 0, standardSingle, standardDouble},
	{"tiny", 2, Dense, 0, "4096x4x4 2048x5x5 1024x7x7 1024x8x8 512x12x12 256x14x14 256x16x16 64x28x28 64x30x30 64x32x32", ""},
	{"cached", 2, Dense, 0, "48 64 96 100 128 160 192 224 256 384 512", ""},
	{"large", 2, Dense, 0, "2048 3000 4096 6144 8192", ""},
	{"video", 2, Dense, 0, "240x320 480x640 3x600x800 720x1280 1080x1920 3x1080x1920 1440x2560 2160x3840 3000x4000", ""},
	{"primes", 2, Dense, 0, "64x17x17 16x61x61 127 257 509 683x1024 768x1366 1009 2003", ""},
	{"thin", 2, Dense, 0, "4x65536 65536x4 8x8192 8192x8 16x65536 65536x16 30x10000 10000x30 64x4096 4096x64", ""},
	{"complex128", 2, Dense, 0, "", "1024x8x8 64x30x30 16x64x64 256 512 480x640 1000 1024 1080x1920 2048 257 1009"},
	{"unaligned", 2, Dense, 16, standardSingle, standardDouble},
	{"padded", 2, Padded, 0, "64x30x30 16x64x64 256 480x640 1024 1080x1920 2048", "256 1024"},
	{"channels-last", 2, ChannelsLast, 0, "256x14x14 64x56x56 3x224x224 16x128x128 4x512x512 3x1080x1920", "3x224x224"},
	{"1d", 1, Dense, 0, `256 1024 4096 16384 65536 262144 1048576 4194304
		256x256 64x1000 64x1024 16x4096 64x16384 16x65536 4x1048576`, "1024 65536 1048576 64x1024"},
	{"lines", 1, Dense, 0, `128 512x128 256 256x256 360 180x360 512 128x512 1000 64x1000 1024 64x1024 2048 32x2048
		4096 16x4096 6000 10x6000 16384 4x16384 44100 4x44100 65536 4x65536 262144 4x262144
		1000000 4x1000000 1048576 4x1048576 4194304 2x4194304`, "128 512x128 1024 64x1024 65536 4x65536 1048576 4x1048576"},
	{"3d", 3, Dense, 0, "32 48 64 96 100 128 192 256 8x32x32x32", "32 64 128"},
}

// standardParts keep those of the standard suite's planes that have at least side² points.
var standardParts = []struct {
	name string
	side int
}{{"standard-256", 256}, {"standard-1024", 1024}}

// SuiteNames lists the names that [Suite] knows.
func SuiteNames() []string {
	var names []string
	for _, suite := range suites {
		names = append(names, suite.name)
	}
	for _, part := range standardParts {
		names = append(names, part.name)
	}
	return append(names, RandomSuite)
}

// Suite returns the cases of a named suite. Only [RandomSuite] reads the seed.
func Suite(name, seed string) ([]Case, error) {
	if plain(name) == RandomSuite {
		return randomCases(seed)
	}
	for _, part := range standardParts {
		if plain(part.name) == plain(name) {
			cases, err := Suite("standard", "")
			return slices.DeleteFunc(cases, func(c Case) bool { return c.Points() < part.side*part.side }), err
		}
	}
	for _, suite := range suites {
		if plain(suite.name) != plain(name) {
			continue
		}
		var cases []Case
		singles := len(Words(suite.single))
		for i, size := range Words(suite.single + " " + suite.double) {
			c, err := parseSize(size, suite.rank)
			if err != nil {
				return nil, err
			}
			c.Double, c.Layout, c.Offset = i >= singles, suite.layout, suite.offset
			cases = append(cases, c)
		}
		return cases, nil
	}
	return nil, fmt.Errorf("suite %q is not one of %s", name, strings.Join(SuiteNames(), ", "))
}

const (
	randomDraws      = 50
	shortestSide     = 8
	longestSide      = 3000
	smoothUpTo       = 7
	smallBatchPoints = 1 << 16 // small planes are batched up to this, as in the standard suite
	seedDigits       = 7       // so that a commit hash and its abbreviation agree
)

var hexadecimal = regexp.MustCompile(`^[0-9a-f]+$`)

// randomCases draws planes whose sides are uniform in their logarithm. Every
// other plane has small factors only, and precision changes every two planes.
func randomCases(seed string) ([]Case, error) {
	seed = strings.ToLower(strings.TrimSpace(seed))
	if seed == "" {
		return nil, errors.New("-suite random needs -seed, such as a commit hash")
	}
	if !hexadecimal.MatchString(seed) {
		return nil, fmt.Errorf("seed %q is not a commit hash or a number", seed)
	}
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed[:min(len(seed), seedDigits)]))))
	side := func(smooth bool) int {
		length := int(math.Round(shortestSide * math.Pow(float64(longestSide)/shortestSide, random.Float64())))
		for smooth && !isSmooth(length, smoothUpTo) {
			length--
		}
		return length
	}
	var cases []Case
	for len(cases) < randomDraws {
		smooth := len(cases)%2 == 0
		rows, columns := side(smooth), side(smooth)
		if isSmooth(rows*columns, smoothUpTo) == smooth {
			cases = append(cases, Case{
				Batch:  max(1, smallBatchPoints/(rows*columns)),
				Sides:  []int{rows, columns},
				Double: len(cases)/2%2 == 1,
				Layout: Dense,
			})
		}
	}
	return cases, nil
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
