package engine

import (
	"runtime"

	"github.com/dlfft/dlfft/internal/recipe"
)

// One short line may be a single kernel call. Taking a frame and walking the tree would then take longer than that.

// onlyCall gives a node's statement if it is all that the node does, and needs nothing of a frame. Otherwise it is nil.
func onlyCall(n node) *statement {
	p, _ := n.(program)
	if len(p) != 1 {
		return nil
	}
	s := &p[0]
	isOneCall := s.kernel != nil && len(s.loops) == 0 && s.pieces.Len == 0
	hasOwnTable := s.table != nil && s.with == place{} && s.bias == nil
	isBetweenEnds := s.src == place{Buffer: recipe.Source} && s.dst == place{Buffer: recipe.Destination}
	if !isOneCall || !hasOwnTable || !isBetweenEnds || s.nest.StreamShare != 0 {
		return nil
	}
	return s
}

func (t *Transform) callOnly(c *Call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = internalError(cause)
		}
	}()
	s, direction := t.only, t.only.inverse&1
	if c.Inverse {
		direction ^= 1
	}
	k, scale := s.kernelFor(c.Scale * t.Recipe.Gain)
	table, constants := s.table.data[direction], t.Recipe.Kernels.Constants[direction]
	k.Run(c.Dst, c.Src, table, constants, &s.nest, scale, nil)
	runtime.KeepAlive(t) // for its table
	return nil
}
