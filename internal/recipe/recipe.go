// Package recipe is the plain data that the planner hands to the engine.
//
// A recipe is a list of phases. A phase cuts the tensor into independent
// items, such as planes, and takes each through all of its passes while it is
// in cache. A pass transforms one axis, a tile at a time. A real transform or
// a filter takes each chunk of its batch through all of its phases in turn.
package recipe

import "github.com/dlfft/dlfft/internal/kernel"

// Axis is a length with its strides in the source, the destination and a filter's response, in elements.
type Axis struct{ Len, Src, Dst, Response int }

// Recipe says how to solve one problem.
type Recipe struct {
	Kernels *kernel.Set
	L1      int // bytes of first-level data cache
	Phases  []Phase

	// Repeated says that the last of each phase's Items takes its length from the call.
	Repeated bool

	Directed bool    // the call says which direction is forward
	Gain     float64 // multiplies the call's scale
	Chunks   *Chunks // nil if each phase covers the whole batch
}

// Chunks is the loop around a recipe's phases. Where it takes several items
// at a time, the last of each phase's Items runs along them.
type Chunks struct {
	Items []Axis // innermost first; never empty
	Size  int    // neighbours along Items[0]
	Real  Sides
	Spare [2]int // elements of SpareA and SpareB

	// The phases from BankStart on run once for each step along Bank.
	Bank      Axis
	BankStart int
}

// Sides says whose strides count real numbers, and not complex ones.
type Sides struct{ Src, Dst bool }

// Phase is a run of passes over each item.
type Phase struct {
	Items []Axis // innermost first; never empty

	// Groups take several neighbours along Items[0] at once. The first is the
	// usual one; the others, ever smaller, cover what is left at the end.
	Groups []Group

	Staging [3]int // elements of BufferA, BufferB and BufferC
	Real    Sides

	// In a chunk, the buffers that the passes know as Source and Destination.
	Reads, Writes Buffer
}

// Group is the passes for Size items.
type Group struct {
	Size   int
	Passes []Pass
}

// Buffer names what a pass reads or writes.
type Buffer int

// The buffers. All but the first two are scratch.
const (
	Source Buffer = iota
	Destination
	BufferA // a line under Bluestein's algorithm
	BufferB // a line between the halves of its transform
	BufferC // a group of lines, before or after their transform
	SpareA  // a chunk's spectrum
	SpareB  // that, times one response of a bank
)

// Method is how a pass fills the lanes of a vector.
type Method int

// The methods.
const (
	Columns  Method = iota // each lane is a different line
	Rows                   // likewise, for lines so short that one kernel does it all
	Turn                   // the lanes lie along one line
	Fold                   // only the first stage of Columns, on the FoldRadix² rows of one item
	Chirp                  // no transform: the line times Bluestein's chirp, then zeros up to Padded
	Spectrum               // no transform: the line times the spectrum of the chirp for length Padded
	Filter                 // Columns forward, times the response, and back

	// The rest are no transforms, and cover Axis and Around in one tile.

	Copy
	Weigh     // times the response
	Alternate // times −1 to the power of the place in the response, which is below Padded
	Pack      // two reals, Partner apart, become one complex number
	Unpack
	Untangle // the spectrum of packed neighbours becomes that of the real line; if Opposite, the reverse
	Separate // likewise for two packed lines, whose spectra are Partner apart
)

// IsElementwise reports whether a method is one of those that are no transforms.
func (m Method) IsElementwise() bool { return m >= Copy }

// FoldRadix is the radix of a Fold.
const FoldRadix = 4

// Access is how a Columns pass brings lines into lanes, or back.
type Access int

// The accesses, cheapest first.
const (
	Direct     Access = iota // neighbouring lines are neighbours in memory
	Transposed               // lines are contiguous, and are transposed in registers
	Scalar                   // elements are copied one by one
)

// Prefetch is what a pass asks for ahead of time.
type Prefetch int

// The prefetches.
const (
	NoPrefetch Prefetch = iota
	NextRows            // the next butterfly's rows
	NextTile            // the same rows of the next tile
)

// Pass transforms every line along Axis.
type Pass struct {
	Method   Method
	Axis     Axis
	From, To Buffer

	// A tile is LaneTile lines along Lanes by BlockTile along Blocks.
	Lanes, Blocks       Axis
	LaneTile, BlockTile int
	Others              []Axis
	MaxWorkers          int // that can share the tiles without getting in each other's way

	TurnRadix int // the stage that a Turn pass runs before Stages
	Stages    []Stage
	In, Out   Access
	Prefetch  Prefetch

	Twiddled   bool // the first half of a long line: output k of lane j is times w^(jk)
	Opposite   bool // runs against the call's direction
	Scales     bool // applies the call's scale
	Arranged   bool // the engine has put the response in the order that a Filter reads it
	FoldStride int  // after a Fold, the source stride of the last stage
	Padded     int  // see Chirp, Spectrum and Alternate

	Around  []Axis
	Start   Axis // where the pass starts in each buffer
	Partner int
}

// Stage is one factor of a length, in the order they run.
type Stage struct {
	Radix int

	// Convolution holds the radices of Rader's convolution, for a prime that has no kernel.
	Convolution []int
}

// Product multiplies factors.
func Product(factors []int) int {
	n := 1
	for _, f := range factors {
		n *= f
	}
	return n
}

// Volume multiplies the lengths of axes.
func Volume(axes []Axis) int {
	n := 1
	for _, a := range axes {
		n *= a.Len
	}
	return n
}
