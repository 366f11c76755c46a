package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/pages"
)

const (
	// The data's size is kept between these powers of two, far from float32's
	// subnormals and from its overflow.
	lowestExponent  = -50
	highestExponent = 70
	// Rounding alone changes the exponent by less than this in a call.
	drift = 0x1p-14
)

// Buffer is the memory of a case. Contenders share one, so that none of them
// gets luckier pages than another.
type Buffer struct {
	Case
	Signal, Spectrum Array // over the same memory, unless the operation is out of place

	reference answer
	exponent  float64        // at least log2 of the data's size, relative to the input's
	blocks    []*pages.Block // the memory that is not on Go's heap
}

// NewBuffer allocates memory for a valid case. Its arrays last until [Buffer.Free], or until it is unreachable.
func NewBuffer(c Case) (*Buffer, error) {
	b := &Buffer{Case: c, reference: newAnswer(c)}
	b.Signal, b.Spectrum = c.arrays()
	if err := b.allocate(&b.Spectrum); err != nil {
		return nil, err
	}
	if c.Op.IsOutOfPlace() {
		return b, b.allocate(&b.Signal)
	}
	b.Signal.Memory, b.Signal.Strides = b.Spectrum.Memory, slices.Clone(b.Spectrum.Strides)
	if c.Op.IsHalved() { // each real row starts where its half spectrum does
		for axis := range c.Sides {
			b.Signal.Strides[axis] *= 2
		}
	}
	return b, nil
}

// allocate gives an array zeroed memory, with spare bytes after it for kernels that read ahead.
func (b *Buffer) allocate(a *Array) error {
	size := b.Offset + int(a.arrange(b.Layout))
	if !b.HugePages {
		a.Memory = onHeap(size)[b.Offset:]
		return nil
	}
	memory, block, err := onHugePages(size)
	if err != nil {
		return fmt.Errorf("huge pages for %v: %w", b.Case, err)
	}
	a.Memory, b.blocks = memory[b.Offset:], append(b.blocks, block)
	return nil
}

// Free gives back the memory that the collector would be slow to notice.
func (b *Buffer) Free() {
	for _, block := range b.blocks {
		block.Free()
	}
}

// Ends gives the array that the operation reads, and the one that it writes.
func (b *Buffer) Ends() (src, dst Array) {
	switch {
	case b.Op.IsInverse():
		return b.Spectrum, b.Signal
	case b.Op.IsFilter():
		return b.Signal, b.Signal
	}
	return b.Signal, b.Spectrum
}

// Split cuts the batch into views of so many items. That number must divide
// the batch, and be all of it in the ChannelsLast layout.
func (b *Buffer) Split(items int) []*Buffer {
	var parts []*Buffer
	for first := 0; first < b.Batch; first += items {
		part := &Buffer{Case: b.Case, Signal: b.Signal.Items(first, items), Spectrum: b.Spectrum.Items(first, items)}
		part.Batch = items
		parts = append(parts, part)
	}
	return parts
}

// Response gives copies of a filter's frequency response, times a factor, as a batch in some layout.
func (b *Buffer) Response(copies int, layout Layout, factor float64) Array {
	response := Array{Shape: append([]int{copies}, b.Spectrum.Shape[1:]...), Double: b.Double}
	response.Memory = onHeap(int(response.arrange(layout)))
	response.write(append(outerProduct{slices.Repeat([]complex128{1}, copies)}, b.reference.response...), factor)
	return response
}

// Fill writes the reference's input, and wipes any earlier result.
func (b *Buffer) Fill() {
	_, dst := b.Ends()
	clear(dst.Memory)
	b.restart(0)
}

func (b *Buffer) restart(exponent float64) {
	src, _ := b.Ends()
	src.write(b.reference.input, math.Exp2(exponent))
	b.exponent = exponent
}

// RelativeError compares the result of one call after [Buffer.Fill] with the reference's.
func (b *Buffer) RelativeError() float64 {
	_, dst := b.Ends()
	return dst.relativeError(b.reference.output)
}

// Reserve returns how many calls, from 1 to wanted, the caller must now run.
// If they might overflow, it first writes the input again, scaled far down.
// Scaling the data itself would not do, since a real transform's growth is only bounded, not known.
func (b *Buffer) Reserve(wanted int) int {
	growth := b.growth() + drift
	if b.exponent+float64(wanted)*growth > highestExponent {
		b.restart(lowestExponent)
		wanted = min(wanted, int((highestExponent-lowestExponent)/growth))
	}
	b.exponent += float64(wanted) * growth
	return wanted
}

// growth bounds what a call adds to the exponent.
func (b *Buffer) growth() float64 {
	points := float64(b.Points())
	switch {
	case b.Bare: // two transforms
		points *= points
	case b.Op.IsOutOfPlace() || b.Op.IsFilter(): // the source stays, or the response has modulus 1
		return 0
	case b.Op == RealInverse: // most elements stand for their mirror images too
		points *= 2
	case b.Op.IsTrig(): // no line grows by more than 2·√(n+1)
		points = 1
		for _, n := range b.Sides {
			points *= 4 * float64(n+1)
		}
	}
	return math.Log2(points) / 2
}
