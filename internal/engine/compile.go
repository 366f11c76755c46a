package engine

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/simd"
)

// A compiler turns the nodes of a recipe into those that the walker runs.
type compiler struct {
	recipe                        *recipe.Recipe
	cpu                           cpu.Description
	kernels, portable             *kernel.Set
	lanes, elemBytes, vectorBytes int

	direction callDirection           // of the node in hand
	isView    [recipe.MaxBuffers]bool // for that node: the buffers that stand for a part of another

	tables     map[string]*table
	statements int64
	wrap       func(*recipe.Leaf, program) program // if not nil, it sees each leaf's program
}

// emitters has the function that writes the program for each type of leaf.
var emitters = map[reflect.Type]func(*emitter, any){}

// register is called by each algorithm's file.
func register[Algorithm any](emit func(*emitter, Algorithm)) {
	emitters[reflect.TypeFor[Algorithm]()] = func(e *emitter, a any) { emit(e, a.(Algorithm)) }
}

// tableMakers has the function that declares each type of table that a recipe can name.
var tableMakers = map[reflect.Type]func(*compiler, recipe.Table) *table{}

func registerTable[Table recipe.Table](declare func(*compiler, Table) *table) {
	tableMakers[reflect.TypeFor[Table]()] = func(c *compiler, t recipe.Table) *table { return declare(c, t.(Table)) }
}

func newCompiler(r *recipe.Recipe, c cpu.Description) *compiler {
	k := r.Kernels
	portable, _ := simd.Kernels(simd.Portable, k.ElemBytes == 16) // every build has those
	return &compiler{
		recipe: r, cpu: c, kernels: k, portable: kernel.Open(portable), tables: map[string]*table{},
		direction: callDirection{isReversible: !r.OneWay},
		lanes:     k.Lanes, elemBytes: k.ElemBytes, vectorBytes: k.VectorBytes(),
	}
}

func (c *compiler) compile(limit int64) (t *Transform, err error) {
	t = c.draft()
	if err := t.CheckLimit(limit); err != nil {
		return t, err
	}
	if t.tables, err = c.fillTables(); err != nil {
		return t, err
	}
	t.straight.findTables(c.kernels)
	return t, nil
}

// draft writes the programs and sizes the tables. None of that grows with a length.
func (c *compiler) draft() *Transform {
	const fixedBytes = 2 << 10 // the recipe, and its place in the cache
	scratch := c.recipe.Root.Needs().ScratchBytes
	t := &Transform{Recipe: c.recipe, root: c.node(c.recipe.Root), scratchBytes: int(scratch)}
	t.alone = forOneItem(t.root)
	t.straight = straighten(t.alone)
	tables, filling := c.tableBytes()
	t.heldBytes = fixedBytes + 5*c.statements*int64(unsafe.Sizeof(statement{})) + tables // statements with their loops and leaves
	t.heldBytes += int64(cap(t.straight)) * int64(unsafe.Sizeof(straightCall{}))
	t.peakBytes = t.heldBytes + max(scratch, filling)
	return t
}

// forOneItem leaves out a root that only loops over the call's items.
func forOneItem(root node) node {
	l, isLoop := root.(*loop)
	isOverItems := isLoop && len(l.Axes) == 1 && l.Axes[0].Len == recipe.Open
	if isOverItems {
		return l.bodies[len(l.bodies)-1]
	}
	return root
}

func (c *compiler) node(n recipe.Node) node {
	switch n := n.(type) {
	case *recipe.Loop:
		return c.loop(n)
	case *recipe.Sequence:
		return spreadPrefetches(c.sequence(n), n.Prefetch...)
	case *recipe.Call:
		return c.call(n)
	case *recipe.Permutation:
		c.isView[n.Row] = true
		return &permutation{n, c.orderTable(n.Order), spreadPrefetches(c.node(n.Body), n.From)}
	}
	leaf := n.(*recipe.Leaf)
	p := c.write(leaf)
	p.visit(1, c.noteDirections)
	if c.wrap != nil {
		return c.wrap(leaf, p)
	}
	return p
}

// drafts is the room in which programs grow. Statements are large, so each program is then copied out once.
var drafts = sync.Pool{New: func() any { return new(program) }}

func (c *compiler) write(leaf *recipe.Leaf) program {
	room := drafts.Get().(*program)
	e := &emitter{compiler: c, program: (*room)[:0]}
	e.leaf(leaf)
	p := slices.Clone(e.program)
	clear(e.program)
	*room = e.program
	drafts.Put(room)
	return p
}

func (c *compiler) call(r *recipe.Call) node {
	outer := c.direction
	c.direction = callDirection{}
	if r.Inverse {
		c.direction.usual = 1
	}
	body := c.node(r.Body)
	c.direction = outer
	return &call{r, body}
}

func (e *emitter) leaf(leaf *recipe.Leaf) {
	emitters[reflect.TypeOf(leaf.Algorithm)](e, leaf.Algorithm)
}

func (c *compiler) sequence(r *recipe.Sequence) node {
	s := &sequence{workers: r.Workers, prefetch: r.Prefetch}
	for _, a := range r.Scratch {
		c.isView[a.Buffer] = a.Alias != nil
		switch {
		case a.Alias != nil:
			s.views = append(s.views, view{buffer: a.Buffer, alias: a.Alias})
		case a.Table != nil:
			s.views = append(s.views, view{buffer: a.Buffer, table: tableMakers[reflect.TypeOf(a.Table)](c, a.Table)})
		default:
			s.scratch = append(s.scratch, a)
		}
	}
	for _, child := range r.Nodes {
		s.add(c.node(child))
	}
	return s
}

// add joins the programs of neighbouring leaves.
func (s *sequence) add(n node) {
	if last := len(s.nodes) - 1; last >= 0 {
		first, followsProgram := s.nodes[last].(program)
		second, isProgram := n.(program)
		if followsProgram && isProgram {
			s.nodes[last] = append(first, second...)
			return
		}
	}
	s.nodes = append(s.nodes, n)
}

func (c *compiler) loop(r *recipe.Loop) node {
	l := &loop{Loop: r}
	for _, body := range r.Bodies {
		l.bodies = append(l.bodies, c.node(body.Node))
	}
	l.partition = l.partitionFor(1)
	return l
}
