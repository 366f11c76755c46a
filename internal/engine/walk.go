package engine

import (
	"cmp"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A node is a sequence, a loop, a permutation, a call or a program.
type node interface {
	// run may share its work among that many workers, of which the caller is one.
	run(f *frame, workers int)
	// visit calls see for each kernel statement, with the number of times that its body runs.
	visit(times float64, see func(s *statement, bodies float64))
}

// A frame is one worker's place in the tree.
type frame struct {
	bases   [recipe.MaxBuffers]unsafe.Pointer
	offsets [recipe.MaxBuffers]int // kept apart from bases, since a pointer may not leave its object

	scratch unsafe.Pointer // the worker's own
	used    int            // bytes of that

	further    int // operands
	constants  [2]unsafe.Pointer
	direction  int
	scale      float64
	items      int
	spareBytes int64 // that helpers may take as scratch

	streams streams
	nest    kernel.Nest // for a call whose strides have to be worked out

	recording *Recording // nil, unless this run is being recorded
}

func (f *frame) begin(t *Transform, c *Call) {
	f.bases[recipe.Source], f.bases[recipe.Destination], f.bases[recipe.Operand] = c.Src, c.Dst, c.Operand
	f.offsets[recipe.Source], f.offsets[recipe.Destination], f.offsets[recipe.Operand] = 0, 0, 0
	f.constants, f.scale, f.items = t.Recipe.Kernels.Constants, c.Scale*t.Recipe.Gain, c.Items
	// Scratch past the idle cap would have to be allocated again for every call.
	f.spareBytes = min(c.Limit-t.peakBytes, int64(idleScratchCap-t.scratchBytes))
	f.used, f.direction, f.streams.count = 0, 0, 0
	if c.Inverse {
		f.direction = 1
	}
}

func (f *frame) takeFurther(operands []unsafe.Pointer) {
	for _, operand := range operands {
		f.further++
		f.bases[int(recipe.Operand)+f.further], f.offsets[int(recipe.Operand)+f.further] = operand, 0
	}
}

// end lets go of the caller's memory.
func (f *frame) end() {
	f.bases[recipe.Source], f.bases[recipe.Destination], f.bases[recipe.Operand] = nil, nil, nil
	f.recording = nil
	for ; f.further > 0; f.further-- {
		f.bases[int(recipe.Operand)+f.further] = nil
	}
}

type call struct {
	*recipe.Call
	body node
}

func (c *call) run(f *frame, workers int) {
	direction, scale := f.direction, f.scale
	f.direction, f.scale = 0, cmp.Or(c.Scale, scale)
	if c.Inverse {
		f.direction = 1
	}
	c.body.run(f, workers)
	f.direction, f.scale = direction, scale
}

func (c *call) visit(times float64, see func(*statement, float64)) { c.body.visit(times, see) }

type sequence struct {
	scratch  []recipe.Allocation
	views    []view
	nodes    []node
	workers  int
	prefetch []recipe.Span
}

// A view is a buffer that starts at a table, or else at a place in another buffer.
type view struct {
	buffer recipe.Buffer
	table  *table
	alias  *place
}

func (v view) start(f *frame) unsafe.Pointer {
	if v.table != nil {
		return v.table.data[0]
	}
	return f.at(*v.alias, 0)
}

func (s *sequence) run(f *frame, workers int) {
	used, streams := f.used, f.streams.count
	for i := range s.scratch {
		a := &s.scratch[i] // a copy would be a tenth of a short call
		f.bases[a.Buffer], f.offsets[a.Buffer] = unsafe.Add(f.scratch, f.used), 0
		f.used += int(a.Bytes)
	}
	for _, v := range s.views {
		f.bases[v.buffer], f.offsets[v.buffer] = v.start(f), 0
	}
	for i := range s.prefetch {
		if f.needs(&s.prefetch[i]) {
			f.prefetch(&s.prefetch[i], 0)
		}
	}
	for _, n := range s.nodes {
		n.run(f, min(workers, s.workers))
	}
	f.used = used
	for _, v := range s.views {
		f.bases[v.buffer] = nil // lets go of the caller's memory
	}
	if f.streams.count != streams {
		f.streams.keep(streams)
	}
}

func (s *sequence) visit(times float64, see func(*statement, float64)) {
	for _, n := range s.nodes {
		n.visit(times, see)
	}
}

type loop struct {
	*recipe.Loop
	bodies    []node
	partition partition // for one item
}

// A partition counts a loop's tasks. Along the first axis, each round of the usual body is one, and what they leave is another.
type partition struct{ along, rounds, tasksAlong, tasks int }

func (l *loop) partitionFor(items int) partition {
	length := func(a recipe.Axis) int {
		if a.Len == recipe.Open {
			return items
		}
		return a.Len
	}
	s := partition{along: length(l.Axes[0])}
	if s.rounds = s.along; l.Axes[0].Len != recipe.Open && len(l.Bodies) > 1 {
		s.rounds -= l.Bodies[1].Size
	}
	s.rounds /= l.Bodies[0].Size
	s.tasksAlong = s.rounds + min(s.along-s.rounds*l.Bodies[0].Size, 1)
	s.tasks = s.tasksAlong
	for _, a := range l.Axes[1:] {
		s.tasks *= length(a)
	}
	return s
}

// run gives workers whole tasks while there are enough for all, and then lets them share each task.
func (l *loop) run(f *frame, workers int) {
	s, done := l.partition, 0
	if f.items != 1 && l.Axes[len(l.Axes)-1].Len == recipe.Open {
		s = l.partitionFor(f.items)
	}
	if workers > 1 {
		team, within := min(workers, l.Team, s.tasks/l.Grain), min(workers, l.Bodies[0].Node.Needs().Workers)
		if l.ScratchBytes > 0 {
			team = int(min(int64(team), 1+f.spareBytes/l.ScratchBytes))
		}
		if team > 1 && team >= within {
			if done = s.tasks; within == team {
				done -= s.tasks % team
			}
			if !share(f, l, s, done, team) {
				done = 0
			}
		}
	}
	for task := done; task < s.tasks; task++ {
		l.runTask(f, &s, task, workers)
	}
}

func (l *loop) visit(times float64, see func(*statement, float64)) {
	times *= float64(l.partition.tasks / l.partition.tasksAlong)
	l.bodies[0].visit(times*float64(l.partition.rounds), see)
	for _, last := range l.bodies[1:] {
		last.visit(times, see)
	}
}

func (l *loop) runTask(f *frame, s *partition, task, workers int) {
	round, outer := task, 0
	if task >= s.tasksAlong {
		round, outer = task%s.tasksAlong, task/s.tasksAlong
	}
	l.moveOuter(f, outer, 1)
	at := round * l.Bodies[0].Size
	if round < s.rounds {
		l.runBody(f, 0, at, workers)
	} else {
		for i := 1; i < len(l.Bodies); i++ {
			for size := l.Bodies[i].Size; at+size <= s.along; at += size {
				l.runBody(f, i, at, workers)
			}
		}
	}
	l.moveOuter(f, outer, -1)
}

func (l *loop) runBody(f *frame, body, at, workers int) {
	f.move(l.Axes[0].Moves, at)
	l.bodies[body].run(f, workers)
	f.move(l.Axes[0].Moves, -at)
}

// moveOuter goes to a place along the axes after the first, or with a sign of −1 comes back.
func (l *loop) moveOuter(f *frame, place, sign int) {
	for i := 1; place > 0; i++ {
		index := place
		if place = 0; i < len(l.Axes)-1 {
			index, place = index%l.Axes[i].Len, index/l.Axes[i].Len
		}
		f.move(l.Axes[i].Moves, sign*index)
	}
}

func (f *frame) move(moves []recipe.Move, steps int) {
	for _, m := range moves {
		f.offsets[m.Buffer] += steps * m.Bytes
	}
}
