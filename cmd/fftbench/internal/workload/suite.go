package workload

import (
	"fmt"
	"slices"
	"strings"
)

const (
	standardSingle = `1024x8x8 256x16x16 64x32x32 16x64x64 4x128x128 256 64x256x256 512 1024 2048 4096
		8x224x224 480x640 1000 1080x1920 1536 257 1009 768x1366`
	standardDouble = "16x64x64 256 1024 2048 1080x1920"
)

// A star before a plane makes it a stack.
var suites = []struct {
	name           string
	rank           int
	layout         Layout
	offset         int
	single, double string
}{
	{"short", 2, Dense, 0, "1024x8x8 16x64x64 256 64x256x256 1024 1080x1920 257 *512", "256 1024"},
	{"standard", 2, Dense, 0, standardSingle, standardDouble},
	{"stacks", 2, Dense, 0, "*16 *28 *32 *64 *96 *128 *64x512 *224 *256 *360 *512 *480x640 *1000 *1024", "*32 *100 *128 *256 *384x512 *768 *1024"},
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

// parts keep those planes of another suite that have at least side² points.
var parts = []struct {
	name, of string
	side     int
}{{"standard-256", "standard", 256}, {"standard-1024", "standard", 1024}, {"stacks-256", "stacks", 256}}

// SuiteNames lists the names that [Suite] knows.
func SuiteNames() []string {
	var names []string
	for _, suite := range suites {
		names = append(names, suite.name)
	}
	for _, part := range parts {
		names = append(names, part.name)
	}
	for _, suite := range randomSuites {
		names = append(names, suite.name)
	}
	return names
}

// Suite returns the cases of a named suite. It reads the seed only if [IsRandom].
func Suite(name, seed string) ([]Case, error) {
	for _, suite := range randomSuites {
		if plain(suite.name) == plain(name) {
			return suite.cases(seed)
		}
	}
	for _, part := range parts {
		if plain(part.name) == plain(name) {
			cases, err := Suite(part.of, "")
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
			size, stack := strings.CutPrefix(size, "*")
			c, err := parseSize(size, suite.rank)
			if err != nil {
				return nil, err
			}
			c.Double, c.Layout, c.Offset, c.Stack = i >= singles, suite.layout, suite.offset, stack
			cases = append(cases, c.Filled())
		}
		return cases, nil
	}
	return nil, fmt.Errorf("suite %q is not one of %s", name, strings.Join(SuiteNames(), ", "))
}
