package formula

// depthFirst lists the nodes that a root needs, each after its arguments. The function renumbered gives a copy
// of a node with new arguments, which it gets from place. They are listed in the order in which it first asks.
func depthFirst[Node any](root int, renumbered func(old int, place func(old int) int) Node) (ordered []Node) {
	places := map[int]int{}
	var place func(int) int
	place = func(old int) int {
		if _, isListed := places[old]; !isListed {
			node := renumbered(old, place)
			places[old] = len(ordered)
			ordered = append(ordered, node)
		}
		return places[old]
	}
	place(root)
	return ordered
}
