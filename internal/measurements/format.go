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
	version = "2" // the FFTW layer's wisdom.c has it too
)

// Format gives the text of a file, such as this:
//
//	dlfft measurements 2
//
//	cpu AuthenticAMD family 25 model 1 level avx2 l1 32768 l2 524288
//
//	problem complex-to-complex single in-place
//	  step Formula{x * in1}
//	  step Transform{Kind: dft, Along: [1], Scale: 1}
//	  operand real
//	  axis 480 src 640 dst 640 operand 0
//	  axis 640 src 1 dst 1 operand 1
//	  choose chunk = 8
//
//	end
//
// Each line starts with a word that says what it is:
//
//   - cpu says whose entries follow, and all of it must match. Every core of a hybrid CPU gives the same line.
//   - problem starts an entry. Its kind is complex, centered, real, real-inverse, filter, real-filter, or a
//     chain's two formats. Then come the precision, and any of in-place, overwrite and prepared.
//   - step is a step, without its zero fields.
//   - operand gives an operand's format, and whether it is the destination.
//   - axis, batch, repeat and bank give a length and its strides in elements. They are those of the item,
//     of the batch, of a plan's items (with length 0), and of a bank.
//   - budget is the time that ran out. Without it, every candidate was tried.
//   - choose is a decision, and the value that beat the planner's own. If that choice no longer arises in a
//     later release, the planner's own stands.
//
// A file is UTF-8, of at most 4 MiB. To its reader, CRLF, a BOM and extra spaces do not matter, nor
// does FFTW's wisdom at its start. Of two entries for one problem, the later wins. Every later
// release must read it, so testdata keeps a file of each version.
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

// A flag is a word that may follow a problem's precision.
type flag struct {
	word  string
	isSet *bool
}

func (p *Problem) flags() []flag {
	return []flag{{"in-place", &p.InPlace}, {"overwrite", &p.Overwrite}, {"prepared", &p.Prepared}}
}

// String gives lines of the file.
func (p Problem) String() string {
	precision := "single"
	if p.Double {
		precision = "double"
	}
	text := []byte("problem " + p.Operation + " " + precision)
	for _, f := range p.flags() {
		if *f.isSet {
			text = append(text, " "+f.word...)
		}
	}
	for _, step := range p.Steps {
		text = append(text, "\n  step "+step...)
	}
	for _, o := range p.Operands {
		text = append(text, "\n  operand "+o.Format...)
		if o.IsDestination {
			text = append(text, " destination"...)
		}
	}
	for _, a := range p.Item {
		text = a.appendLine(text, "axis")
	}
	for _, a := range p.Batch {
		text = a.appendLine(text, "batch")
	}
	if p.Repeat != nil {
		text = p.Repeat.appendLine(text, "repeat")
	}
	if p.Bank != nil {
		text = p.Bank.appendLine(text, "bank")
	}
	return string(text) + "\n"
}

func (a Axis) appendLine(text []byte, word string) []byte {
	text = fmt.Appendf(text, "\n  %s %d src %d dst %d", word, a.Len, a.Src, a.Dst)
	if len(a.Operands) > 0 {
		text = append(text, " operand"...)
	}
	for _, stride := range a.Operands {
		text = fmt.Appendf(text, " %d", stride)
	}
	return text
}
