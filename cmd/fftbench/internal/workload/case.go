// Package workload describes the transforms that fftbench times, and holds
// their data and their right answers.
package workload

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// CacheLine is the alignment, in bytes, that offsets count from.
const CacheLine = 64

const (
	// Go cannot recover from a failed allocation, so sizes are refused beforehand.
	maxBytes = 512 << 20 << (3 * (bits.UintSize / 64))
	// The reference takes up to ten complex128 copies of a line.
	maxLength = 1 << 22 << (2 * (bits.UintSize / 64))
)

// Layout is how a case lies in memory.
type Layout string

// The layouts.
const (
	Dense        Layout = "dense"         // row-major
	Padded       Layout = "padded"        // rows rounded up to whole cache lines, plus one line
	ChannelsLast Layout = "channels-last" // the batch axis has stride 1
)

// Case is a batch of forward transforms, in place.
type Case struct {
	Batch  int
	Sides  []int // lengths of the transformed axes
	Double bool  // complex128, not complex64
	Layout Layout
	Offset int // bytes from a cache line to the first element
}

// Shape gives the batch, then the sides.
func (c Case) Shape() []int { return append([]int{c.Batch}, c.Sides...) }

// Size gives the shape as text, such as "64x256x256".
func (c Case) Size() string {
	text := strconv.Itoa(c.Batch)
	for _, side := range c.Sides {
		text += "x" + strconv.Itoa(side)
	}
	return text
}

// DType gives "complex64" or "complex128".
func (c Case) DType() string { return "complex" + strconv.Itoa(8*c.ElementBytes()) }

// View names the layout and the offset, where they are not dense and aligned.
func (c Case) View() string {
	view := ""
	if c.Layout != Dense {
		view = string(c.Layout)
	}
	if c.Offset != 0 {
		view += "+" + strconv.Itoa(c.Offset)
	}
	return view
}

func (c Case) String() string {
	return strings.TrimSpace(c.Size() + " " + c.DType() + " " + c.View())
}

// ElementBytes is the size of one complex element.
func (c Case) ElementBytes() int {
	if c.Double {
		return 16
	}
	return 8
}

// Points is the number of elements in one transform of the batch.
func (c Case) Points() int {
	points := 1
	for _, side := range c.Sides {
		points *= side
	}
	return points
}

// Bytes is the size of the elements, without gaps.
func (c Case) Bytes() int { return c.Batch * c.Points() * c.ElementBytes() }

// Flops is the conventional operation count, 5·N·log2(N) for each transform.
func (c Case) Flops() float64 {
	points := float64(c.Points())
	return 5 * float64(c.Batch) * points * math.Log2(points)
}

// Strides gives the stride, in elements, of each axis of [Case.Shape].
func (c Case) Strides() []int {
	shape := c.Shape()
	strides := make([]int, len(shape))
	last := len(shape) - 1
	step := 1
	if c.Layout == ChannelsLast {
		step = c.Batch
	}
	for axis := last; axis >= 0; axis-- {
		strides[axis] = step
		step *= shape[axis]
		if c.Layout == Padded && axis == last {
			step = c.paddedRow()
		}
	}
	if c.Layout == ChannelsLast {
		strides[0] = 1
	}
	return strides
}

func (c Case) paddedRow() int {
	perLine := CacheLine / c.ElementBytes()
	lines := (c.Sides[len(c.Sides)-1] + perLine - 1) / perLine
	return (lines + 1) * perLine
}

// storage counts elements with their gaps, in a float so that it cannot overflow.
func (c Case) storage() float64 {
	shape := c.Shape()
	if c.Layout == Padded {
		shape[len(shape)-1] = c.paddedRow()
	}
	elements := 1.0
	for _, length := range shape {
		elements *= float64(length)
	}
	return elements
}

// Validate says why the case cannot be run, if it cannot.
func (c Case) Validate() error {
	if bytes := c.storage() * float64(c.ElementBytes()); bytes > maxBytes {
		return fmt.Errorf("size %v takes %.3g GiB, and the limit is %g GiB", c, bytes/(1<<30), float64(maxBytes)/(1<<30))
	}
	component := c.ElementBytes() / 2
	if c.Offset < 0 || c.Offset >= CacheLine || c.Offset%component != 0 {
		return fmt.Errorf("offset %d: %s needs a multiple of %d from 0 to %d", c.Offset, c.DType(), component, CacheLine-component)
	}
	return nil
}
