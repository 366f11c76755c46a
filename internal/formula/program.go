package formula

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A Program lists instructions in running order. The last is the result, which may be a bare input or constant.
type Program []Instruction

// A Role says where an instruction's values come from.
type Role int

// The roles.
const (
	Read     Role = iota // from the input numbered Input
	Constant             // all are Constant
	Apply                // from the kernel Kind
)

// An Instruction gives a value for each element.
type Instruction struct {
	Role     Role
	Input    int
	Constant complex128
	Kind     kernel.Kind
	Args     []int   // earlier instructions: the kernel's source, and its table if it has one. They may be the same
	Complex  bool    // the values are interleaved complex numbers, and otherwise reals
	Cost     float64 // about the machine instructions for a kernel's 2L elements
}

// Program chooses the kernels. It may read fewer inputs than the formula names, as for imag(x) of a real x.
func (f Formula) Program() Program {
	l := lowering{places: map[identity]int{}}
	values := make([]value, f.Len())
	for i, t := range f.Terms {
		values[i] = l.term(t, values)
	}
	return l.program.endingIn(l.stored(values[f.Len()-1], f.Complex()))
}

// endingIn lists the instructions that a result needs. Of two arguments, the one that needs more
// temporaries goes first, so that few are alive at once (Sethi and Ullman's order).
func (p Program) endingIn(result int) Program {
	temporaries := make([]int, len(p))
	for i, in := range p {
		if in.Role != Apply {
			continue
		}
		first, last := temporaries[in.Args[0]], temporaries[in.Args[len(in.Args)-1]]
		temporaries[i] = max(first, last, 1)
		if len(in.Args) == 2 && first == last {
			temporaries[i] = first + 1
		}
	}
	return depthFirst(result, func(old int, place func(int) int) Instruction {
		in := p[old]
		if len(in.Args) == 2 && temporaries[in.Args[1]] > temporaries[in.Args[0]] {
			place(in.Args[1])
		}
		in.Args = slices.Clone(in.Args)
		for i, arg := range in.Args {
			in.Args[i] = place(arg)
		}
		return in
	})
}
