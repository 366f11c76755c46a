package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Work that stays in cache leaves memory idle, unless it asks for what the next
// round will read and write. A sequence does so evenly through all of its kernels.

// streamedRowBytes is the length below which rows are read nearly in order, and the hardware prefetches them.
const streamedRowBytes = 1024

// isCached reports whether a place is in scratch that stays in the second-level cache.
func (p *Solver) isCached(at place) bool {
	a := p.allocation(at.Buffer)
	return a != nil && a.Alias == nil && a.Bytes <= int64(p.residentBytes())
}

// IsDistant reports whether the problem is too large for the second-level cache.
func (p *Solver) IsDistant() bool { return p.problemBytes > p.l2 }

// hasDistantRows reports whether contiguous lines are worth prefetching.
func (p *Solver) hasDistantRows(n int) bool {
	return !p.isPrefetched && p.IsDistant() && n*p.elemBytes >= streamedRowBytes
}

// runs gives the span of count runs of that many bytes, a stride apart.
func runs(at place, bytes, count, stride int) recipe.Span {
	gapsAreWithinLines := bytes <= stride && stride < bytes+kernel.LineBytes
	if bytes > 0 && gapsAreWithinLines {
		return recipe.Span{Place: at, Bytes: bytes + (count-1)*stride}
	}
	return recipe.Span{Place: at, Bytes: bytes, More: count - 1, Stride: stride}
}

// PrefetchSpan has the sequence in hand prefetch a span, unless it is empty or in cache.
func (p *Solver) PrefetchSpan(span recipe.Span) {
	isRepeated := slices.ContainsFunc(p.prefetch, func(s recipe.Span) bool { return s.Buffer == span.Buffer })
	if span.Bytes <= 0 || p.isCached(span.Place) || isRepeated || len(p.prefetch) == recipe.MaxSpans {
		return
	}
	const sharingL1 = 3 // the span is to fit beside the source and the result in hand
	span.Near = span.Total() <= p.l1/sharingL1
	p.prefetch = append(p.prefetch, span)
	p.isPrefetched = true
}

// PrefetchRuns is [Solver.PrefetchSpan] for count runs of that many bytes, a stride apart.
func (p *Solver) PrefetchRuns(at place, bytes, count, stride int) {
	p.PrefetchSpan(runs(at, bytes, count, stride))
}

// prefetchNext prefetches, on both sides, the runs along an axis that follow the sequence's own. A side may have no bytes.
func (p *Solver) prefetchNext(at Ports, along axis, srcBytes, dstBytes int) {
	p.PrefetchRuns(at.From.Plus(along.Len*along.Src), srcBytes, along.Len, along.Src)
	p.PrefetchRuns(at.To.Plus(along.Len*along.Dst), dstBytes, along.Len, along.Dst)
}

// SpanOf covers the elements along some axes, which have their strides in Src: as one run if
// its gaps are short, or else as a run for each place along the outermost. If neither will do, it is empty.
func (p *Solver) SpanOf(at place, axes []axis, size int) recipe.Span {
	run := func(axes []axis) int {
		return max(runOf(axes, size, p.elemBytes), runOf(axes, size, 2*kernel.LineBytes))
	}
	var moving []axis
	for _, a := range axes {
		if a.Src != 0 {
			moving = append(moving, axis{Len: a.Len, Src: a.Src, Dst: a.Src})
		}
	}
	moving = strided.Merged(moving)
	if bytes := run(moving); bytes > 0 {
		return recipe.Span{Place: at, Bytes: bytes}
	}
	outermost, row := strided.Take(moving, len(moving)-1)
	return runs(at, run(row), outermost.Len, outermost.Src)
}

// PrefetchChunk asks for the next chunk of a loop, which takes size items along a dimension of that length. The arrays
// have the lengths of one chunk. If the problem is open, only a call with too many items for the cache prefetches.
func (p *Solver) PrefetchChunk(read Array, others []Array, d, size, length int) {
	next := func(a Array) recipe.Span {
		var axes []axis
		for dimension, n := range a.Lens {
			axes = append(axes, axis{Len: n, Src: a.Strides[dimension]})
		}
		span := p.SpanOf(a.Plus(size*a.Strides[d]), axes, p.SizeOf(a.Format))
		if span.More > 0 && span.Bytes < kernel.BurstBytes {
			return recipe.Span{} // most of each burst would be waste
		}
		return span
	}
	first := next(read)
	itemBytes := first.Total() / size
	if itemBytes == 0 || p.isPrefetched {
		return
	}
	distantBytes := 2 * p.l2 // most of a smaller problem is still in cache from the call before
	repays := itemBytes <= p.nearItemBytes()
	if p.isOpen {
		// That is no decision to measure, since a trial brings only a few items.
		first.LeastItems = distantBytes/p.problemBytes + 1
	} else {
		repays = Decide(p, "prefetch chunks", either(repays && p.problemBytes > distantBytes)...)
	}
	if !repays {
		return
	}
	if length == recipe.Open {
		first.LeastItems = max(first.LeastItems, size+1)
	}
	p.PrefetchSpan(first)
	if itemBytes > p.cachedItemBytes() {
		p.isPrefetched = false // it comes only as far as the last-level cache, so its passes still prefetch for themselves
		return
	}
	for _, a := range others {
		if a.Strides[d] != 0 {
			span := next(a)
			span.LeastItems = first.LeastItems
			p.PrefetchSpan(span)
		}
	}
}
