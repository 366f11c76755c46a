package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/recipe"
)

// Call is one use of a transform.
type Call struct {
	Dst, Src unsafe.Pointer
	Response unsafe.Pointer // of a filter
	Items    int            // copies of the problem, if it has a Repeat
	Inverse  bool           // of a Complex or Centered operation; the others know their direction
	Scale    float64        // of the result, where no transform divides by its length
	Workers  int
	Limit    int64 // fewer workers are used rather than pass it
}

// A job is a call in progress, in one of its phases.
type job struct {
	*Transform
	Call
	phase       *phase
	scratch     unsafe.Pointer
	workerBytes int // between the scratch of one worker and the next

	along  int // the length of the phase's first item axis
	rounds int // the groups that cover it

	// While workers share one pass, that pass and the item it is on.
	pass *pass
	item item
}

// An item is the memory that a group's passes name.
type item [4]unsafe.Pointer

// Run transforms Src into Dst. Its only error is ErrInternal.
func (t *Transform) Run(c Call) (err error) {
	defer recoverInto(&err)
	j := job{Transform: t, Call: c}
	for i := range t.phases {
		j.phase = &t.phases[i]
		j.run()
	}
	return nil
}

// itemCount gives the length of item axis i.
func (j *job) itemCount(i int) int {
	if j.recipe.Repeated && i == len(j.phase.items)-1 {
		return j.Items
	}
	return j.phase.items[i].Len
}

// run gives workers whole groups while there are enough for all, and then a share of each pass.
func (j *job) run() {
	usual := &j.phase.groups[0]
	j.along = j.itemCount(0)
	j.rounds = 1
	if j.along > usual.size {
		j.rounds = (j.along + usual.size - 1) / usual.size
	}
	outer := 1
	for i := 1; i < len(j.phase.items); i++ {
		outer *= j.itemCount(i)
	}
	units, workers := outer*j.rounds, 1
	if j.Workers > 1 {
		workers = min(j.Workers, recipe.Workers(usual.work/float64(usual.size)*float64(outer)*float64(j.along), 1))
	}
	ownItems := units >= workers
	j.workerBytes = j.panelBytes
	if ownItems {
		j.workerBytes += j.phase.stagingBytes
	}
	if workers > 1 && j.workerBytes > 0 {
		// Scratch past the idle cap would have to be allocated again for every call.
		spare := min(j.Limit-j.peakBytes, int64(idleScratchCap-j.panelBytes-j.phase.stagingBytes)) / int64(j.workerBytes)
		workers = 1 + int(max(0, min(spare, int64(workers-1))))
	}
	scratch := takeScratch(j.panelBytes + j.phase.stagingBytes + (workers-1)*j.workerBytes)
	defer releaseScratch(scratch)
	j.scratch = scratch.data

	done := 0
	if workers > 1 && ownItems {
		if done = units; usual.maxWorkers >= workers {
			done -= units % workers
		}
		share(j, done, workers)
	}
	var f frame
	j.setUp(&f, 0)
	for unit := done; unit < units; unit++ {
		j.runUnit(&f, unit, 0, workers)
	}
}

// setUp prepares a worker's frame. Each worker's panels follow its staging,
// which is empty for all but the first unless they take items of their own.
func (j *job) setUp(f *frame, worker int) {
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
	if j.pass != nil {
		j.runTiles(f, j.pass, &j.item, task, task+1)
	} else {
		j.runUnit(f, task, worker, 1)
	}
}

// runUnit takes one group's worth of items through the phase, with up to workers on each pass.
func (j *job) runUnit(f *frame, unit, worker, workers int) {
	items, size := j.phase.items, j.recipe.Kernels.ElemBytes
	next, src, dst := unit, 0, 0
	if len(items) > 1 {
		next, unit = unit%j.rounds, unit/j.rounds
		for i := 1; i < len(items); i++ {
			index := unit % j.itemCount(i)
			src, dst, unit = src+index*items[i].Src, dst+index*items[i].Dst, unit/j.itemCount(i)
		}
	}
	next *= j.phase.groups[0].size
	end := min(next+j.phase.groups[0].size, j.along)
	staging := unsafe.Add(j.scratch, worker*j.workerBytes)
	for i := range j.phase.groups {
		for g := &j.phase.groups[i]; next+g.size <= end; next += g.size {
			it := item{
				recipe.Destination: unsafe.Add(j.Dst, (dst+next*items[0].Dst)*size),
				recipe.BufferA:     unsafe.Add(staging, j.phase.staging[0]),
				recipe.BufferB:     unsafe.Add(staging, j.phase.staging[1]),
			}
			if g.passes[0].From == recipe.Source {
				it[recipe.Source] = unsafe.Add(j.Src, (src+next*items[0].Src)*size)
			}
			f.tableOffsets[withItem] = next * foldTableStep * size
			for k := range g.passes {
				j.runPass(f, &g.passes[k], &it, min(workers, g.maxWorkers))
			}
		}
	}
}

func (j *job) runPass(f *frame, p *pass, it *item, workers int) {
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
	f.bases[input], f.bases[output] = it[p.From], it[p.To]
	lane, block, other := 0, 0, 0
	if first > 0 {
		lane, block, other = first%p.laneTiles, first/p.laneTiles%p.blockTiles, first/p.laneTiles/p.blockTiles
	}
	for range end - first {
		line, depth := lane*p.LaneTile, block*p.BlockTile
		src, dst := line*p.Lanes.Src+depth*p.Blocks.Src, line*p.Lanes.Dst+depth*p.Blocks.Dst
		rest := other
		for _, a := range p.Others {
			src, dst, rest = src+rest%a.Len*a.Src, dst+rest%a.Len*a.Dst, rest/a.Len
		}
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
