package report

// The sentences that explain a table to someone who has not read the manual.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

const (
	peerLegend     = "A peer's columns are its GFLOP/s, and its time over dlfft's: above 1, dlfft is faster.\n"
	measuredLegend = "The gain is how much faster dlfft runs with the measured recipe than with its usual one.\n"
	spreadLegend   = "The spread holds the middle half of the timed rounds, for the least steady library in the row.\n"
	bufferLegend   = "In a recipe, \"a → b\" is a step that reads buffer a and writes buffer b. src and dst are the caller's\n" +
		"arrays, and s0, s1, … are scratch. \"256 = 16·16\" is a length and the radices of its stages.\n"
)

func (t *Table) legend(r *Report) string {
	text := sizeLegend(t.Cases)
	if slices.ContainsFunc(r.Peers, func(p Peer) bool { return p.Name != Measured }) {
		text += peerLegend
	}
	if slices.ContainsFunc(r.Peers, func(p Peer) bool { return p.Name == Measured }) {
		text += measuredLegend
	}
	text += spreadLegend
	if t.Recipes {
		text += bufferLegend
	}
	return text
}

// sizeLegend takes its example from the run: the first batch, if there is one.
func sizeLegend(cases []workload.Case) string {
	c := cases[max(0, slices.IndexFunc(cases, func(c workload.Case) bool { return c.Batch > 1 }))]
	item := [...]string{"line", "plane", "volume"}[len(c.Sides)-1]
	if c.Batch > 1 {
		item += "s"
	}
	_, sides, _ := strings.Cut(c.Size(), "x")
	return fmt.Sprintf("A size is the batch, then the transformed axes (see -rank): %s is %d %s of %s.\n", c.Size(), c.Batch, item, sides)
}

// noiseWarning is one line, or nothing if every case was steady.
func (r *Report) noiseWarning(prefix string) string {
	noisy := 0
	for _, result := range r.Results {
		if result.Noisy {
			noisy++
		}
	}
	if noisy == 0 {
		return ""
	}
	return fmt.Sprintf("%swarning: the run was noisy, with a spread above ±%.0f%% on %d of %d sizes. Stop other programs, or raise -time.\n",
		prefix, 100*noisySpread, noisy, len(r.Results))
}
