package engine

import (
	"math"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// streams is what the sequences around a worker have left to prefetch, outermost first.
type streams struct {
	all   [recipe.MaxSpans]kernel.Stream
	count int
}

// needs reports whether this call is one that a span is for.
func (f *frame) needs(s *recipe.Span) bool {
	isInPlace := f.bases[recipe.Source] == f.bases[recipe.Destination]
	return f.items >= s.LeastItems && (!s.OutOfPlace || !isInPlace)
}

// prefetch has the kernels to come ask for a span too, some bytes further on, which need not be memory at all.
// It is left out if it only repeats another, as in place, or if there is no room.
func (f *frame) prefetch(s *recipe.Span, ahead int) {
	next := uintptr(f.bases[s.Buffer]) + uintptr(f.offsets[s.Buffer]+s.Offset+ahead)
	if s.More > 0 { // off a cache line, a run's first line came with the run beside it, and its last has to be asked for
		next += kernel.LineBytes - 1
	}
	all := &f.streams.all
	count := f.streams.count
	repeatsLast := count > 0 && all[count-1].Next == next
	if repeatsLast || count == len(all) {
		return
	}
	if count > 0 {
		all[count-1].Also = 1
	}
	all[count] = kernel.Stream{Next: next, End: next + uintptr(s.Bytes), More: s.More, Run: s.Bytes, Stride: s.Stride}
	if s.Near {
		all[count].Near = 1
	}
	f.streams.count++
}

// keep drops all but the first few streams.
func (s *streams) keep(count int) {
	s.count = count
	if count > 0 {
		s.all[count-1].Also = 0
	} else {
		s.all[0] = kernel.Stream{}
	}
}

// spreadPrefetches has the kernels of a node share the prefetches of some spans evenly, and returns it.
// A kernel advances every stream alike, so the shares that it has for inner sequences count towards these too.
// Short bodies take no share if there are longer ones: they wait on the caches already, and asking would double their work.
func spreadPrefetches(n node, spans ...recipe.Span) node {
	const shortBody = 40 // instructions
	if len(spans) == 0 {
		return n
	}
	bytes := 0.0
	for _, span := range spans {
		bursts := (span.Bytes + kernel.BurstBytes - 1) / kernel.BurstBytes
		bytes = max(bytes, float64(bursts*kernel.BurstBytes*(1+span.More)))
	}
	least := 1
	n.visit(1, func(s *statement, bodies float64) {
		least = max(least, min(s.kernel.Instructions, shortBody))
		bytes -= bodies * float64(s.nest.StreamShare)
	})
	if bytes <= 0 {
		return n
	}
	instructions := 0.0
	n.visit(1, func(s *statement, bodies float64) {
		if s.kernel.Instructions >= least {
			instructions += bodies * float64(s.kernel.Instructions)
		}
	})
	n.visit(1, func(s *statement, _ float64) {
		if s.kernel.Instructions >= least {
			s.nest.StreamShare += int(math.Ceil(bytes * float64(s.kernel.Instructions) / instructions))
		}
	})
	return n
}
