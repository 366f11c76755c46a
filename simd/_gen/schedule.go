package main

import "slices"

// schedule orders the nodes that a store depends on. Butterflies keep the
// order they were made in; leaves come just before their first use, and eager
// nodes as soon as they can, since both free a register early.
func schedule(g *graph) []*node {
	needed := map[*node]bool{}
	users := map[*node][]*node{}
	for _, n := range slices.Backward(g.nodes) {
		if needed[n] = needed[n] || n.op.isStore(); needed[n] {
			for _, x := range n.operands() {
				needed[x] = true
				users[x] = slices.Insert(users[x], 0, n)
			}
		}
	}

	var order []*node
	done := map[*node]bool{}
	waiting := func(n *node) bool { return !done[n] && !fromLeaves(n) }
	var emit func(n *node)
	emit = func(n *node) {
		if done[n] {
			return
		}
		done[n] = true
		for _, x := range n.operands() {
			emit(x)
		}
		order = append(order, n)
		if fromLeaves(n) {
			return
		}
		for _, user := range users[n] {
			if user.eager && !slices.ContainsFunc(user.operands(), waiting) {
				emit(user)
			}
		}
	}
	for _, n := range g.nodes {
		if needed[n] && !fromLeaves(n) {
			emit(n)
		}
	}
	return order
}

// fromLeaves reports whether n is a leaf, or a twiddle with its sign applied.
func fromLeaves(n *node) bool {
	return n.op.isLeaf() || n.op == opMul && n.a.op >= opTableRe && n.a.op.isLeaf()
}
