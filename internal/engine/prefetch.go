package engine

import (
	"math"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// prefetch has the kernels to come ask for a span, some bytes further on, which need not be memory at all.
// Streams have to be set in order. One is left out where it would only repeat the first.
func (f *frame) prefetch(stream int, s *recipe.Span, ahead int) {
	next := uintptr(f.bases[s.Buffer]) + uintptr(f.offsets[s.Buffer]+s.Offset+ahead)
	if s.More > 0 { // off a cache line, a run's first line came with the run beside it, and its last has to be asked for
		next += kernel.LineBytes - 1
	}
	last, first := 0, &f.streams[0]
	if stream > 0 {
		if next == first.Next {
			return
		}
		for f.streams[last].Also != 0 {
			last++
		}
		f.streams[last].Also, last = 1, last+1
	}
	to := &f.streams[last]
	to.Next, to.End, to.More, to.Run, to.Stride, to.Also = next, next+uintptr(s.Bytes), s.More, s.Bytes, s.Stride, 0
}

// spreadPrefetches has the kernels of a node share the prefetches of some spans evenly, and returns it.
// Short bodies take no share if there are longer ones: they wait on the caches already, and asking would double their work.
func spreadPrefetches(n node, spans ...recipe.Span) node {
	const (
		margin    = 1.1 // so that the last lines have come when they are needed
		shortBody = 40  // instructions
	)
	if len(spans) == 0 {
		return n
	}
	least, instructions, bytes := 1, 0.0, 0
	n.visit(1, func(s *step, _ float64) { least = max(least, min(s.kernel.Instructions, shortBody)) })
	eachTaker := func(see func(s *step, bodies float64)) {
		n.visit(1, func(s *step, bodies float64) {
			if s.kernel.Instructions >= least {
				see(s, bodies)
			}
		})
	}
	eachTaker(func(s *step, bodies float64) { instructions += bodies * float64(s.kernel.Instructions) })
	for _, span := range spans {
		bytes = max(bytes, span.Total())
	}
	eachTaker(func(s *step, _ float64) {
		share, grain := margin*float64(bytes)*float64(s.kernel.Instructions)/instructions, float64(kernel.LineBytes)
		if share < grain/2 { // whole lines would take the stream in a burst
			grain /= 8
		}
		s.nest.StreamShare = int(math.Ceil(share/grain) * grain)
	})
	return n
}
