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

// prefetchRuns has the sequence in hand prefetch count runs of that many bytes, a stride apart, unless they are in cache.
func (p *planner) prefetchRuns(at place, bytes, count, stride int) {
	if bytes <= 0 || p.isCached(at) || slices.ContainsFunc(p.prefetch, func(s recipe.Span) bool { return s.Buffer == at.Buffer }) {
		return
	}
	span := recipe.Span{Place: at, Bytes: bytes, More: count - 1, Stride: stride}
	if stride >= bytes && stride < bytes+kernel.LineBytes {
		span = recipe.Span{Place: at, Bytes: bytes + (count-1)*stride}
	}
	p.prefetch, p.isPrefetched = append(p.prefetch, span), true
}

// prefetchNext prefetches, on both sides, the runs along an axis that follow the sequence's own. A side may have no bytes.
func (p *planner) prefetchNext(at Ports, runs axis, srcBytes, dstBytes int) {
	p.prefetchRuns(at.From.Plus(runs.Len*runs.Src), srcBytes, runs.Len, runs.Src)
	p.prefetchRuns(at.To.Plus(runs.Len*runs.Dst), dstBytes, runs.Len, runs.Dst)
}
