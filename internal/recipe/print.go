package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dlfft/dlfft/internal/kernel"
)

// String gives the tree as indented lines, with only the usual body of each loop.
func (r *Recipe) String() string {
	return strings.Join(slices.Insert(lines(r.Root), 0, kernel.Seal(r.Kernels).String()), "\n")
}

func lines(node Node) (text []string) {
	switch n := node.(type) {
	case *Leaf:
		text = append(text, n.String())
	case *Sequence:
		var sizes []string
		for _, a := range n.Scratch {
			if a.Bytes > 0 {
				sizes = append(sizes, fmt.Sprintf("%v of %d KiB", a.Buffer, (a.Bytes+1023)/1024))
			}
		}
		if sizes != nil {
			text = append(text, "with "+strings.Join(sizes, ", "))
		}
		for _, s := range n.Prefetch {
			text = append(text, fmt.Sprintf("prefetching the next %d KiB of %v", (s.Total()+1023)/1024, s.Buffer))
		}
		for _, child := range n.Nodes {
			text = append(text, lines(child)...)
		}
	case *Loop:
		text = indented(n.heading(), n.Bodies[0].Node)
	case *Call:
		if text = lines(n.Body); n.Inverse {
			text = indented("going back:", n.Body)
		}
	case *Permutation:
		way := map[bool]string{false: "into", true: "out of"}[n.Undo]
		text = indented(fmt.Sprintf("for each row of %v as %v, %s digit-reversed order:", n.From.Buffer, n.Row, way), n.Body)
	}
	return text
}

func indented(heading string, body Node) []string {
	text := []string{heading}
	for _, line := range lines(body) {
		text = append(text, "  "+line)
	}
	return text
}

func (l *Loop) heading() string {
	var lengths []string
	for _, a := range slices.Backward(l.Axes) {
		if lengths = append(lengths, fmt.Sprint(a.Len)); a.Len == Open {
			lengths[0] = "all items"
		}
	}
	heading := fmt.Sprintf("for %s, %d at a time", strings.Join(lengths, " × "), l.Bodies[0].Size)
	if len(l.Bodies) > 1 && l.Axes[0].Len != Open {
		heading += fmt.Sprintf(" and last %d", l.Bodies[1].Size)
	}
	return heading + ":"
}

func (l *Leaf) String() string { return fmt.Sprintf("%v → %v: %v", l.From, l.To, l.Algorithm) }

func (b Buffer) String() string {
	if b >= FirstScratch {
		return fmt.Sprint("s", int(b-FirstScratch))
	}
	if b > Operand {
		return fmt.Sprint("operand ", int(b-Operand+1))
	}
	return [...]string{"src", "dst", "operand"}[b]
}
