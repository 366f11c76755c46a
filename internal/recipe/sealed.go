package recipe

import "github.com/dlfft/dlfft/internal/cpu"

// Decision names a point where the planner had several options.
type Decision struct {
	Topic string
	Axis  Axis
}

// Fork is a decision with its number of options, of which 0 is the default.
type Fork struct {
	Decision
	Options int
}

// Replan solves a problem again, for any CPU and with some decisions forced, and lists the forks it met.
type Replan func(c cpu.Description, forced map[Decision]int) (*Recipe, []Fork)

// Sealed is a recipe as the public packages show it: printable, and nothing more.
type Sealed struct {
	recipe *Recipe
	replan Replan
}

// Seal hides a recipe, and the way to its alternatives.
func Seal(r *Recipe, replan Replan) Sealed { return Sealed{r, replan} }

// Open undoes Seal.
func Open(s Sealed) (*Recipe, Replan) { return s.recipe, s.replan }

func (s Sealed) String() string {
	if s.recipe == nil {
		return "no recipe"
	}
	return s.recipe.String()
}
