// Package recipe is the plain data that the planner hands to the engine: a tree
// of loops and sequences, whose leaves are algorithms. It says all that will
// run. Sizes, offsets and strides are in bytes.
package recipe

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
)

// Recipe says how to solve one problem.
type Recipe struct {
	Kernels     *kernel.Set
	Root        Node
	Gain        float64     // multiplies the call's scale
	OneWay      bool        // no call reverses it
	Arrangement Arrangement // of the operand
}

// An Arrangement is the order in which a recipe reads a prepared operand. The rows
// have their digits reversed, and go in groups of the first radix. Within a group, a vector's
// width of columns comes after another. The zero Arrangement is the operand's own order.
type Arrangement struct {
	Rows, Columns int
	Radices       []int // of the digits, least significant first once reversed
}

// Buffer numbers an area of memory. Each has a current offset, which loops move.
type Buffer int

// The caller's buffers, with any further operands after the first. Those from FirstScratch
// on are scratch, and one number serves any sequences of which none lies within another.
const (
	Source Buffer = iota
	Destination
	Operand
	FirstScratch = Operand + MaxOperands

	MaxOperands = 64
	MaxBuffers  = int(FirstScratch) + 64
)

// A Place is an offset from a buffer's current one.
type Place struct {
	Buffer Buffer
	Offset int
}

// Plus moves a place.
func (p Place) Plus(bytes int) Place { return Place{p.Buffer, p.Offset + bytes} }

// MaxWorkers bounds the workers of one call, and the helpers of all calls together.
const MaxWorkers = 256

// Node is a *Leaf, a *Sequence, a *Loop, a *Permutation or a *Call.
type Node interface{ Needs() Cost }

// Cost is what one run of a node takes.
type Cost struct {
	Instructions float64 // as the planner estimates them
	Workers      int     // the most that gain from sharing it
	ScratchBytes int64   // for one worker
}

// Needs returns c, so that whatever embeds a Cost is a Node.
func (c Cost) Needs() Cost { return c }

// A Leaf runs one algorithm on one tile. The planner defines each algorithm's type.
type Leaf struct {
	Cost
	Algorithm    fmt.Stringer
	From, To     Buffer
	Flops, Bytes float64 // 5·n·log₂n for a transform and 6·n for a product; what it reads and writes
}

// A Sequence runs its nodes in order. Its scratch lasts that long, and belongs to the worker that runs it.
type Sequence struct {
	Cost
	Scratch  []Allocation
	Nodes    []Node
	Prefetch []Span // which its kernels ask for evenly as they run
}

// An Allocation is scratch, in whole cache lines. One of no bytes is a cursor:
// loops move it, and a leaf finds its place in a table by its offset.
type Allocation struct {
	Buffer Buffer
	Bytes  int64

	// With one of these, a buffer of no bytes starts elsewhere: where a place is when the sequence starts, or at a table.
	Alias *Place
	Table Table
}

// A Table is constants that the engine works out. The planner defines each type of table, whose text says all that it holds.
type Table fmt.Stringer

// A Loop runs a body at each place of some axes. Its rounds are independent, so workers may share them.
type Loop struct {
	Cost
	Axes []Axis // innermost first

	// Each body takes several neighbours along Axes[0] at once. The first is the
	// usual one, and the others cover what it leaves at the end.
	Bodies []Body

	// Its own rounds are shared by at most Team workers, each with at least Grain of them.
	Team, Grain int
}

// A Call runs Body in a direction and with a scale of its own, in place of the caller's. A Scale of 0 keeps the caller's.
type Call struct {
	Cost
	Inverse bool
	Scale   float64
	Body    Node
}

// MaxSpans bounds those that are prefetched at once.
const MaxSpans = 4

// A Span is a run of bytes from a place on, and perhaps More such runs, each a Stride further.
type Span struct {
	Place
	Bytes, More, Stride int
	LeastItems          int  // a call with fewer leaves it out, since its data is likely to be in cache
	OutOfPlace          bool // a call in place leaves it out, since it has just read the same memory
	Near                bool // it is so small, and needed so soon, that it should come to the first-level cache
}

// Total is the bytes of all its runs.
func (s Span) Total() int { return s.Bytes * (1 + s.More) }

// Open is the length of a last axis that has as many items as the call brings.
const Open = 0

// An Axis of a loop moves some buffers with each step.
type Axis struct {
	Len   int
	Moves []Move
}

// Move is the stride of one buffer.
type Move struct {
	Buffer Buffer
	Bytes  int
}

// Body is a node for Size neighbours.
type Body struct {
	Size int
	Node Node
}

// A Permutation runs Body for the rows of one segment of an Order, and prefetches
// each next row. Body reads its row from the buffer Row, and writes it to To, which
// is moved to the row's new place.
type Permutation struct {
	Cost
	Order
	To           Move   // with the stride of its rows
	Segment, Row Buffer // a cursor that counts segments, and a buffer of no bytes that stands for each row in turn
	Spare        Buffer // one row
	Body         Node
}

// An Order puts rows in digit-reversed order, or if Undo is set takes them out of
// it. It may work in place, since it follows the permutation's cycles. Those are
// cut into Segments, which are independent once some rows have been copied to Saved.
type Order struct {
	Radices  []int // of the reversed digits, least significant first
	Undo     bool
	Rotation int  // the row that counts as the first
	From     Span // the first row
	Stride   int
	Segments int
	Saved    Buffer // two rows for each segment
}
