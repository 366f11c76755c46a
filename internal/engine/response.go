package engine

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A Response is a filter's frequency response, kept in the order in which one
// transform reads it: a column of vectors after another, with its digits reversed.
type Response struct {
	order    string
	arranged unsafe.Pointer
	bytes    int64                 // of that, which the caller's limit has not counted
	natural  func() unsafe.Pointer // for a transform that reads it in another order
}

// Adopt takes over a response, for calls of t and of filters that differ only in their data's strides and batch.
// It leaves the response as it is if limit has no room for a second copy.
func (t *Transform) Adopt(natural unsafe.Pointer, limit int64) *Response {
	p, size, lanes := fusedPass(t.recipe), t.recipe.Kernels.ElemBytes, t.recipe.Kernels.Lanes
	bytes := int64(0)
	if p != nil {
		bytes = int64(arrangedPitch(p)) * int64(p.Lanes.Len+lanes) * int64(size)
	}
	if p == nil || bytes > min(limit, math.MaxInt)-t.peakBytes {
		return &Response{natural: func() unsafe.Pointer { return natural }}
	}
	arranged := kernel.Aligned(int(bytes))
	rearrange(t.recipe, natural, arranged, func(natural, arranged []byte) { copy(arranged, natural) })
	return &Response{t.order, arranged, bytes, sync.OnceValue(func() unsafe.Pointer {
		restored := kernel.Aligned(p.Axis.Len * p.Axis.Response * size)
		rearrange(t.recipe, restored, arranged, func(natural, arranged []byte) { copy(natural, arranged) })
		return restored
	})}
}

// fusedPass finds a Filter pass whose columns side by side are the whole response, or else nil.
func fusedPass(r *recipe.Recipe) *recipe.Pass {
	steps := func(a recipe.Axis) bool { return a.Response != 0 }
	for _, phase := range r.Phases {
		p := &phase.Groups[0].Passes[0]
		if p.Method == recipe.Filter && p.Axis.Response == p.Lanes.Len && !steps(p.Blocks) && !slices.ContainsFunc(p.Others, steps) {
			return p
		}
	}
	return nil
}

// responseOrder names the order in which a recipe can read an arranged response. It is empty if there is none.
func responseOrder(r *recipe.Recipe) string {
	if p := fusedPass(r); p != nil {
		return fmt.Sprint(p.Lanes.Len, p.Stages)
	}
	return ""
}

// arrangedPitch is the room for each column. Its gap keeps those of a tile in different cache sets.
func arrangedPitch(p *recipe.Pass) int {
	const crowded, gap = 32, 18
	if p.Axis.Len%crowded == 0 && p.Axis.Len > 4*crowded {
		return p.Axis.Len + gap
	}
	return p.Axis.Len
}

// arrangedPass is a Filter pass as it reads an arranged response.
func arrangedPass(p recipe.Pass) *recipe.Pass {
	p.Arranged, p.Lanes.Response = true, arrangedPitch(&p)
	return &p
}

// rearrange gives move each vector of a response, in both of its places.
func rearrange(r *recipe.Recipe, natural, arranged unsafe.Pointer, move func(natural, arranged []byte)) {
	const together = 16 // columns of vectors, which use the cache lines and pages that they visit
	p, lanes, size := fusedPass(r), r.Kernels.Lanes, r.Kernels.ElemBytes
	vector := func(base unsafe.Pointer, element int) []byte {
		return unsafe.Slice((*byte)(unsafe.Add(base, element*size)), lanes*size)
	}
	for first := 0; first < p.Lanes.Len; first += together * lanes {
		for place := range p.Axis.Len {
			row, digits := 0, place
			for _, s := range p.Stages {
				row, digits = row*s.Radix+digits%s.Radix, digits/s.Radix
			}
			for column := first; column < min(first+together*lanes, p.Lanes.Len); column += lanes {
				move(vector(natural, row*p.Axis.Response+min(column, p.Lanes.Len-lanes)), vector(arranged, column*arrangedPitch(p)+place*lanes))
			}
		}
	}
}
