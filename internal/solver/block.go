package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A block of a formula is some rows, along which every kernel has its vectors.
//
//   - An array whose rows are contiguous is read or written where it lies. Any other goes through scratch.
//   - A ragged row ends with a vector that overlaps the one before. Between two kernels, that vector has a place of its own.
//   - Rows shorter than a vector are first packed end to end.
//   - A value that does not change along an axis is computed once for it. Along the row, it fills one vector.

// A value is where an instruction's elements are.
type value struct {
	place
	format  Format
	strides []int // along the block's axes, the row first
	bytes   int   // of the scratch that it holds, or 0 if it lies elsewhere

	isPadded bool // the last vector of a ragged row follows the whole ones
	isFilled bool // it does not change along the row, and a whole vector repeats it
}

// Constants is the table of a formula's numbers, as reals.
type Constants []float64

func (c Constants) String() string { return fmt.Sprint("constants ", []float64(c)) }

type block struct {
	*Solver
	lens  []int
	width int // the elements of one call of a kernel's body
	nodes []node

	scratch   place
	used      int
	spares    []value // whose scratch is free again
	constants place
	reals     Constants // that lie there
}

// block plans a formula on some axes with leaves alone. Its value and its result are at the ports.
func (p *Solver) block(f *Formula, program formula.Program, at Ports, axes []axis) []node {
	b := &block{Solver: p, width: p.bodyWidth(axes[0].Len), scratch: p.Cursor(), constants: p.Cursor()}
	b.lens = stridesOf(axes, func(a axis) int { return a.Len })
	result := value{place: at.To, format: f.ResultFormat(), strides: stridesOf(axes, func(a axis) int { return a.Dst })}
	inputs := map[int]value{}
	for _, number := range f.Formula.Inputs() {
		a := f.Inputs[number]
		if number == 0 {
			inputs[0] = value{place: at.From, format: a.Format, strides: stridesOf(axes, func(a axis) int { return a.Src })}
		} else {
			inputs[number] = value{place: a.Place, format: a.Format, strides: stridesOf(axes, a.strideAlong), isFilled: a.isFilled}
		}
	}
	if b.lens[0] < b.width {
		b.runPacked(program, inputs, result)
	} else {
		b.run(program, inputs, result)
	}
	p.Enlarge(b.scratch, float64(b.used))
	if b.reals != nil {
		p.allocation(b.constants.Buffer).Table = b.reals
	}
	return b.nodes
}

// bodyWidth is the elements that kernels take at once along a row. Unrolled ones would repeat too much of a short and ragged row.
func (p *Solver) bodyWidth(row int) int {
	const longRow = 16 // unrolled bodies
	unrolled := kernel.Unrolling * 2 * p.kernels.Lanes
	switch {
	case p.kernels.Find(kernel.RealSum, 1) == nil:
		return 1 // portable code takes any strides
	case row%unrolled == 0 || row >= longRow*unrolled:
		return unrolled
	}
	return 2 * p.kernels.Lanes
}

func stridesOf(axes []axis, stride func(axis) int) (strides []int) {
	for _, a := range axes {
		strides = append(strides, stride(a))
	}
	return strides
}

// runPacked makes one row of all the block's elements.
func (b *block) runPacked(program formula.Program, inputs map[int]value, result value) {
	lens, count := b.lens, Product(b.lens)
	b.lens = []int{max(count, b.width)}
	dense := func(v value) value {
		v.strides = nil
		for i := range lens {
			v.strides = append(v.strides, Product(lens[:i])*b.SizeOf(v.format))
		}
		return v
	}
	// rowFor gives the array itself as a row if it is one already, and otherwise scratch.
	rowFor := func(v value) value {
		size := b.SizeOf(v.format)
		axes := strided.Joined(between(lens, v, dense(v), value{}))
		if count >= b.width && len(axes) == 1 && axes[0].Src == size {
			v.strides = []int{size}
			return v
		}
		return b.allocate(v.format, []int{size}, false)
	}
	rows := map[int]value{}
	for _, instruction := range program {
		if instruction.Role != formula.Read {
			continue
		}
		v := inputs[instruction.Input]
		if !slices.ContainsFunc(v.strides, func(stride int) bool { return stride != 0 }) {
			v.strides = []int{0}
			rows[instruction.Input] = v
			continue
		}
		row := rowFor(v)
		if row.bytes > 0 {
			b.copy(lens, v, dense(row))
		}
		rows[instruction.Input] = row
	}
	row := rowFor(result)
	b.run(program, rows, row)
	if row.bytes > 0 {
		b.copy(lens, dense(row), result)
	}
}

