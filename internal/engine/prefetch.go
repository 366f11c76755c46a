package engine

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// prefetch has the kernels to come ask for a span, some bytes further on. That need not be memory at all.
func (f *frame) prefetch(s *recipe.Span, ahead int) {
	next := uintptr(f.bases[s.Buffer]) + uintptr(f.offsets[s.Buffer]+s.Offset+ahead)
	f.stream = kernel.Stream{Next: next, End: next + uintptr(s.Bytes), More: s.More, Run: s.Bytes, Stride: s.Stride}
}

// prefetching has a node's kernels share that many bytes of prefetches evenly, until done is called.
func (c *compiler) prefetching(bytes int, n recipe.Node) (done func()) {
	outer := c.streamRate
	if bytes > 0 {
		c.streamRate = float64(bytes) / n.Needs().Instructions
	}
	return func() { c.streamRate = outer }
}
