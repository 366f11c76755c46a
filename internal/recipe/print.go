package recipe

import (
	"fmt"
	"strings"

	"github.com/dlfft/dlfft/internal/kernel"
)

// String gives a line for each phase and, under it, one for each pass.
func (r *Recipe) String() string {
	lines := []string{kernel.Seal(r.Kernels).String()}
	for _, phase := range r.Phases {
		group := phase.Groups[0]
		switch items := Volume(phase.Items); {
		case r.Repeated:
			lines = append(lines, fmt.Sprintf("for each item, %d at a time:", group.Size))
		case items > 1:
			lines = append(lines, fmt.Sprintf("for %d items, %d at a time:", items, group.Size))
		default:
			lines = append(lines, "once:")
		}
		for _, pass := range group.Passes {
			lines = append(lines, "  "+pass.String())
		}
	}
	return strings.Join(lines, "\n")
}

func (p Pass) String() string {
	n := p.Axis.Len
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
		fmt.Sprintf("%s %d = %s", [...]string{Columns: "columns", Rows: "short rows", Turn: "rows"}[p.Method], n, strings.Join(stages, "·")),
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
