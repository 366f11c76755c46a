package engine

// A batch is a nest of items, cut into units of a few neighbours along the innermost axis.
type batch struct {
	axes   []loop
	repeat int // multiplies the length of the last axis
	size   int // of a unit
	along  int // the length of the first axis
	rounds int // the units that cover it
	units  int
}

func (b *batch) cut(axes []loop, repeat, size int) {
	b.axes, b.repeat, b.size = axes, repeat, size
	b.along, b.rounds = b.length(0), 1
	if b.along > size {
		b.rounds = (b.along + size - 1) / size
	}
	b.units = b.rounds
	for i := 1; i < len(axes); i++ {
		b.units *= b.length(i)
	}
}

func (b *batch) length(axis int) int {
	if axis == len(b.axes)-1 {
		return b.axes[axis].count * b.repeat
	}
	return b.axes[axis].count
}

// find gives a unit's offsets along the outer axes, and its range along the first.
func (b *batch) find(unit int) (at part, first, end int) {
	first, rest := unit, 0
	if unit >= b.rounds {
		first, rest = unit%b.rounds, unit/b.rounds
	}
	for i := 1; rest > 0; i++ {
		a, index := b.axes[i], rest%b.length(i)
		at.src, at.dst, at.table, rest = at.src+index*a.src, at.dst+index*a.dst, at.table+index*a.table, rest/b.length(i)
	}
	first *= b.size
	return at, first, min(first+b.size, b.along)
}
