// Package workload describes the transforms that fftbench times, and holds
// their data and their right answers.
package workload

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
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
	// A stack is more than one core's caches hold, so it comes from memory.
	stackBytes = 64 << 20
)

// Layout is how a case lies in memory.
type Layout string

// The layouts.
const (
	Dense        Layout = "dense"         // row-major
	Padded       Layout = "padded"        // rows rounded up to whole cache lines, plus one line
	ChannelsLast Layout = "channels-last" // the batch axis has stride 1
)

// Case is an operation on a batch.
type Case struct {
	Op     Op
	Batch  int
	Sides  []int // lengths of the transformed axes
	Double bool  // made of float64, not float32
	Layout Layout
	Offset int // bytes from a cache line to the first element

	Stack       bool // the batch is what [Case.Filled] makes it
	Bare        bool // a filter without its product: a forward and a backward transform, unscaled
	HugePages   bool // on memory for which transparent huge pages were requested
	ThroughPlan bool // dlfft takes slices through a plan, not tensors
}

// Filled gives a stack the smallest batch whose signal takes 64 MiB. Other cases keep theirs.
func (c Case) Filled() Case {
	if c.Stack {
		signal, _ := c.arrays()
		itemBytes := max(1, c.Points()*signal.ElementBytes())
		c.Batch = (stackBytes + itemBytes - 1) / itemBytes
	}
	return c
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

// DType names the signal's elements, such as "complex64" or "float32".
func (c Case) DType() string {
	signal, _ := c.arrays()
	size := strconv.Itoa(8 * signal.ElementBytes())
	if signal.Real {
		return "float" + size
	}
	return "complex" + size
}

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

// Points is the number of elements in one signal of the batch.
func (c Case) Points() int { return product(c.Sides) }

// Traffic counts the source's bytes as read once, and the result's as written once.
func (c Case) Traffic() float64 {
	signal, spectrum := c.arrays()
	if c.Op.IsFilter() {
		return 2 * float64(signal.Bytes())
	}
	return float64(signal.Bytes()) + float64(spectrum.Bytes())
}

// Flops is the conventional operation count: 5·N·log2(N) for each complex
// transform, and half of that for one of real data. A filter is two transforms.
func (c Case) Flops() float64 {
	points := float64(c.Points())
	flops := 5 * float64(c.Batch) * points * math.Log2(points)
	if c.Op.IsReal() {
		flops /= 2
	}
	if c.Op.IsFilter() {
		flops *= 2
	}
	return flops
}

// arrays gives the shapes and types of both sides, with no strides or memory yet.
func (c Case) arrays() (signal, spectrum Array) {
	signal = Array{Shape: c.Shape(), Real: c.Op.IsReal(), Double: c.Double}
	spectrum = Array{Shape: c.Shape(), Real: c.Op.IsTrig(), Double: c.Double}
	if last := len(c.Sides); c.Op.IsHalved() {
		spectrum.Shape[last] = signal.Shape[last]/2 + 1
	}
	return signal, spectrum
}

// Validate says why the case cannot be run, if it cannot.
func (c Case) Validate() error {
	signal, spectrum := c.arrays()
	bytes := spectrum.arrange(c.Layout)
	if c.Op.IsOutOfPlace() {
		bytes += signal.arrange(c.Layout)
	} else if c.Op.IsHalved() && c.Layout == ChannelsLast {
		return fmt.Errorf("-op %v works in place on contiguous rows, which layout %s lacks; -op %v takes it", c.Op, c.Layout, RealOut)
	}
	if c.ThroughPlan && c.Op.IsFilter() {
		return fmt.Errorf("-plan is for a single transform, which -op %v is not", c.Op)
	}
	if c.ThroughPlan && c.Layout == Padded {
		return fmt.Errorf("size %v has gaps between its rows, which the slices of -plan cannot have; use layout %s or %s", c, Dense, ChannelsLast)
	}
	if bytes > maxBytes {
		return fmt.Errorf("size %v takes %.3g GiB, and the limit is %g GiB", c, bytes/(1<<30), float64(maxBytes)/(1<<30))
	}
	if shortest, longest := c.Op.lengths(); slices.Min(c.Sides) < shortest || slices.Max(c.Sides) > longest {
		return fmt.Errorf("size %v: -op %v takes lengths from %d to %d", c, c.Op, shortest, longest)
	}
	component := Array{Real: true, Double: c.Double}.ElementBytes()
	if c.Offset < 0 || c.Offset >= CacheLine || c.Offset%component != 0 {
		return fmt.Errorf("offset %d: %s needs a multiple of %d from 0 to %d", c.Offset, c.DType(), component, CacheLine-component)
	}
	return nil
}
