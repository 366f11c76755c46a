package solver

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Kind is what a transform does along the axes of its item.
type Kind int

// The kinds. The complex ones go in the call's direction, and all take the call's scale.
const (
	DFT            Kind = iota
	CenteredDFT         // with the origin of both sides at the middle of each axis
	RealDFT             // from reals to their half spectrum
	InverseRealDFT      // and back
	RealToReal          // each axis in a basis of cosines or sines
	Filter              // a DFT, elementwise work on the spectrum, and the inverse
	RealFilter          // likewise from reals to reals
)

// Source is the format that a kind takes.
func (k Kind) Source() Format {
	switch k {
	case RealDFT, RealToReal, RealFilter:
		return Real
	case InverseRealDFT:
		return HalfSpectrum
	}
	return Complex
}

// Result is the format that it gives.
func (k Kind) Result() Format {
	switch k {
	case InverseRealDFT, RealToReal, RealFilter:
		return Real
	case RealDFT:
		return HalfSpectrum
	}
	return Complex
}

// A Transform asks for one kind of transform of a chunk of items. Its source may be its destination.
type Transform struct {
	Kind  Kind
	Bases []Basis // of a RealToReal, one for each axis of the item
	Ports

	Item  []strided.Axis // outermost first; along a halved axis, Len is that of the reals
	Batch []strided.Axis // whose lengths are the same in every chunk
	Chunk strided.Axis   // whose length must not change the arithmetic

	// Middle is what a filter does to the spectrum. If it is nil, that is a product with the response at With.
	Middle *Formula

	Overwrite bool // the source may serve as scratch
	Prepared  bool // the response will be in whatever arrangement the recipe asks for
	Padded    bool // a DFT along one axis, whose second half is zeros and is not in memory
}

// Transform plans one.
func (p *Solver) Transform(t Transform) []recipe.Node { return p.newTransformer(t).plan() }

// A transformer follows a chunk from array to array, through the phases of one transform.
// Its dimensions are the item's axes, then the batch's, and last the chunk's.
type transformer struct {
	*Solver
	request Transform
	axes    []axis // by dimension, as they were asked for
	order   []int  // of the dimensions, innermost first
	phase   string // names the decisions of the passes in hand

	item, destination array
	writable          []array // the arrays that a pass may write, best first

	// The scale and a filter's product wait for the next pass, and ride on it.
	scaled, multiplied bool
	riders
}

// The phases. Saved measurements name their choices by these.
const (
	halving   = "halve"
	forward   = "forward"
	filtering = "middle"
	backward  = "inverse"
	unhalving = "unhalve"
)

// An array holds a transformer's chunk. Its Lens are only the item's, and along a halved axis that of the reals.
type array struct {
	Array
	paired bool // each two reals along the last axis lie together, as a complex number, at twice that axis's stride
}

func (s Shape) as(f Format) Shape { return Shape{f, s.Lens} }

func (p *Solver) newTransformer(t Transform) *transformer {
	c := &transformer{Solver: p, request: t, axes: slices.Concat(t.Item, t.Batch, []axis{t.Chunk})}
	var lens []int
	for d, a := range c.axes {
		lens = append(lens, a.Len)
		c.order = append(c.order, d)
		c.item.Strides = append(c.item.Strides, a.Src)
		c.destination.Strides = append(c.destination.Strides, a.Dst)
	}
	slices.SortStableFunc(c.order[:len(lens)-1], func(a, b int) int {
		return cmp.Or(cmp.Compare(abs(c.axes[a].Dst), abs(c.axes[b].Dst)), b-a)
	})
	c.item.Place, c.destination.Place = t.From, t.To
	c.item.Shape = Shape{t.Kind.Source(), lens[:len(t.Item)]}
	c.destination.Shape = c.item.as(t.Kind.Result())
	c.writable = []array{c.destination}
	if t.Overwrite {
		c.writable = append(c.writable, c.item)
	}
	// The scale rides on a transform's first stage, so that no sum outgrows the result and overflows. A filter's is its inverse's.
	c.scaled = t.Kind != Filter && t.Kind != RealFilter && t.Kind != RealToReal
	return c
}

