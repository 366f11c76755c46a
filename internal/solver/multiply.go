package solver

// Multiply is the step that multiplies each element by the operand's. It rides
// on the next transform's way into the cache, if there is one.
type Multiply struct{ sameShape }

func (Multiply) String() string { return "multiply" }

// plan repeats the rest of the chain for each operand of a bank, which must leave the item as it is.
func (Multiply) plan(c *chain) []node {
	if c.multiplied = true; c.bank.Len <= 1 {
		return nil
	}
	each := *c
	each.bank, each.homes, each.spareBytes = axis{}, []array{c.destination}, 0
	bank := c.Loop(callersPorts, CutInto(1, []axis{c.bank}), func(int) []node { return each.rest() })
	each.spareBytes += c.spareBytes
	*c = each
	return []node{bank}
}

// OperandProduct is the leaf that multiplies by the operand.
type OperandProduct struct{ Sweep }

func (OperandProduct) String() string { return "times the operand" }

func (p *Solver) operandProduct(s Sweep) []node {
	return []node{p.sweep(OperandProduct{s}, s, productFlops)}
}

// multiplyInto transforms one dimension, and takes the waiting product on the way in.
func (c *chain) multiplyInto(dimension int, inverse bool) node {
	ps, axes := c.advance(c.item.shape, inverse)
	line, others := split(axes, dimension)
	return c.staged(ps, staging{line: line[0], others: others, load: c.operandProduct})
}

// multiplyNow takes a waiting product in a sweep of its own.
func (c *chain) multiplyNow() []node {
	if !c.multiplied {
		return nil
	}
	ps, axes := c.advance(c.item.shape, false)
	c.scaled = ps.Scaled
	return []node{c.sweeps(ps.Ports, axes, c.operandProduct)}
}
