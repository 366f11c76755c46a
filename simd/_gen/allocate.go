package main

import (
	"math"
	"slices"
)

// A location is a register, a spill slot, or the memory that a leaf stands for.
type location struct {
	register int
	slot     int   // counted from 1; slot 0 holds the scale
	leaf     *node // nil unless in that leaf's memory
}

func (l location) inMemory() bool { return l.slot > 0 || l.leaf != nil }

// An instruction is a node with its locations, or a move if node is nil. The
// destination of a fused operation is its c, or on amd64 its a. That of a choice is its mask.
type instruction struct {
	node *node
	dst  location
	args []location
}

// allocator assigns registers in one pass, evicting the value whose next use is furthest.
type allocator struct {
	target target
	pinned []*node // in the first registers, for good
	code   []instruction
	uses   map[*node][]int // the positions still to come
	holds  []*node         // by register
	slots  []*node
	homes  map[*node]location // where a value is in memory
}

// An allocation is a loop body, what runs once before it, and the stack slots they use.
type allocation struct {
	setup, code []instruction
	slots       int
}

// allocate keeps the most used constants in registers, as far as that adds no instruction.
func allocate(order []*node, t target) allocation {
	var invariants []*node
	uses := map[*node]int{}
	for _, n := range order {
		if n.op == opConstant || n.op == opScale {
			invariants = append(invariants, n)
		}
		for _, x := range n.operands() {
			uses[x]++
		}
	}
	slices.SortStableFunc(invariants, func(a, b *node) int { return uses[b] - uses[a] })
	best := allocatePinned(order, t, nil)
	for count := 1; count <= min(len(invariants), t.registers/2); count++ {
		if next := allocatePinned(order, t, invariants[:count]); len(next.code) <= len(best.code) {
			best = next
		}
	}
	return best
}

func allocatePinned(order []*node, t target, pinned []*node) allocation {
	a := allocator{target: t, pinned: pinned, uses: map[*node][]int{}, holds: make([]*node, t.registers),
		slots: make([]*node, 1), homes: map[*node]location{}}
	for i, n := range order {
		for _, x := range n.operands() {
			a.uses[x] = append(a.uses[x], i)
		}
	}
	var setup []instruction
	for r, n := range pinned {
		a.holds[r], a.uses[n] = n, append(a.uses[n], len(order))
		setup = append(setup, instruction{dst: location{register: r}, args: []location{{leaf: n}}})
	}
	for _, n := range order {
		// A kernel may work in place, so data stays in memory only for one use.
		isOperand := n.op == opLoad || t.readsMemory && (n.op == opTable || n.op == opLoadDestination) || t.broadcasts && n.op.isTableEntry()
		if n.op == opConstant || n.op == opScale || isOperand && len(a.uses[n]) == 1 {
			a.homes[n] = location{leaf: n}
		} else {
			a.place(n)
		}
	}
	return allocation{setup, a.code, len(a.slots)}
}

func (a *allocator) place(n *node) {
	operands := n.operands()
	commutes := n.op == opAdd || n.op == opMul || n.op.isFused()
	if commutes && !a.inRegister(operands[0]) && a.inRegister(operands[1]) {
		operands[0], operands[1] = operands[1], operands[0]
	}
	args := make([]location, len(operands))
	for i, x := range operands {
		mayStay := a.target.readsMemory && !n.op.needsRegisters() && i == min(1, len(operands)-1)
		if !a.inRegister(x) && !mayStay && i != 2 {
			a.moveTo(a.vacant(operands), x)
		}
		args[i] = a.find(x)
	}
	for _, x := range operands {
		a.uses[x] = a.uses[x][1:]
	}

	var dst location
	if n.op.overwrites() {
		dst = a.accumulator(n.op, operands, args)
	}
	a.release(a.holds, operands)
	if !n.op.isStore() {
		if !n.op.overwrites() {
			dst = a.vacant(operands)
		}
		a.holds[dst.register] = n
	}
	a.code = append(a.code, instruction{n, dst, args})
	a.release(a.slots, operands) // only now: a spill to make room for dst comes before they are read
}

// accumulator picks the operand that an operation overwrites, copying c if all live on.
func (a *allocator) accumulator(o op, operands []*node, args []location) location {
	dies := func(i int) bool { return len(a.uses[operands[i]]) == 0 && !args[i].inMemory() }
	anyWillDo := o.isFused() && a.target.readsMemory && !args[2].inMemory()
	switch {
	case dies(2):
		return args[2]
	case anyWillDo && dies(0):
		return args[0]
	case anyWillDo && dies(1):
		args[0], args[1] = args[1], args[0]
		return args[0]
	}
	dst := a.vacant(operands)
	a.code = append(a.code, instruction{dst: dst, args: []location{args[2]}})
	args[2] = dst
	return dst
}

func (a *allocator) inRegister(x *node) bool { return slices.Contains(a.holds, x) }

func (a *allocator) find(x *node) location {
	if r := slices.Index(a.holds, x); r >= 0 {
		return location{register: r}
	}
	return a.homes[x]
}

func (a *allocator) moveTo(dst location, x *node) {
	a.code = append(a.code, instruction{dst: dst, args: []location{a.homes[x]}})
	a.holds[dst.register] = x
}

// release frees the registers or slots of operands that have no further use.
func (a *allocator) release(owners, operands []*node) {
	for _, x := range operands {
		if i := slices.Index(owners, x); i >= 0 && len(a.uses[x]) == 0 {
			owners[i] = nil
		}
	}
}

// vacant returns a free register, spilling a value other than those in keep if it must.
func (a *allocator) vacant(keep []*node) location {
	if r := slices.Index(a.holds, nil); r >= 0 {
		return location{register: r}
	}
	victim, furthest := 0, math.MinInt
	for r, x := range a.holds {
		if r >= len(a.pinned) && !slices.Contains(keep, x) && a.uses[x][0] > furthest {
			victim, furthest = r, a.uses[x][0]
		}
	}
	x, register := a.holds[victim], location{register: victim}
	if _, saved := a.homes[x]; !saved {
		slot := 1 + slices.Index(a.slots[1:], nil)
		if slot == 0 {
			slot, a.slots = len(a.slots), append(a.slots, nil)
		}
		a.slots[slot], a.homes[x] = x, location{slot: slot}
		a.code = append(a.code, instruction{dst: a.homes[x], args: []location{register}})
	}
	a.holds[victim] = nil
	return register
}
