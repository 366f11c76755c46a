package fft

// A circular convolution of length p adds element i+p of the full linear one, of
// length n+k−1, to element i. So the part from start to start+count is untouched if
//
//	p ≥ start+count  and  p ≥ n+k−1−start
//
// which is n+k−1 in mode full, n+k/2 in mode same, and max(n, k) in mode valid.
//
// That holds for zeros beyond the source. Other edges are written out, as are the overlaps of tiles, and then p ≥ count+k−1.

import "github.com/dlfft/dlfft/plan"

// A placement lays out one axis of a convolution.
type placement struct {
	firstTap, taps int // the part of the kernel that reaches the result
	start, count   int // the part of the full convolution with those taps that is kept
	least          int // padded length
}

func place(n, k int, mode Mode, reversed bool, edge Edge) placement {
	start, count := mode.kept(n, k)
	if edge != EdgeZero {
		return placement{0, k, start, count, count + k - 1}
	}
	first := max(0, start-n+1)
	end := min(k, start+count)
	taps := end - first
	start -= first
	if reversed {
		first = k - end
	}
	return placement{first, taps, start, count, max(start+count, n+taps-1-start)}
}

// tiling cuts an axis into tiles of that length. A correlating filter reverses the kernel about its first tap, which moves its result back by taps−1.
func (p placement) tiling(length int, reversed bool, edge Edge) plan.Tiling {
	t := plan.Tiling{Len: length, Step: length - p.taps + 1, Origin: p.start - p.taps + 1, End: p.start + p.count, Result: p.count}
	if !reversed {
		t.Skip = p.taps - 1
	}
	if length < p.least {
		return t
	}
	t.Step = p.count
	if edge == EdgeZero && !reversed { // the zeros before the source are those at the tile's end
		t.Origin = 0
		t.Skip = p.start
	}
	return t
}

// A convolution is a checked call.
type convolution struct {
	item     []convolvedAxis // outermost first
	batch    []convolvedAxis
	repeat   axis
	firstTap int // its offset in elements
	edge     Edge
	double   bool
	reversed bool // it is a correlation
	isKept   bool // by a Convolver, for many calls
}

type convolvedAxis struct {
	axis
	placement
	tapStride int // in the kernel
	number    int // counted from the end, or 0 if the tensors lack it
}

// layOutConvolution puts in the batch each axis along which nothing is mixed.
func layOutConvolution(dst, src, kernel tensorLayout, chosen selection, mode Mode, s settings) *convolution {
	c := &convolution{edge: Edge(s.edge), reversed: s.correlate}
	_, c.double, _ = formatOf(src.dtype)
	if mode == ModeValid {
		c.edge = EdgeZero
	}
	lacking := len(src.lens) - len(kernel.lens)
	for i, n := range src.lens {
		a := convolvedAxis{axis: axis{Len: dst.lens[i], Src: src.strides[i], Dst: dst.strides[i]}, number: i - len(src.lens)}
		k := 1
		if i >= lacking {
			k = kernel.lens[i-lacking]
			a.tapStride = kernel.strides[i-lacking]
		}
		isPaired := k == n && !chosen.has(i)
		if k == 1 || isPaired {
			c.batch = append(c.batch, a)
			continue
		}
		reversed := s.correlate && chosen.has(i)
		edge := EdgeZero
		if chosen.has(i) {
			edge = c.edge
		}
		p := place(n, k, mode, reversed, edge)
		c.firstTap += p.firstTap * a.tapStride
		if n > 1 || edge != EdgeZero {
			a.Len = n
			a.placement = p
			c.item = append(c.item, a)
			continue
		}
		if reversed { // no transform will reverse the taps, so they are read from the last
			c.firstTap += (p.taps - 1) * a.tapStride
			a.tapStride = -a.tapStride
		}
		c.batch = append(c.batch, a)
	}
	if c.item == nil {
		c.item = []convolvedAxis{{axis: axis{Len: 1}, placement: place(1, 1, mode, false, EdgeZero)}}
	}
	return c
}
