package plan

import (
	"fmt"
	"slices"
)

// Rewriting gives steps with the same result that are cheaper to run. Each rule is in the file of the step that it is about.

// simplify has the rules that hold on any CPU.
func simplify(s steps, from shape) steps {
	s = frameBeforeConverting(s, from)
	s = resizeWhileAdding(s, from)
	return mergeFormulas(s, from)
}

// fuse has those that decide which steps share their trips through memory.
func (p part) fuse(s steps, from shape) steps {
	s = p.noteDestination(s)
	s = p.fuseFilters(s, from)
	s = p.splitIntoPasses(s, from)
	s = p.attachRiders(s, from)
	return numberTransforms(s)
}

// numberTransforms gives each after the first a scope for its decisions.
func numberTransforms(s steps) steps {
	s = slices.Clone(s)
	count := 0
	for i, step := range s {
		t, isTransform := step.(Transform)
		if !isTransform {
			continue
		}
		count++
		if count > 1 {
			t.scope = fmt.Sprintf("transform %d ", count)
		}
		s[i] = t
	}
	return s
}
