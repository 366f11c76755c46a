package engine

import (
	"github.com/dlfft/dlfft/internal/recipe"
)

// prefetch has the kernels to come ask for a span, some bytes further on, which need not be memory at all.
// Stream 1 has to be set after stream 0, and is left out where it would only repeat that.
func (f *frame) prefetch(stream int, s *recipe.Span, ahead int) {
	next := uintptr(f.bases[s.Buffer]) + uintptr(f.offsets[s.Buffer]+s.Offset+ahead)
	if stream > 0 && next != f.streams[0].Next {
		f.streams[0].Also = 1
	}
	to := &f.streams[stream]
	to.Next, to.End, to.More, to.Run, to.Stride, to.Also = next, next+uintptr(s.Bytes), s.More, s.Bytes, s.Stride, 0
}

// prefetching has a node's kernels share the prefetches of some spans evenly, until done is called.
func (c *compiler) prefetching(n recipe.Node, spans ...recipe.Span) (done func()) {
	outer := c.streamRate
	if len(spans) > 0 {
		c.streamRate = float64(max(spans[0].Total(), spans[len(spans)-1].Total())) / n.Needs().Instructions
	}
	return func() { c.streamRate = outer }
}
