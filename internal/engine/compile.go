// Package engine turns a recipe into tables and programs of kernel calls, and
// runs them: on scratch that it keeps, over workers that it starts, from a
// cache of built transforms.
//
// It trusts its callers to have checked that a problem's memory is there.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

var (
	// ErrTooLarge is wrapped when a transform needs more memory than its limit.
	ErrTooLarge = plan.ErrTooLarge
	// ErrInternal is wrapped when a panic was recovered. The destination may be partly written.
	ErrInternal = errors.New("internal fault")
)

const noLimit = math.MaxInt64

// Transform is a built recipe. It is immutable.
type Transform struct {
	recipe *recipe.Recipe
	phases []phase
	tables map[string]*table
	order  string // see responseOrder

	chunks *chunks

	panelBytes int
	phaseBytes int   // the most scratch that a phase takes for one worker
	heldBytes  int64 // tables and programs
	peakBytes  int64 // those, and the most that building or one worker adds
}

type phase struct {
	items         []loop
	groups        []group
	staging       [3]int // offsets
	stagingBytes  int
	work          float64 // instructions, over all items whose number is known
	reads, writes recipe.Buffer
}

type group struct {
	size       int
	passes     []pass
	work       float64 // instructions
	maxWorkers int     // that gain from sharing its passes
}

type pass struct {
	*recipe.Pass
	laneTiles, blockTiles int
	tiles                 int
	programs              [2][2]program // by whether the tile is the last of its lanes, and of its blocks
	panels                [buffers]int  // offsets into a worker's scratch
	tableStep             int           // for each lane, where a table moves along with the tile
	work, arithmetic      float64

	signs    *table // takes the place of the response
	arranged *pass  // the same, for a call whose response is arranged
}

func (p *pass) maxWorkers() int { return min(p.tiles, p.MaxWorkers) }

type compiler struct {
	kernels, portable             *kernel.Set
	level                         simd.Level
	lanes, elemBytes, vectorBytes int
	l1                            int

	tables     map[string]*table
	sizes      [buffers]int // for the pass in hand
	panelBytes int          // the most that any pass needs
	steps      int64
}

func (c *compiler) reserve(b buffer, bytes int) { c.sizes[b] = max(c.sizes[b], bytes) }

func build(problem plan.Problem, level simd.Level, limit int64, measuring bool) (t *Transform, err error) {
	defer recoverInto(&err)
	if err := simd.Check(level); err != nil {
		return nil, err
	}
	for _, a := range problem.Transform {
		// Any long line takes more than this, so there is no need to plan it.
		if int64(a.Len) > limit/16 {
			return nil, fmt.Errorf("%w: a line of %d needs more than the limit of %d bytes", ErrTooLarge, a.Len, limit)
		}
	}
	sealed, err := plan.New(problem, level)
	if err != nil {
		return nil, err
	}
	r, replan := recipe.Open(sealed)
	if t, err = compile(r, level, limit); err == nil && measuring {
		return measure(t, problem, replan, level, limit)
	}
	return t, err
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", ErrInternal, cause)
	}
}

func compile(r *recipe.Recipe, level simd.Level, limit int64) (*Transform, error) {
	t, err := draft(r, level)
	if err != nil {
		return nil, err
	}
	if err := t.within(limit); err != nil {
		return nil, err
	}
	for _, table := range t.tables {
		if err := table.fill(); err != nil {
			return nil, err
		}
		table.fill = nil
	}
	return t, nil
}

// draft writes the programs and sizes the tables. Only a real line's program
// grows with its length, by a step for each kernel call along it.
func draft(r *recipe.Recipe, level simd.Level) (*Transform, error) {
	portable, err := simd.Kernels(simd.Portable, r.Kernels.ElemBytes == 16)
	if err != nil {
		return nil, err
	}
	c := &compiler{
		kernels: r.Kernels, portable: kernel.Open(portable), level: level, l1: r.L1, tables: map[string]*table{},
		lanes: r.Kernels.Lanes, elemBytes: r.Kernels.ElemBytes, vectorBytes: r.Kernels.VectorBytes(),
	}
	t := &Transform{recipe: r, tables: c.tables, order: responseOrder(r)}
	stagingBytes := 0
	for _, p := range r.Phases {
		t.phases = append(t.phases, c.phase(p))
		stagingBytes = max(stagingBytes, t.phases[len(t.phases)-1].stagingBytes)
	}
	t.panelBytes, t.phaseBytes = c.panelBytes, c.panelBytes+stagingBytes

	const fixedBytes = 2 << 10                                        // the recipe, its passes and their place in the cache
	t.heldBytes = fixedBytes + 3*c.steps*int64(unsafe.Sizeof(step{})) // with their loops and spare capacity
	passing := int64(t.panelBytes) + int64(stagingBytes)
	if r.Chunks != nil {
		t.chunks = c.chunks(r.Chunks, t.phases)
		passing += t.chunks.spareBytes
	}
	for _, table := range c.tables {
		t.heldBytes += table.bytes + 4*kernel.LineBytes
		passing = max(passing, table.workingBytes)
	}
	t.peakBytes = t.heldBytes + passing
	return t, nil
}

