package recipe

import (
	"fmt"
	"strings"

	"github.com/dlfft/dlfft/internal/kernel"
)

// String gives a line for each phase and, under it, one for each pass.
func (r *Recipe) String() string {
	lines := []string{kernel.Seal(r.Kernels).String()}
	indent, repeated := "", r.Repeated
	if c := r.Chunks; c != nil {
		lines = append(lines, heading(c.Items, c.Size, repeated))
		indent, repeated = "  ", c.Size > 1
	}
	for i, phase := range r.Phases {
		if c := r.Chunks; c != nil && c.Bank.Len > 1 && i == c.BankStart {
			lines = append(lines, fmt.Sprintf("  for %d responses:", c.Bank.Len))
			indent += "  "
		}
		lines = append(lines, indent+heading(phase.Items, phase.Groups[0].Size, repeated))
		for _, pass := range phase.Groups[0].Passes {
			lines = append(lines, indent+"  "+pass.String())
		}
	}
	return strings.Join(lines, "\n")
}

func heading(items []Axis, size int, repeated bool) string {
	switch count := Volume(items); {
	case repeated:
		return fmt.Sprintf("for each item, %d at a time:", size)
	case count > 1:
		return fmt.Sprintf("for %d items, %d at a time:", count, size)
	}
	return "once:"
}

var elementwiseNames = map[Method][2]string{
	Copy:      {"copy", "copy"},
	Weigh:     {"times the response", "times the response"},
	Alternate: {"swap halves and alternate signs", "swap halves and alternate signs"},
	Pack:      {"pack reals", "pack reals"},
	Unpack:    {"unpack reals", "unpack reals"},
	Untangle:  {"untangle", "tangle"},
	Separate:  {"separate two lines", "combine two lines"},
}

func (p Pass) String() string {
	n := p.Axis.Len
	if names, found := elementwiseNames[p.Method]; found {
		if p.Opposite {
			return names[1]
		}
		return names[0]
	}
	switch p.Method {
	case Chirp:
		if p.Padded > n {
			return fmt.Sprintf("bluestein %d: times the chirp, padded to %d", n, p.Padded)
		}
		return fmt.Sprintf("bluestein %d: times the chirp", n)
	case Fold:
		return fmt.Sprintf("fold %d = %d·%d", n, FoldRadix, n/FoldRadix)
	case Spectrum:
		return fmt.Sprintf("bluestein %d: times the chirp's spectrum", p.Padded)
	}
	var stages []string
	if p.Method == Turn {
		stages = append(stages, fmt.Sprintf("turn(%d)", p.TurnRadix))
	}
	for _, s := range p.Stages {
		stages = append(stages, s.String())
	}
	parts := []string{
		fmt.Sprintf("%s %d = %s", [...]string{Columns: "columns", Rows: "short rows", Turn: "rows", Filter: "filtered columns"}[p.Method], n, strings.Join(stages, "·")),
		fmt.Sprintf("%d of %d lines a tile", p.LaneTile*p.BlockTile, p.Lanes.Len*p.Blocks.Len*Volume(p.Others)),
	}
	note := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	accesses := [...]string{Transposed: "transposed", Scalar: "copied"}
	note(p.Method == Columns && p.In != Direct, accesses[p.In]+" in")
	note(p.Twiddled, "twiddled")
	note(p.Method == Columns && p.Out != Direct, accesses[p.Out]+" out")
	note(p.Opposite, "opposite direction")
	note(p.Prefetch == NextRows, "prefetching rows")
	note(p.Prefetch == NextTile, "prefetching tiles")
	return strings.Join(parts, ", ")
}

func (s Stage) String() string {
	if s.Convolution == nil {
		return fmt.Sprint(s.Radix)
	}
	radices := strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Convolution), "[]"), " ", "·")
	return fmt.Sprintf("rader(%d by %d = %s)", s.Radix, Product(s.Convolution), radices)
}