func (c *transformer) plan() []node {
	var nodes []node
	c.phase = forward
	switch c.request.Kind {
	case DFT:
		nodes = c.complexTransform()
	case CenteredDFT:
		nodes = c.centered()
	case RealDFT:
		nodes = c.realForward()
	case InverseRealDFT:
		nodes = c.realInverse()
	case RealToReal:
		nodes = c.trigonometric(c.request.Bases)
	case Filter, RealFilter:
		nodes = c.filter()
	}
	return append(nodes, c.finish()...)
}

// finish does what no pass has taken along, as where every axis has length 1.
func (c *transformer) finish() []node {
	nodes := c.multiplyNow()
	if c.scaled {
		ps, axes := c.advance(c.item.Shape, false)
		return append(nodes, c.transforms(ps, []axis{strided.Single}, axes)...)
	}
	if c.item.Place != c.destination.Place {
		at, size := Ports{From: c.item.Place, To: c.destination.Place}, c.SizeOf(c.item.Format)
		nodes = append(nodes, c.sweeps(at, c.between(c.destination), func(s Sweep) []node { return []node{c.copy(s, size)} }))
	}
	return nodes
}

// A fusion is a method that takes several phases together. Where it does not apply, it returns nil.
type fusion func() []node

func firstThatApplies(fusions ...fusion) []node {
	for _, plan := range fusions {
		if nodes := plan(); nodes != nil {
			return nodes
		}
	}
	return nil
}

// length counts the elements of a shape along a dimension.
func (c *transformer) length(s Shape, d int) int {
	if d >= len(s.Lens) {
		return c.axes[d].Len
	}
	return s.Format.Length(s.Lens[d], d == len(s.Lens)-1)
}

// items counts those of the chunk.
func (c *transformer) items() int { return strided.Volume(c.axes[len(c.item.Lens):]) }

// pair gives the axes of two arrays by dimension, with the lengths of the first.
func (c *transformer) pair(from, to array) []axis {
	axes := slices.Clone(c.axes)
	for d := range axes {
		axes[d].Len = c.length(from.Shape, d)
		axes[d].Src, axes[d].Dst, axes[d].Operand = from.Strides[d], to.Strides[d], 0
	}
	return axes
}

// withResponse gives axes by dimension the strides of a filter's response.
func (c *transformer) withResponse(axes []axis) []axis {
	for d := range axes {
		axes[d].Operand = c.axes[d].Operand
	}
	return axes
}

// between pairs the item with another array, and with the response if a product is waiting.
func (c *transformer) between(to array) []axis {
	if c.multiplied {
		return c.withResponse(c.pair(c.item, to))
	}
	return c.pair(c.item, to)
}

// advance moves the item to an array for its next shape. It gives the pass that
// has to take it there, with any work that is waiting, and its axes by dimension.
func (c *transformer) advance(next Shape, inverse bool) (pass, []axis) {
	return c.advanceTo(c.arrayFor(next), inverse)
}

func (c *transformer) advanceTo(to array, inverse bool) (pass, []axis) {
	ps, axes := c.passTo(to.Place, inverse), c.between(to)
	c.item = to
	c.scaled, c.multiplied = false, false
	return ps, axes
}

// passTo gives the pass of the phase in hand, from where the item is.
func (c *transformer) passTo(to place, inverse bool) pass {
	return pass{
		Ports:     Ports{c.item.Place, to, c.request.With},
		Direction: Direction{Inverse: inverse, Scaled: c.scaled},
		step:      c.phase,
	}
}

// arrayFor finds a writable array of a shape, or else makes one in scratch.
func (c *transformer) arrayFor(s Shape) array {
	if i := slices.IndexFunc(c.writable, func(a array) bool { return a.Equals(s) }); i >= 0 {
		return c.writable[i]
	}
	a := c.inScratch(s)
	c.writable = append(c.writable, a)
	return a
}

// inScratch lays out an array in the destination's order, with padded rows.
func (c *transformer) inScratch(s Shape) array {
	strides, bytes := LayOut(c.order, func(d int) int { return c.length(s, d) }, c.SizeOf(s.Format))
	return array{Array: Array{Place: c.Scratch(bytes), Shape: s, Strides: strides}}
}

// complexDimensions lists the item's dimensions that have more than one element and are not halved, innermost first.
func (c *transformer) complexDimensions() []int {
	end := len(c.item.Lens)
	if c.item.Format != Complex {
		end--
	}
	return slices.DeleteFunc(slices.Clone(c.order), func(d int) bool { return d >= end || c.item.Lens[d] == 1 })
}