func (b *block) run(program formula.Program, inputs map[int]value, result value) {
	lastUse := make([]int, len(program))
	for i, instruction := range program {
		for _, arg := range instruction.Args {
			lastUse[arg] = i
		}
	}
	values := make([]value, len(program))
	for i, instruction := range program {
		switch instruction.Role {
		case formula.Read:
			values[i] = b.read(inputs[instruction.Input])
		case formula.Constant:
			values[i] = b.constant(instruction)
		case formula.Apply:
			var args []value
			for _, arg := range instruction.Args {
				args = append(args, values[arg])
			}
			var dying []value
			for _, arg := range slices.Compact(slices.Clone(instruction.Args)) {
				if lastUse[arg] == i {
					dying = append(dying, values[arg])
				}
			}
			isLast := i == len(program)-1
			if isLast && b.holdsVectors(result) {
				b.applyInto(instruction, result, args)
				return
			}
			values[i] = b.applyInScratch(instruction, args, dying, !isLast)
		}
	}
	b.copy(b.lens, values[len(values)-1], result)
}

func formatOf(instruction formula.Instruction) Format {
	if instruction.Complex {
		return Complex
	}
	return Real
}

func (b *block) holdsVectors(v value) bool { return b.width == 1 || v.strides[0] == b.SizeOf(v.format) }

// conversions has the kind that reads each narrow format.
var conversions = map[Format]kernel.Kind{
	Int8: kernel.FromInt8, Uint8: kernel.FromUint8, Int16: kernel.FromInt16, Uint16: kernel.FromUint16,
	Float16: kernel.FromFloat16, BFloat16: kernel.FromBFloat16,
}

// read gives an input as vectors of the recipe's precision.
func (b *block) read(v value) value {
	if !b.holdsVectors(v) && !v.isFilled {
		gathered := b.allocate(v.format, v.strides, false)
		whole := gathered
		whole.strides = slices.Concat([]int{b.SizeOf(v.format)}, gathered.strides[1:])
		b.copy(b.lensOf(gathered), v, whole)
		b.release(v)
		v = gathered
	}
	if !v.format.IsNarrow() {
		return v
	}
	conversion := formula.Instruction{Kind: conversions[v.format], Cost: elementwiseCost}
	return b.applyInScratch(conversion, []value{v}, []value{v}, false)
}

func (b *block) constant(instruction formula.Instruction) value {
	v := value{place: b.constants.Plus(len(b.reals) * b.SizeOf(Real)), format: formatOf(instruction), strides: make([]int, len(b.lens))}
	parts := []float64{real(instruction.Constant)}
	if instruction.Complex {
		parts = append(parts, imag(instruction.Constant))
	}
	b.reals = append(b.reals, slices.Repeat(parts, b.width)...)
	return v
}

// lensOf counts the elements that a value has along each axis.
func (b *block) lensOf(v value) []int {
	lens := slices.Clone(b.lens)
	for i, stride := range v.strides {
		if stride == 0 {
			lens[i] = 1
		}
	}
	lens[0] = max(lens[0], b.width)
	return lens
}

// allocate takes scratch for a value that changes along the axes where changes is not 0.
func (b *block) allocate(f Format, changes []int, isPadded bool) value {
	v := value{format: f, strides: make([]int, len(b.lens)), bytes: b.SizeOf(f), isPadded: isPadded}
	lens := b.lensOf(value{strides: changes})
	lens[0] = CeilDiv(lens[0], b.width) * b.width
	for i, n := range lens {
		if changes[i] != 0 {
			v.strides[i] = v.bytes
		}
		v.bytes *= n
	}
	v.bytes = CeilDiv(v.bytes, kernel.LineBytes) * kernel.LineBytes
	if i := slices.IndexFunc(b.spares, func(spare value) bool { return spare.bytes == v.bytes }); i >= 0 {
		v.place = b.spares[i].place
		b.spares = slices.Delete(b.spares, i, i+1)
		return v
	}
	v.place = b.scratch.Plus(b.used)
	b.used += v.bytes
	return v
}

func (b *block) release(v value) {
	if v.bytes > 0 {
		b.spares = append(b.spares, v)
	}
}

