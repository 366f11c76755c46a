package measurements

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	heading = "dlfft measurements"
	version = "1"
)

// Format gives the text of a file, which docs/measuring.md describes.
func Format(entries []*Entry) []byte {
	var text bytes.Buffer
	fmt.Fprintln(&text, heading, version)
	for i, e := range entries {
		if i == 0 || e.CPU != entries[i-1].CPU {
			fmt.Fprint(&text, "\n", e.CPU)
		}
		fmt.Fprint(&text, "\n", e.Problem)
		if e.Budget != Complete {
			fmt.Fprintln(&text, "  budget", e.Budget)
		}
		for _, name := range slices.Sorted(maps.Keys(e.Choices)) {
			fmt.Fprintln(&text, " ", strings.TrimSpace("choose "+name+" = "+e.Choices[name]))
		}
	}
	text.WriteString("\nend\n")
	return text.Bytes()
}

// String gives a line of the file.
func (c CPU) String() string {
	return fmt.Sprintf("cpu %s family %d model %d level %s l1 %d l2 %d\n", c.Vendor, c.Family, c.Model, c.Level, c.L1, c.L2)
}

// String gives lines of the file.
func (p Problem) String() string {
	text := []byte("problem " + p.Operation)
	if p.Double {
		text = append(text, " double"...)
	} else {
		text = append(text, " single"...)
	}
	if p.Overwrite {
		text = append(text, " overwrite"...)
	}
	if p.Prepared {
		text = append(text, " prepared"...)
	}
	axes := func(word string, list ...Axis) {
		for _, a := range list {
			text = fmt.Appendf(text, "\n  %s %d src %d dst %d operand %d", word, a.Len, a.Src, a.Dst, a.Operand)
		}
	}
	axes("axis", p.Item...)
	axes("batch", p.Batch...)
	if p.Repeat != (Axis{}) {
		axes("repeat", p.Repeat)
	}
	if p.Bank != (Axis{}) {
		axes("bank", p.Bank)
	}
	return string(text) + "\n"
}
