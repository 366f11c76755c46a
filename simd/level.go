// Package simd reports which instruction sets this CPU runs, and holds the
// FFT kernels generated for each of them.
//
// The environment variable DLFFT_SIMD, read once, caps the level for the
// process. Building with -tags purego leaves only [Portable].
package simd

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// Level is an instruction set that kernels are generated for.
type Level int

// The levels. Portable is plain Go and runs everywhere.
const (
	Portable Level = iota
	AVX2           // AVX2, FMA and F16C, on amd64
	AVX512         // AVX-512F, on amd64
	NEON           // Advanced SIMD, on arm64
)

// ErrLevel is wrapped by errors about a level that is unknown or cannot be used here.
var ErrLevel = errors.New("unusable SIMD level")

var levelNames = []string{"portable", "avx2", "avx512", "neon"}

// String gives "portable", "avx2", "avx512" or "neon".
func (l Level) String() string {
	if l < 0 || int(l) >= len(levelNames) {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return levelNames[l]
}

// ParseLevel is the inverse of [Level.String]. It ignores letter case,
// spaces, hyphens and underscores, so "AVX-512" is [AVX512].
func ParseLevel(name string) (Level, error) {
	plain := strings.NewReplacer("-", "", "_", "").Replace(strings.Join(strings.Fields(name), ""))
	if i := slices.Index(levelNames, strings.ToLower(plain)); i >= 0 {
		return Level(i), nil
	}
	return Portable, fmt.Errorf("%w: %q is not one of %s", ErrLevel, name, strings.Join(levelNames, ", "))
}

// Best returns the fastest of the [Available] levels.
func Best() Level {
	levels, _ := usable()
	return levels[len(levels)-1]
}

// Available returns the levels that this CPU, this build and DLFFT_SIMD
// allow, slowest first. It always holds [Portable].
func Available() []Level {
	levels, _ := usable()
	return slices.Clone(levels)
}

// Check returns nil if transforms can run at level l, and otherwise says why
// not. While DLFFT_SIMD names no level, it reports that for every l.
func Check(l Level) error {
	levels, err := usable()
	switch {
	case err != nil || slices.Contains(levels, l):
		return err
	case slices.Contains(detected(), l):
		return fmt.Errorf("%w: %v is above the cap that DLFFT_SIMD sets", ErrLevel, l)
	}
	return fmt.Errorf("%w: this CPU and build run %v, not %v", ErrLevel, levels, l)
}

var usable = sync.OnceValues(func() ([]Level, error) {
	return capLevels(detected(), os.Getenv("DLFFT_SIMD"))
})

// capLevels drops the levels whose vectors are wider than the named one's.
func capLevels(levels []Level, name string) ([]Level, error) {
	if strings.TrimSpace(name) == "" {
		return levels, nil
	}
	limit, err := ParseLevel(name)
	if err != nil {
		return levels[:1], fmt.Errorf("DLFFT_SIMD: %w", err)
	}
	vectorBits := map[Level]int{NEON: 128, AVX2: 256, AVX512: 512}
	return slices.DeleteFunc(levels, func(l Level) bool { return vectorBits[l] > vectorBits[limit] }), nil
}
