package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// chunks is the built loop that takes a few items at a time through all of a transform's phases.
type chunks struct {
	items      []loop
	size       int
	bank       loop
	bankStart  int
	spareB     int // its offset; SpareA comes first
	spareBytes int64
	work       float64 // instructions, over all items whose number is known
}

func (c *compiler) chunks(r *recipe.Chunks, phases []phase) *chunks {
	built := &chunks{items: c.loops(r.Real, r.Items...), size: r.Size, bank: c.loops(r.Real, r.Bank)[0], bankStart: r.BankStart}
	built.spareB = wholeLines(r.Spare[0] * c.elemBytes)
	// In 64 bits, so that a spectrum too large for an int is refused and does not wrap.
	built.spareBytes = ((int64(r.Spare[0])+int64(r.Spare[1]))*int64(c.elemBytes) + 2*kernel.LineBytes) &^ (kernel.LineBytes - 1)
	for i, p := range phases {
		if i >= r.BankStart {
			p.work *= float64(r.Bank.Len)
		}
		built.work += p.work * float64(recipe.Volume(r.Items))
	}
	return built
}

// runChunks gives workers whole chunks while there are enough for all, and then lets them share each phase.
func (j *job) runChunks() {
	j.batch.cut(j.chunks.items, j.Items, j.chunks.size)
	j.workerBytes = int(j.chunks.spareBytes) + j.phaseBytes
	units, done := j.batch.units, 0
	if j.Workers > 1 && units > 1 {
		wanted := min(j.Workers, recipe.Workers(j.chunks.work*float64(j.Items), 1))
		if workers := j.affordable(wanted, j.workerBytes); workers == wanted && workers > 1 {
			done = units - units%workers
			j.shareChunks(done, workers)
		}
	}
	if done == units {
		return
	}
	bytes := j.workerBytes
	if j.Workers > 1 {
		bytes -= j.phaseBytes // each phase will take what its workers need
	}
	scratch := takeScratch(bytes)
	defer releaseScratch(scratch)
	j.scratch = scratch.data
	for unit := done; unit < units; unit++ {
		j.runChunk(unit, 0, j.Workers)
	}
}

func (j *job) shareChunks(units, workers int) {
	if units == 0 {
		return
	}
	scratch := takeScratch(workers * j.workerBytes)
	defer releaseScratch(scratch)
	j.scratch = scratch.data
	share(j, units, workers)
}

func (j *job) runChunk(unit, worker, workers int) {
	c, spare := j.chunks, unsafe.Add(j.scratch, worker*j.workerBytes)
	at, first, end := j.batch.find(unit)
	var areas [recipe.SpareB + 1]unsafe.Pointer
	areas[recipe.Source] = unsafe.Add(j.Src, at.src+first*c.items[0].src)
	areas[recipe.SpareA], areas[recipe.SpareB] = spare, unsafe.Add(spare, c.spareB)

	inner := job{Transform: j.Transform, Call: j.Call, isArranged: j.isArranged}
	inner.Items, inner.Workers = end-first, workers
	phases := j.phases
	for k := range c.bank.count {
		areas[recipe.Destination] = unsafe.Add(j.Dst, at.dst+first*c.items[0].dst+k*c.bank.dst)
		inner.Response = unsafe.Add(j.Response, k*c.bank.table)
		for i := range phases {
			p := &phases[i]
			inner.Src, inner.Dst = areas[p.reads], areas[p.writes]
			if workers > 1 {
				inner.runPhase(p)
				continue
			}
			inner.phase, inner.scratch = p, unsafe.Add(spare, c.spareBytes)
			inner.batch.cut(p.items, inner.Items, p.groups[0].size)
			inner.runUnits(0, 1)
		}
		phases = j.phases[c.bankStart:]
	}
}