// applyInScratch gives a kernel's result, which changes along the axes where any argument does.
// It takes the scratch of an argument that is no longer needed, if that is laid out as the result would be.
func (b *block) applyInScratch(instruction formula.Instruction, args, dying []value, isPadded bool) value {
	changes := make([]int, len(b.lens))
	for _, arg := range args {
		for i, stride := range arg.strides {
			changes[i] |= stride
		}
	}
	format := formatOf(instruction)
	changesAlike := func(stride, change int) bool { return (stride == 0) == (change == 0) }
	reused := slices.IndexFunc(dying, func(v value) bool {
		return v.isPadded && isPadded && v.format == format && slices.EqualFunc(v.strides, changes, changesAlike)
	})
	var to value
	if reused >= 0 {
		to = dying[reused]
		dying = slices.Delete(dying, reused, reused+1)
	} else {
		to = b.allocate(format, changes, isPadded)
	}
	b.apply(instruction, to, args)
	for _, v := range dying {
		b.release(v)
	}
	return to
}

// apply runs a kernel on all of a value. Unless that is padded, it must be apart from the arguments.
func (b *block) apply(instruction formula.Instruction, to value, args []value) {
	lens := b.lensOf(to)
	overlaps := func(v value) bool { return !v.isPadded && v.strides[0] != 0 }
	if !overlaps(to) && !slices.ContainsFunc(args, overlaps) {
		lens[0] = CeilDiv(lens[0], b.width) * b.width
	}
	b.vectors(instruction, lens, to, args)
	if lens[0]%b.width != 0 {
		lens[0] = b.width
		b.vectors(instruction, lens, b.tails(to)[0], b.tails(args...))
	}
}

// applyInto writes the result. If that may be where an argument is, a last vector
// that overlaps is done first, and waits aside until the one before it has been read.
func (b *block) applyInto(instruction formula.Instruction, result value, args []value) {
	mayBeResult := func(arg value) bool {
		own := b.allocation(arg.Buffer)
		return Ports{From: arg.place, To: result.place}.MayBeInPlace() || own != nil && own.Alias != nil
	}
	if b.lens[0]%b.width == 0 || !slices.ContainsFunc(args, mayBeResult) {
		b.apply(instruction, result, args)
		return
	}
	aside := b.allocate(result.format, slices.Concat([]int{0}, b.lens[1:]), false)
	aside.strides[0] = result.strides[0]
	lens := slices.Concat([]int{b.width}, b.lens[1:])
	b.vectors(instruction, lens, aside, b.tails(args...))
	b.vectors(instruction, b.lens, result, args)
	b.copy(lens, aside, b.tails(result)[0])
}

// tails has values start at the last vector of their ragged rows.
func (b *block) tails(values ...value) (moved []value) {
	for _, v := range values {
		first := b.lens[0] - b.width
		if v.isPadded {
			first = b.lens[0] / b.width * b.width
		}
		v.place = v.Plus(first * v.strides[0])
		moved = append(moved, v)
	}
	return moved
}

// vectors runs a kernel on as many whole vectors as each row holds.
func (b *block) vectors(instruction formula.Instruction, lens []int, to value, args []value) {
	from, with := args[0], value{}
	unit := axis{Len: 1, Src: b.SizeOf(from.format), Dst: b.SizeOf(to.format)}
	if len(args) > 1 {
		with = args[1]
		unit.Operand = b.SizeOf(with.format)
	}
	axes := between(lens, from, to, with)
	axes[0] = axes[0].Every(b.width, lens[0]/b.width)
	axes = slices.Insert(axes, 0, unit.Every(1, b.width))
	b.nodes = append(b.nodes, b.elementSweep(instruction.Kind, Ports{from.place, to.place, with.place}, unit, strided.Joined(axes), instruction.Cost))
}

func (b *block) copy(lens []int, from, to value) {
	b.nodes = append(b.nodes, b.copyLeaf(Ports{From: from.place, To: to.place}, between(lens, from, to, value{}), b.SizeOf(to.format)))
}

// between gives the axes of three values, of which the last may be the zero value.
func between(lens []int, from, to, with value) []axis {
	axes := make([]axis, len(lens))
	for i, n := range lens {
		axes[i] = axis{Len: n, Src: from.strides[i], Dst: to.strides[i]}
		if with.strides != nil {
			axes[i].Operand = with.strides[i]
		}
	}
	return axes
}
