package plan

import "github.com/dlfft/dlfft/internal/recipe"

// solve gives the recipe for any operation.
func (p *planner) solve(problem Problem) *recipe.Recipe {
	r := &recipe.Recipe{Kernels: p.kernels, L1: p.l1, Gain: 1, Repeated: problem.Repeat.Src != 0}
	todo, rest := sorted(problem.Transform), sorted(problem.Batch)
	p.volume = recipe.Volume(todo) * recipe.Volume(rest)
	var repeat []axis
	if r.Repeated {
		repeat = []axis{{Len: 1, Src: problem.Repeat.Src, Dst: problem.Repeat.Dst}}
	}
	r.Directed = problem.Operation == Complex || problem.Operation == Centered
	switch {
	case r.Directed && len(todo) == 0:
		r.Phases = scaled(p.transforms([]axis{single}, rest, repeat, recipe.Source)...)
	case problem.Operation == Complex:
		r.Phases = scaled(p.transforms(todo, rest, repeat, recipe.Source)...)
	default:
		c := p.newComposer(r, problem, repeat)
		switch problem.Operation {
		case Centered:
			c.centered()
		case RealForward:
			c.realForward()
		case RealInverse:
			c.realInverse(problem.InPlace)
		default:
			c.filter()
		}
	}
	for i := range r.Phases {
		if len(r.Phases[i].Items) == 0 {
			r.Phases[i].Items = []axis{single}
		}
	}
	return r
}
