// Package measurements holds what timing has found, as plain data, and reads and
// writes its file. It knows no planner, so it keeps entries that this release cannot use.
package measurements

import (
	"maps"
	"math"
	"slices"
	"time"
)

// An Entry is the outcome of measuring one problem on one CPU. It is not changed once made.
type Entry struct {
	CPU     CPU
	Problem Problem
	Budget  time.Duration     // that ran out, or Complete
	Choices map[string]string // where the planner's own were beaten, by the name of the decision
}

// Complete is the budget of an entry whose every candidate was tried.
const Complete time.Duration = math.MaxInt64

// CPU tells apart processors that may prefer different recipes.
type CPU struct {
	Vendor        string // one word
	Family, Model int64
	Level         string
	L1, L2        int64 // bytes
}

// Problem is a planner's problem, in terms that last from release to release.
type Problem struct {
	Operation string   // one word: the name of a usual chain, or else its formats, such as "real-to-complex"
	Steps     []string // of a chain that has no name, each as words with one space between

	Double, InPlace, Overwrite, Prepared bool

	Operands     []Operand
	Item, Batch  []Axis
	Repeat, Bank *Axis // nil if there is none
}

// An Operand is an array that the steps read.
type Operand struct {
	Format        string // one word
	IsDestination bool
}

// Axis is a length, with strides in elements. A 32-bit build has to keep those of a 64-bit one.
type Axis struct {
	Len, Src, Dst int64
	Operands      []int64
}

// largeItem is the points of an item that a plan takes alone, whatever else the call brings.
const largeItem = 1 << 16

// IsLarge reports whether a plan runs each item as a tensor call would run it
// alone. Lines never count, since those of a plan may share vectors.
func (p *Problem) IsLarge() bool {
	points, axes := p.size()
	return axes > 1 && points >= largeItem
}

func (p *Problem) size() (points float64, axes int) {
	points = 1
	for _, a := range p.Item {
		points *= float64(a.Len)
		if a.Len > 1 {
			axes++
		}
	}
	return points, axes
}

// A Key is common to all the calls that one entry serves.
type Key struct {
	cpu     CPU
	problem string
}

// KeyOf leaves out whatever does not keep two problems from sharing an entry.
func KeyOf(cpu CPU, p Problem) Key {
	_, axes := p.size()
	isPlainLineFilter := axes <= 1 && len(p.Steps) == 0 // whose lines may share vectors
	switch {
	case p.Prepared && !isPlainLineFilter:
		// A filter or convolver arranges its response for one recipe, so its calls have to agree.
		p.Batch = nil
		p.Repeat = nil
	case p.IsLarge():
		p.Repeat = nil
	}
	return Key{cpu, p.String()}
}

// Key is that of the entry's own problem.
func (e *Entry) Key() Key { return KeyOf(e.CPU, e.Problem) }

// A Set has at most one entry for each key.
type Set map[Key]*Entry

// Add replaces any entries that have the same keys.
func (s Set) Add(entries ...*Entry) {
	for _, e := range entries {
		s[e.Key()] = e
	}
}

// Sorted lists the entries by CPU and then by problem.
func (s Set) Sorted() (entries []*Entry) {
	byText := map[string]*Entry{}
	for key, e := range s {
		byText[key.cpu.String()+key.problem] = e
	}
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		entries = append(entries, byText[text])
	}
	return entries
}
