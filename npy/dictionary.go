package npy

// The header's dictionary is a Python literal:
//
//	{'descr': '<c8', 'fortran_order': False, 'shape': (3, 45), }
//
// NumPy evaluates it, so other writers' spacing, quotes and order of keys are valid too.

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	// Python 2 wrote a u before a Unicode string, and an L after a long.
	quotedPattern = `[uU]?(?:'[^']*'|"[^"]*")`
	lengthPattern = `\s*(0|-?[1-9]\d*)L?\s*`
	// maxValueBytes is room for any shape of maxRank axes.
	maxValueBytes = 4096
)

var (
	entrySyntax      = regexp.MustCompile(`^(` + quotedPattern + `)\s*:\s*(` + quotedPattern + `|\([^()]*\)|\w+)\s*(?:,\s*|$)`)
	lengthSyntax     = regexp.MustCompile(lengthPattern)
	structuredSyntax = regexp.MustCompile(`^[uU]?['"]descr['"]\s*:\s*[\[(]`)
	valueSyntax      = []struct {
		key, meaning string
		*regexp.Regexp
	}{
		{"descr", "a string", regexp.MustCompile(`^[uU]?['"][ -~]*$`)},
		{"fortran_order", "True or False", regexp.MustCompile(`^(True|False)$`)},
		{"shape", "a tuple of integers", regexp.MustCompile(`^\(((` + lengthPattern + `,)+(` + lengthPattern + `)?)?\s*\)$`)},
	}
)

// parseDictionary fills in all but the header's offset and size.
func parseDictionary(text string) (h header, err error) {
	values, err := splitEntries(text)
	if err != nil {
		return h, err
	}
	if err := checkValues(values); err != nil {
		return h, err
	}
	if h.dtype, h.order, err = parseDescr(unquote(values["descr"])); err != nil {
		return h, err
	}
	h.fortran = values["fortran_order"] == "True"
	for _, digits := range lengthSyntax.FindAllStringSubmatch(values["shape"], -1) {
		length, err := strconv.Atoi(digits[1])
		if err != nil {
			return h, fmt.Errorf("%w: shape %.80s cannot be addressed", errTooLarge, values["shape"])
		}
		h.shape = append(h.shape, length)
	}
	return h, nil
}

// splitEntries gives the text of each value, by its key.
func splitEntries(text string) (map[string]string, error) {
	// A copy in text mode moves the newline, and would shift every element.
	if !strings.HasSuffix(text, "\n") {
		return nil, malformed("the header does not end in a newline")
	}
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), "{")
	rest, closed := strings.CutSuffix(rest, "}")
	if !opened || !closed {
		return nil, malformed("the header is not a dictionary: %.80q", strings.TrimSpace(text))
	}
	values := map[string]string{}
	for rest = strings.TrimSpace(rest); rest != ""; {
		if structuredSyntax.MatchString(rest) {
			return nil, fmt.Errorf("%w: it is a structured dtype, which no tensor has; save each field by itself", errDType)
		}
		entry := entrySyntax.FindStringSubmatch(rest)
		if entry == nil {
			return nil, malformed("cannot parse the header at %.40q", rest)
		}
		key := unquote(entry[1])
		if values[key] != "" {
			return nil, malformed("the header has %.40q twice", key)
		}
		if len(values) == len(valueSyntax) {
			return nil, malformed("the header has more keys than descr, fortran_order and shape")
		}
		values[key], rest = entry[2], rest[len(entry[0]):]
	}
	return values, nil
}

func checkValues(values map[string]string) error {
	for _, syntax := range valueSyntax {
		switch value := values[syntax.key]; {
		case value == "":
			return malformed("the header has no %s", syntax.key)
		case len(value) > maxValueBytes:
			return malformed("%s takes %d bytes, and the limit is %d", syntax.key, len(value), maxValueBytes)
		case !syntax.MatchString(value):
			return malformed("%s is %.80q, not %s", syntax.key, value, syntax.meaning)
		}
	}
	return nil
}

func unquote(quoted string) string {
	quoted = strings.TrimLeft(quoted, "uU")
	return quoted[1 : len(quoted)-1]
}

func spell(descr, fortran, shape string) string {
	return fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", descr, fortran, shape)
}

// formatDictionary gives the text that NumPy would.
func formatDictionary(descr string, fortran bool, shape []int) string {
	// NumPy leaves room for this many digits in the outermost length, so that a file can grow in place.
	const growthDigits = 21
	order, outermost := "False", 0
	if fortran {
		order, outermost = "True", len(shape)-1
	}
	if len(shape) == 0 {
		return spell(descr, order, "()")
	}
	lengths := make([]string, len(shape))
	for axis, length := range shape {
		lengths[axis] = strconv.Itoa(length)
	}
	tuple := strings.Join(lengths, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	return spell(descr, order, "("+tuple+")") + strings.Repeat(" ", growthDigits-len(lengths[outermost]))
}