func (t *Transform) within(limit int64) error {
	if limit = min(limit, math.MaxInt); t.peakBytes > limit {
		return fmt.Errorf("%w: tables and scratch need %d bytes, and the limit is %d", ErrTooLarge, t.peakBytes, limit)
	}
	return nil
}

func wholeLines(bytes int) int { return (bytes + kernel.LineBytes - 1) &^ (kernel.LineBytes - 1) }

// loops gives the strides of axes in bytes.
func (c *compiler) loops(real recipe.Sides, axes ...recipe.Axis) []loop {
	src, dst := c.elemBytes, c.elemBytes
	if real.Src {
		src /= 2
	}
	if real.Dst {
		dst /= 2
	}
	loops := make([]loop, len(axes))
	for i, a := range axes {
		loops[i] = loop{a.Len, a.Src * src, a.Dst * dst, a.Response * c.elemBytes}
	}
	return loops
}

func (c *compiler) phase(r recipe.Phase) phase {
	p := phase{items: c.loops(r.Real, r.Items...), reads: r.Reads, writes: r.Writes}
	for i, elems := range r.Staging {
		p.staging[i], p.stagingBytes = p.stagingBytes, p.stagingBytes+wholeLines(elems*c.elemBytes)
	}
	for _, g := range r.Groups {
		built := group{size: g.Size}
		for i := range g.Passes {
			built.passes = append(built.passes, c.pass(&g.Passes[i]))
			built.work += built.passes[i].work
		}
		// Sharing only the cheaper passes would just scatter the data for the dearest.
		dearest := slices.MaxFunc(built.passes, func(a, b pass) int { return cmp.Compare(a.work, b.work) })
		built.maxWorkers = min(recipe.Workers(built.work, len(built.passes)), dearest.maxWorkers())
		p.groups = append(p.groups, built)
	}
	p.work = p.groups[0].work / float64(p.groups[0].size) * float64(recipe.Volume(r.Items))
	return p
}

// A tiling cuts a length into count tiles, of which the last has its own size.
type tiling struct{ count, size, last int }

// tiled gives the last tile a remainder of less than least, rather than leave that alone.
func tiled(n, size, least int) tiling {
	count := max(1, n/size)
	if n-count*size >= least {
		count++
	}
	return tiling{count, size, n - (count-1)*size}
}

// of returns the size and number of the usual tiles (0) or the last (1).
func (t tiling) of(isLast int) (size, count int) {
	if isLast == 1 {
		return t.last, 1
	}
	return t.size, t.count - 1
}

func (c *compiler) pass(r *recipe.Pass) pass {
	lanes, blocks := tiled(r.Lanes.Len, r.LaneTile, c.lanes), tiled(r.Blocks.Len, r.BlockTile, 1)
	p := pass{Pass: r, laneTiles: lanes.count, blockTiles: blocks.count, tiles: lanes.count * blocks.count * recipe.Volume(r.Others)}
	if r.Twiddled {
		p.tableStep = (r.Axis.Len + c.lanes - 1) / c.lanes * c.vectorBytes
	}
	if r.Method == recipe.Alternate {
		p.signs = c.signs(r.Padded)
	}
	if r.Method == recipe.Filter && !r.Arranged {
		p.arranged = new(c.pass(arrangedPass(*r)))
	}
	written := map[[2]int]program{}
	for i := range 4 {
		lines, laneTiles := lanes.of(i / 2)
		depth, blockTiles := blocks.of(i % 2)
		if laneTiles*blockTiles == 0 {
			continue
		}
		size := [2]int{lines, depth}
		if written[size] == nil {
			written[size] = c.tile(r, lines, depth)
		}
		p.programs[i/2][i%2] = written[size]
		written[size].visit(float64(laneTiles*blockTiles*recipe.Volume(r.Others)), func(s *step, bodies float64) {
			p.work += bodies * float64(s.kernel.Instructions)
			p.arithmetic += bodies * float64(s.kernel.Arithmetic)
			c.steps++
		})
	}
	used := 0
	for b, bytes := range c.sizes {
		p.panels[b], used = used, used+wholeLines(bytes)
	}
	c.sizes, c.panelBytes = [buffers]int{}, max(c.panelBytes, used)
	return p
}

func (c *compiler) tile(r *recipe.Pass, lines, blocks int) program {
	e := emitter{compiler: c, pass: r}
	if r.Opposite {
		e.opposite = 1
	}
	switch in, out := e.sides(); r.Method {
	case recipe.Columns:
		e.columns(in, out, lines, blocks)
	case recipe.Rows:
		e.shortRows(in, out, lines, blocks)
	case recipe.Turn:
		e.turn(in, out, blocks)
	case recipe.Fold:
		e.fold(in, out, lines)
	case recipe.Chirp, recipe.Spectrum:
		e.bluesteinProduct(in, out)
	case recipe.Filter:
		e.filter(in, out, lines, blocks)
	case recipe.Copy, recipe.Weigh, recipe.Alternate:
		e.product()
	case recipe.Pack, recipe.Unpack:
		e.pack()
	case recipe.Untangle:
		e.untangle()
	case recipe.Separate:
		e.separate()
	}
	return e.program
}

// String gives the recipe.
func (t *Transform) String() string { return t.recipe.String() }
