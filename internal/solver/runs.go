package solver

import "slices"

// The ways to split links into runs, each of which takes a sweep of its slab.

// splitWhere starts a new run at each link, after the first, for whose index starts holds.
func splitWhere(links Linked, starts func(i int) bool) (runs []Linked) {
	first := 0
	for i := 1; i <= len(links); i++ {
		if i == len(links) || starts(i) {
			runs, first = append(runs, links[first:i:i]), i
		}
	}
	return runs
}

// splitAtBatchLinks ends a run with each sum, and leaves each spread by itself, so that neither needs its dimension in scratch.
func splitAtBatchLinks(links Linked) []Linked {
	return splitWhere(links, func(i int) bool { return is[Sum](links[i-1]) || is[Spread](links[i-1]) || is[Spread](links[i]) })
}

// splitBySpan parts the links that span d from those that span only inner dimensions. Elementwise links go with the
// latter, which have whole rows. Where neither neighbour is such, they take a sweep of their own, unless that would be one of memory.
func splitBySpan(links Linked, d int, isLarge bool) []Linked {
	const outer, inner, none = 0, 1, 2
	kindOf := func(neighbours Linked) int {
		i := slices.IndexFunc(neighbours, func(l Link) bool { return !isElementwise(l) })
		switch {
		case i < 0:
			return none
		case neighbours[i].spans(d):
			return outer
		}
		return inner
	}
	kinds := make([]int, len(links))
	for i, link := range links {
		if kinds[i] = kindOf(links[i:]); isElementwise(link) {
			before := slices.Clone(links[:i])
			slices.Reverse(before)
			if kinds[i] == inner || kindOf(before) == inner || !isLarge {
				kinds[i] = inner
			} else {
				kinds[i] = outer
			}
		}
	}
	return splitWhere(links, func(i int) bool { return kinds[i] != kinds[i-1] })
}

func is[T Link](link Link) bool {
	_, ok := link.(T)
	return ok
}

func isElementwise(link Link) bool { return is[Elementwise](link) || is[accumulate](link) }
