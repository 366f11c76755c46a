package main

import "slices"

// A schedule finishes one small butterfly before it starts the next, which needs few registers, but
// puts each instruction just after those that it waits for. A CPU looks only so far ahead for other work.
// Interleaving moves independent instructions into those waits, as far as there are registers to spare.

const (
	// issueWidth is about the vector operations that a CPU starts in a cycle. Time is counted in those.
	issueWidth = 3
	// reach is how far ahead an instruction may be taken from. Further gains nothing.
	reach = 60
)

// latency is in cycles, and about the same on every CPU.
func (o op) latency() int {
	switch {
	case o.isLeaf():
		return 0 // it waits for no vector, so the CPU runs it early by itself
	case o.isFused():
		return 4
	case o.isShuffle() && o != opEvenChunks && o != opOddChunks:
		return 1
	}
	return 3
}

// An interleaver takes nodes from the front of a schedule, not always the first.
type interleaver struct {
	todo      []*node
	readyAt   map[*node]int // for the nodes that have been taken
	usesLeft  map[*node]int
	live      int // values in registers
	registers int
	clock     int
}

// interleave reorders a schedule, by list scheduling.
func interleave(order []*node, t target) (done []*node) {
	l := interleaver{todo: slices.Clone(order), readyAt: map[*node]int{}, usesLeft: map[*node]int{}}
	l.registers = t.registers - t.constantRegisters
	for _, n := range order {
		for _, x := range n.operands() {
			l.usesLeft[x]++
		}
	}
	for len(l.todo) > 0 {
		done = append(done, l.take(l.soonest())...)
	}
	return done
}

// soonest finds the operation that can start first, and of those the earliest in the schedule.
func (l *interleaver) soonest() (best *node) {
	storesMayMove := true
	for i, n := range l.todo[:min(len(l.todo), reach)] {
		if n.op.isLeaf() {
			continue
		}
		if best == nil {
			best = n
		} else if l.isReady(n) && l.start(n) < l.start(best) && (storesMayMove || !n.op.isStore()) && l.hasRegisters(i) {
			best = n
		}
		// A kernel may work in place, and its stores may overlap, so none passes another access to its data.
		if n.op.isStore() || slices.ContainsFunc(n.operands(), (*node).isData) {
			storesMayMove = false
		}
	}
	return best
}

func (l *interleaver) isTaken(n *node) bool {
	_, taken := l.readyAt[n]
	return taken
}

// isReady reports whether all that n lacks is leaves.
func (l *interleaver) isReady(n *node) bool {
	return !slices.ContainsFunc(n.operands(), func(x *node) bool { return !l.isTaken(x) && !x.op.isLeaf() })
}

func (l *interleaver) start(n *node) int {
	at := l.clock
	for _, x := range n.operands() {
		at = max(at, l.readyAt[x])
	}
	return at
}

// withLeaves lists the leaves that n still lacks, and then n.
func (l *interleaver) withLeaves(n *node) (nodes []*node) {
	for _, x := range n.operands() {
		if !l.isTaken(x) && !slices.Contains(nodes, x) {
			nodes = append(nodes, x)
		}
	}
	return append(nodes, n)
}

// hasRegisters reports whether the i-th node can go first with no further spill.
func (l *interleaver) hasRegisters(i int) bool {
	moved := l.withLeaves(l.todo[i])
	passed := slices.DeleteFunc(slices.Clone(l.todo[:i]), func(n *node) bool { return slices.Contains(moved, n) })
	return l.peak(slices.Concat(moved, passed)) <= max(l.registers, l.peak(l.todo[:i+1]))
}

// peak is the most values in registers while some nodes run next.
func (l *interleaver) peak(nodes []*node) (most int) {
	live, used := l.live, map[*node]int{}
	for _, n := range nodes {
		for _, x := range n.operands() {
			used[x]++
			if used[x] == l.usesLeft[x] && x.takesRegister() {
				live--
			}
		}
		if n.takesRegister() {
			live++
		}
		most = max(most, live)
	}
	return most
}

// take removes an operation and its leaves from what is to do, and returns them.
func (l *interleaver) take(operation *node) []*node {
	nodes := l.withLeaves(operation)
	l.clock = l.start(operation)
	for _, n := range nodes {
		for _, x := range n.operands() {
			l.usesLeft[x]--
			if l.usesLeft[x] == 0 && x.takesRegister() {
				l.live--
			}
		}
		if n.takesRegister() {
			l.live++
		}
		l.readyAt[n] = l.clock + issueWidth*n.op.latency()
	}
	l.clock++
	l.todo = slices.DeleteFunc(l.todo, l.isTaken)
	return nodes
}

func (n *node) isData() bool { return n.op < opConstant }

func (n *node) takesRegister() bool { return !n.op.isStore() && n.op != opConstant && n.op != opScale }
