package solver

// The shares of a cache that several algorithms plan by. A larger share means fewer
// and longer calls, until the data evicts the tables and whatever else passes through.

// smallGroupBytes is the size of small items that go together to repay their calls, and stay in the first-level cache with their panels.
func (p *Solver) smallGroupBytes() int { return p.l1 / 4 }

// cachedBlockBytes is the size of a block that stays in the first-level cache, beside the rows that pass through.
func (p *Solver) cachedBlockBytes() int { return p.l1 / 2 }

// stripPanelBytes is the size of the panel of a wide strip, which shares the second-level cache with the strip and the next one.
func (p *Solver) stripPanelBytes() int { return p.l2 / 8 }

// cachedItemBytes is the size of an item that stays in the second-level cache, with its copy and the next item.
func (p *Solver) cachedItemBytes() int { return p.l2 / 4 }

// residentBytes is the size of one array that stays in the second-level cache, beside the data that passes through.
func (p *Solver) residentBytes() int { return p.l2 / 2 }

// nearItemBytes is the size of an item that the last-level cache can be trusted to keep.
// That cache's own size is no guide, since other cores share it.
func (p *Solver) nearItemBytes() int { return 4 * p.l2 }

// comesFromMemory reports whether the whole problem is larger than that.
func (p *Solver) comesFromMemory() bool { return p.problemBytes > p.nearItemBytes() }
