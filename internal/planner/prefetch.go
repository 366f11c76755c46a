package planner

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Work that stays in cache leaves memory idle, unless it asks for what the next
// round will read and write. A sequence does so evenly through all of its kernels.

// streamedRowBytes is the length below which rows are read nearly in order, and the hardware prefetches them.
const streamedRowBytes = 1024

// isCached reports whether a place is in scratch that stays in the second-level cache.
func (p *planner) isCached(at place) bool {
	a := p.allocation(at.Buffer)
	return a != nil && a.Bytes <= int64(p.l2/2)
}

// hasDistantRows reports whether contiguous lines are worth prefetching.
func (p *planner) hasDistantRows(n int) bool {
	return !p.isPrefetched && p.problemBytes > p.l2 && n*p.elemBytes >= streamedRowBytes
}

// cachedItemBytes is the size of an item that stays in the second-level cache, with its copy and the next item.
func (p *planner) cachedItemBytes() int { return p.l2 / 4 }

// nearItemBytes is that of one which the last-level cache can be trusted to keep so. Its size is no guide, since other cores share it.
func (p *planner) nearItemBytes() int { return 4 * p.l2 }

// runs gives the span of count runs of that many bytes, a stride apart.
func runs(at place, bytes, count, stride int) recipe.Span {
	if bytes > 0 && stride >= bytes && stride < bytes+kernel.LineBytes {
		return recipe.Span{Place: at, Bytes: bytes + (count-1)*stride}
	}
	return recipe.Span{Place: at, Bytes: bytes, More: count - 1, Stride: stride}
}

// prefetchSpan has the sequence in hand prefetch a span, unless it is empty or in cache.
func (p *planner) prefetchSpan(span recipe.Span) {
	isRepeated := slices.ContainsFunc(p.prefetch, func(s recipe.Span) bool { return s.Buffer == span.Buffer })
	if span.Bytes <= 0 || p.isCached(span.Place) || isRepeated {
		return
	}
	span.Near = span.Total() <= p.l1/3
	p.prefetch = append(p.prefetch, span)
	p.isPrefetched = true
}

func (p *planner) prefetchRuns(at place, bytes, count, stride int) {
	p.prefetchSpan(runs(at, bytes, count, stride))
}

// prefetchNext prefetches, on both sides, the runs along an axis that follow the sequence's own. A side may have no bytes.
func (p *planner) prefetchNext(at Ports, along axis, srcBytes, dstBytes int) {
	p.prefetchRuns(at.From.Plus(along.Len*along.Src), srcBytes, along.Len, along.Src)
	p.prefetchRuns(at.To.Plus(along.Len*along.Dst), dstBytes, along.Len, along.Dst)
}

// prefetchChunk asks for the next chunk of a batch, whose items each cover so many bytes of the source and of the destination.
// If the batch is open, only a call with too many items for the cache does so.
func (p *planner) prefetchChunk(chunk axis, isOpen bool, srcBytes, dstBytes int) {
	distantBytes := 2 * p.l2
	isDistant := isOpen || p.problemBytes > distantBytes
	if srcBytes == 0 || !decide(p, "prefetch chunks", either(isDistant && srcBytes <= p.nearItemBytes())...) {
		return
	}
	if srcBytes <= p.cachedItemBytes() {
		p.prefetchNext(callersPorts, chunk, srcBytes, dstBytes)
	} else {
		// Such an item only comes as far as the last-level cache, so its passes still prefetch for themselves.
		p.prefetchNext(callersPorts, chunk, srcBytes, 0)
		p.isPrefetched = false
	}
	if isOpen {
		for i := range p.prefetch {
			p.prefetch[i].LeastItems = max(distantBytes/p.problemBytes+1, 2)
		}
	}
}
