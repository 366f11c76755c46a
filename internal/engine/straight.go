package engine

import (
	"runtime"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// One short line is only a few kernel calls, and walking the tree would add a tenth or more to their time.
// So if a recipe for one item has no loop, its calls are listed once, with their places worked out.

// A straightProgram is such a list.
type straightProgram []straightCall

// A straightCall is a statement that calls its kernel once, and reads no table but its own.
type straightCall struct {
	statement
	to, from          spot
	tables, constants [2]unsafe.Pointer // for a usual call, and for a reversed one
}

// A spot is an offset in one of a call's areas.
type spot struct{ area, offset int }

// The areas.
const (
	sourceArea = iota
	destinationArea
	scratchArea
	areas
)

// maxStraightCalls is where the walk has become a small part of the time.
const maxStraightCalls = 8

// A straightener lays out scratch as the walk does.
type straightener struct {
	calls  straightProgram
	starts map[recipe.Buffer]spot
}

// straighten gives nil if a node needs the walk.
func straighten(n node) straightProgram {
	s := straightener{starts: map[recipe.Buffer]spot{recipe.Source: {area: sourceArea}, recipe.Destination: {area: destinationArea}}}
	if !s.addNode(n, 0) {
		return nil
	}
	return s.calls
}

// addNode takes the bytes of scratch that the sequences around a node have used.
func (s *straightener) addNode(n node, used int) (isStraight bool) {
	switch n := n.(type) {
	case program:
		for i := range n {
			if !s.addStatement(&n[i]) {
				return false
			}
		}
		return true
	case *sequence:
		if len(n.views) > 0 {
			return false
		}
		for _, a := range n.scratch {
			s.starts[a.Buffer] = spot{scratchArea, used}
			used += int(a.Bytes)
		}
		for _, child := range n.nodes {
			if !s.addNode(child, used) {
				return false
			}
		}
		return true
	}
	return false
}

func (s *straightener) addStatement(call *statement) (isStraight bool) {
	to, knowsDestination := s.starts[call.dst.Buffer]
	from, knowsSource := s.starts[call.src.Buffer]
	readsOtherBuffer := call.bias != nil || call.table == nil && call.takesTableAtWith()
	prefetches := call.nest.StreamShare != 0
	if !call.isOneCall() || !knowsDestination || !knowsSource || readsOtherBuffer || prefetches || len(s.calls) == maxStraightCalls {
		return false
	}
	to.offset += call.dst.Offset
	from.offset += call.src.Offset
	s.calls = append(s.calls, straightCall{statement: *call, to: to, from: from})
	return true
}

// findTables is for when they have their memory. A kernel's first loads would otherwise wait for a chain of pointers.
func (calls straightProgram) findTables(kernels *kernel.Set) {
	for i := range calls {
		s := &calls[i]
		for reversal := range s.tables {
			direction := (reversal ^ s.inverse) & 1
			s.constants[reversal] = kernels.Constants[direction]
			if s.table != nil && s.table.data[direction] != nil {
				s.tables[reversal] = unsafe.Add(s.table.data[direction], s.with.Offset)
			}
		}
	}
}

// goesStraight reports whether a call can skip the walk, which alone records.
func (t *Transform) goesStraight(c *Call) bool {
	return t.straight != nil && c.Items == 1 && recording.Load() == nil
}

func (t *Transform) runWithoutScratch(c *Call) (err error) {
	isFinished := false
	defer func() {
		if !isFinished { // even to ask is a part of so short a call
			err = internalError(recover())
		}
	}()
	t.runStraight(c, nil)
	isFinished = true
	return nil
}

func (t *Transform) runStraight(c *Call, scratch unsafe.Pointer) {
	starts := [areas]unsafe.Pointer{sourceArea: c.Src, destinationArea: c.Dst, scratchArea: scratch}
	for i := range t.straight {
		s, reversal := &t.straight[i], directionIndex(c.Inverse)
		k, scale := s.kernelFor(c.Scale * t.Recipe.Gain)
		to, from := unsafe.Add(starts[s.to.area], s.to.offset), unsafe.Add(starts[s.from.area], s.from.offset)
		if k.Entry != 0 {
			kernel.Jump(to, from, s.tables[reversal], s.constants[reversal], &s.nest, scale, nil, k.Entry)
		} else {
			k.Run(to, from, s.tables[reversal], s.constants[reversal], &s.nest, scale, nil)
		}
	}
	runtime.KeepAlive(t) // for its tables
}
