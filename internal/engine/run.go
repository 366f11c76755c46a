package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/recipe"
)

// Call is one use of a transform.
type Call struct {
	Dst, Src unsafe.Pointer
	Items    int     // copies of the problem, if it has a Repeat
	Inverse  bool    // of a Complex or Centered operation; the others know their direction
	Scale    float64 // of the result, where no transform divides by its length
	Workers  int
	Limit    int64 // fewer workers are used rather than pass it

	// A filter needs one of these.
	Response unsafe.Pointer
	Prepared *Response
}

// A job is a call in progress, in one of its phases or else in its chunks.
type job struct {
	*Transform
	Call
	isArranged  bool // of the response
	phase       *phase
	batch       batch
	scratch     unsafe.Pointer
	workerBytes int // between the scratch of one worker and the next

	// While workers share one pass, that pass and the item it is on.
	pass *pass
	item item
}

// An item is the memory that a group's passes name.
type item struct {
	buffers  [recipe.BufferC + 1]unsafe.Pointer
	response int
}

// Run transforms Src into Dst. Its only error is ErrInternal.
func (t *Transform) Run(c Call) (err error) {
	defer recoverInto(&err)
	var j job
	j.Transform, j.Call = t, c
	j.Inverse, j.Scale = c.Inverse && t.recipe.Directed, c.Scale*t.recipe.Gain
	if !t.recipe.Repeated {
		j.Items = 1
	}
	if c.Prepared != nil {
		j.Limit -= c.Prepared.bytes
		if j.isArranged = t.order != "" && t.order == c.Prepared.order; j.isArranged {
			j.Response = c.Prepared.arranged
		} else {
			j.Response = c.Prepared.natural()
		}
	}
	if t.chunks != nil {
		j.runChunks()
		return nil
	}
	for i := range t.phases {
		j.runPhase(&t.phases[i])
	}
	return nil
}

// runPhase gives workers whole groups while there are enough for all, and then a share of each pass.
func (j *job) runPhase(p *phase) {
	usual := &p.groups[0]
	j.phase = p
	j.batch.cut(p.items, j.Items, usual.size)
	units, workers := j.batch.units, 1
	if j.Workers > 1 {
		workers = min(j.Workers, recipe.Workers(p.work*float64(j.Items), 1))
	}
	ownItems := units >= workers
	j.workerBytes = j.panelBytes
	if ownItems {
		j.workerBytes += p.stagingBytes
	}
	workers = j.affordable(workers, j.panelBytes+p.stagingBytes)
	scratch := takeScratch(j.panelBytes + p.stagingBytes + (workers-1)*j.workerBytes)
	defer releaseScratch(scratch)
	j.scratch = scratch.data

	done := 0
	if workers > 1 && ownItems {
		if done = units; usual.maxWorkers >= workers {
			done -= units % workers
		}
		share(j, done, workers)
	}
	j.runUnits(done, workers)
}

// affordable lowers a number of workers to what memory allows, given the bytes that the first takes.
func (j *job) affordable(workers, firstBytes int) int {
	if workers == 1 || j.workerBytes == 0 {
		return workers
	}
	// Scratch past the idle cap would have to be allocated again for every call.
	others := min(j.Limit-j.peakBytes, int64(idleScratchCap-firstBytes)) / int64(j.workerBytes)
	return 1 + int(max(0, min(others, int64(workers-1))))
}

// runUnits finishes the phase on the caller's goroutine.
func (j *job) runUnits(first, workers int) {
	var f frame
	j.setUp(&f, 0)
	for unit := first; unit < j.batch.units; unit++ {
		j.runUnit(&f, unit, 0, workers)
	}
}

// setUp prepares a worker's frame. Each worker's panels follow its staging,
// which is empty for all but the first unless they take items of their own.
func (j *job) setUp(f *frame, worker int) {
	if j.phase == nil {
		return // each chunk's phases have frames of their own
	}
	f.constants, f.scale = j.recipe.Kernels.Constants, j.Scale
	for b := panelA; b < buffers; b++ {
		f.bases[b] = unsafe.Add(j.scratch, worker*j.workerBytes+j.phase.stagingBytes)
	}
	if j.Inverse {
		f.direction = 1
	}
}

// do runs one task of those that workers share.
func (j *job) do(f *frame, task, worker int) {
	switch {
	case j.pass != nil:
		j.runTiles(f, j.pass, &j.item, task, task+1)
	case j.phase != nil:
		j.runUnit(f, task, worker, 1)
	default:
		j.runChunk(task, worker, 1)
	}
}

// runUnit takes one group's worth of items through the phase, with up to workers on each pass.
func (j *job) runUnit(f *frame, unit, worker, workers int) {
	at, next, end := j.batch.find(unit)
	along := j.phase.items[0]
	var it item
	for i, offset := range j.phase.staging {
		it.buffers[recipe.BufferA+recipe.Buffer(i)] = unsafe.Add(j.scratch, worker*j.workerBytes+offset)
	}
	for i := range j.phase.groups {
		for g := &j.phase.groups[i]; next+g.size <= end; next += g.size {
			it.buffers[recipe.Destination] = unsafe.Add(j.Dst, at.dst+next*along.dst)
			if g.passes[0].From == recipe.Source {
				it.buffers[recipe.Source] = unsafe.Add(j.Src, at.src+next*along.src)
			}
			it.response = at.table + next*along.table
			f.tableOffsets[withItem] = next * foldTableStep * j.recipe.Kernels.ElemBytes
			for k := range g.passes {
				j.runPass(f, &g.passes[k], &it, min(workers, g.maxWorkers))
			}
		}
	}
}

func (j *job) runPass(f *frame, p *pass, it *item, workers int) {
	if p.arranged != nil && j.isArranged {
		p = p.arranged
	}
	if workers = min(workers, p.maxWorkers()); workers == 1 {
		j.runTiles(f, p, it, 0, p.tiles)
		return
	}
	shared := *j
	shared.pass, shared.item = p, *it
	share(&shared, p.tiles, workers)
}

func (j *job) runTiles(f *frame, p *pass, it *item, first, end int) {
	size := j.recipe.Kernels.ElemBytes
	f.offsets = p.panels
	f.bases[input], f.bases[output], f.bases[response] = it.buffers[p.From], it.buffers[p.To], j.Response
	if p.signs != nil {
		f.bases[response] = p.signs.data[0]
	}
	lane, block, other := 0, 0, 0
	if first > 0 {
		lane, block, other = first%p.laneTiles, first/p.laneTiles%p.blockTiles, first/p.laneTiles/p.blockTiles
	}
	for range end - first {
		line, depth := lane*p.LaneTile, block*p.BlockTile
		src, dst := line*p.Lanes.Src+depth*p.Blocks.Src, line*p.Lanes.Dst+depth*p.Blocks.Dst
		weight, rest := line*p.Lanes.Response+depth*p.Blocks.Response, other
		for _, a := range p.Others {
			index := rest % a.Len
			src, dst, weight, rest = src+index*a.Src, dst+index*a.Dst, weight+index*a.Response, rest/a.Len
		}
		f.offsets[response] = it.response + weight*size
		f.offsets[input], f.offsets[output], f.tableOffsets[withTile] = src*size, dst*size, line*p.tableStep
		lastLane, lastBlock := 0, 0
		if block == p.blockTiles-1 {
			lastBlock = 1
		}
		if lane++; lane == p.laneTiles {
			lastLane, lane = 1, 0
			if block++; block == p.blockTiles {
				block, other = 0, other+1
			}
		}
		f.run(p.programs[lastLane][lastBlock])
	}
}
