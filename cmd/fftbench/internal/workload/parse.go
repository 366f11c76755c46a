package workload

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var times = regexp.MustCompile(`[\s\p{Zs}]*[xX×][\s\p{Zs}]*`)

// Words splits a list at commas and spaces, and lowers its case.
func Words(list string) []string {
	return strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// ParseSizes reads a list such as "512, 480x640 64×256×256" into dense
// complex64 cases. The last rank numbers of a size are transformed and one
// before them is the batch. A lone number stands for every transformed axis.
func ParseSizes(list string, rank int) ([]Case, error) {
	var cases []Case
	for _, size := range Words(times.ReplaceAllString(list, "x")) {
		c, err := parseSize(size, rank)
		if err != nil {
			return nil, fmt.Errorf("size %q: %w", size, err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, errors.New("-sizes names no size; try 512, 480x640 or 64x256x256")
	}
	return cases, nil
}

func parseSize(size string, rank int) (Case, error) {
	var lengths []int
	for field := range strings.SplitSeq(size, "x") {
		length, err := strconv.Atoi(field)
		if err != nil || length < 1 || length > maxLength {
			return Case{}, fmt.Errorf("%q is not a length from 1 to %d", field, maxLength)
		}
		if field[0] == '0' { // or "1,024" would quietly be 1 and 24
			return Case{}, fmt.Errorf("%q starts with a zero; commas separate sizes, not thousands", field)
		}
		lengths = append(lengths, length)
	}
	switch len(lengths) {
	case 1:
		return Case{Batch: 1, Sides: slices.Repeat(lengths, rank), Layout: Dense}, nil
	case rank:
		return Case{Batch: 1, Sides: lengths, Layout: Dense}, nil
	case rank + 1:
		return Case{Batch: lengths[0], Sides: lengths[1:], Layout: Dense}, nil
	}
	return Case{}, fmt.Errorf("it has %d axes, but -rank %d takes %d, or %d with a batch", len(lengths), rank, rank, rank+1)
}

// ParseLayout ignores letter case, spaces, hyphens and underscores.
func ParseLayout(name string) (Layout, error) {
	for _, layout := range []Layout{Dense, Padded, ChannelsLast} {
		if plain(name) == plain(string(layout)) {
			return layout, nil
		}
	}
	return "", fmt.Errorf("layout %q is not one of %s, %s, %s", name, Dense, Padded, ChannelsLast)
}

// ParseDType reports whether name is of double precision. A real operation
// has both a real and a complex side, so it takes the name of either.
func ParseDType(name string, op Op) (double bool, err error) {
	switch name := plain(name); name {
	case "complex64", "c64", "complex128", "c128":
		return strings.HasSuffix(name, "128"), nil
	case "float32", "f32", "float64", "f64":
		if op.IsReal() {
			return strings.HasSuffix(name, "64"), nil
		}
	}
	return false, fmt.Errorf("dtype %q is not complex64 or complex128, or float32 or float64 with a real -op", name)
}

func plain(name string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.Join(Words(name), ""))
}
