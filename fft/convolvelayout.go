package fft

// A circular convolution of length p adds element i+p of the full linear one, of
// length n+k−1, to element i. So the part from start to start+count is untouched if
//
//	p ≥ start+count  and  p ≥ n+k−1−start
//
// which is n+k−1 in mode full, n+k/2 in mode same, and max(n, k) in mode valid.

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// groupBytes is how much of small items a worker stages at once: enough to
// repay a call of the filter, and little enough to stay in the second-level cache.
const groupBytes = 128 << 10

// A convolution is a checked call, laid out as a filter of padded, row-major items.
type convolution struct {
	op          plan.Operation
	double      bool
	settings    settings
	elementSize int

	paddedShape          []int
	paddedLen            int
	kernel, item, result patch

	batch    []batchAxis
	groups   int
	groupLen int // the most elements that a group stages
}

// A patch is a block of the caller's elements, and its place in a padded item.
type patch struct {
	data  unsafe.Pointer
	at    int
	loops []copyLoop
}

// A copyLoop is an axis, with its strides in the caller's memory and in the staged copy.
type copyLoop struct{ count, outside, staged int }

func (p *patch) add(count, stride, at, paddedStride int) {
	p.at += at * paddedStride
	p.loops = append(p.loops, copyLoop{count, stride, paddedStride})
}

// A batchAxis is cut into pieces, and a group takes one piece of each axis.
type batchAxis struct {
	plan.Axis
	pieceLen, pieces int
}

// A placement lays out one axis of a convolution.
type placement struct {
	firstTap, taps   int // the part of the kernel that reaches the result
	least            int // padded length
	itemAt, resultAt int
}

func place(n, k int, mode Mode, correlate bool) placement {
	start, count := mode.kept(n, k)
	first, end := max(0, start-n+1), min(k, start+count)
	taps, start := end-first, start-first
	least := max(start+count, n+taps-1-start)
	if correlate {
		// The filter then reverses the kernel about its first tap, which moves the result back by taps−1.
		return placement{firstTap: k - end, taps: taps, least: least, itemAt: taps - 1 - start}
	}
	return placement{firstTap: first, taps: taps, least: least, resultAt: start}
}

func (c *convolution) layOut(dst, src, kernel dlpack.View, mode Mode) error {
	_, items := formatsOf(c.op)
	c.elementSize, c.paddedLen = items.elementSize(c.double), 1
	c.kernel.data, c.item.data, c.result.data = kernel.Data(), src.Data(), dst.Data()

	batchRank := src.Rank() - kernel.Rank()
	for i := src.Rank() - 1; i >= 0; i-- {
		axis := pairedAxis(src.Len(i), dst.Stride(i), src.Stride(i))
		if i < batchRank {
			c.batch = append(c.batch, batchAxis{Axis: axis})
			continue
		}
		p := place(axis.Len, kernel.Len(i-batchRank), mode, c.settings.correlate)
		tapStride := kernel.Stride(i - batchRank)
		c.kernel.data = unsafe.Add(c.kernel.data, p.firstTap*tapStride*c.elementSize)
		// One tap mixes nothing along its axis, which joins the batch unless the filter would have none.
		if p.taps == 1 && (i > batchRank || c.paddedShape != nil) {
			c.batch = append(c.batch, batchAxis{Axis: axis})
			continue
		}
		c.kernel.add(p.taps, tapStride, 0, c.paddedLen)
		c.item.add(axis.Len, src.Stride(i), p.itemAt, c.paddedLen)
		c.result.add(dst.Len(i), dst.Stride(i), p.resultAt, c.paddedLen)
		if err := c.prependAxis(p.least); err != nil {
			return err
		}
	}
	c.formGroups()
	return nil
}

// prependAxis gives the padded item a new first axis, of a fast length.
func (c *convolution) prependAxis(least int) error {
	nextFast := fastLen
	if c.op == plan.RealFilter && c.paddedShape == nil {
		nextFast = fastRealLen
	}
	n, err := nextFast(least, c.settings.level)
	if err != nil {
		return err
	}
	if !addressable(c.paddedLen, n, c.elementSize) {
		return fmt.Errorf("%w: a padded item cannot be addressed", ErrTooLarge)
	}
	c.paddedShape, c.paddedLen = slices.Insert(c.paddedShape, 0, n), c.paddedLen*n
	return nil
}

// formGroups takes items that lie close together in the source.
func (c *convolution) formGroups() {
	const limitShare = 16 // under a tight limit, most of it is left to the filter
	slices.SortStableFunc(c.batch, func(a, b batchAxis) int { return cmp.Compare(abs(a.Src), abs(b.Src)) })
	room := int(min(groupBytes, c.settings.limit/limitShare)) / c.elementSize
	c.groups, c.groupLen = 1, c.paddedLen
	for i := range c.batch {
		a := &c.batch[i]
		a.pieceLen = min(max(room/c.groupLen, 1), a.Len)
		a.pieces = (a.Len + a.pieceLen - 1) / a.pieceLen
		c.groups, c.groupLen = c.groups*a.pieces, c.groupLen*a.pieceLen
	}
}

// group sets item and result to those of one group, and returns how many elements it stages.
func (c *convolution) group(index int, item, result *patch) (staged int) {
	*item = patch{c.item.data, c.item.at, append(item.loops[:0], c.item.loops...)}
	*result = patch{c.result.data, c.result.at, append(result.loops[:0], c.result.loops...)}
	staged = c.paddedLen
	for _, a := range c.batch {
		first := index % a.pieces * a.pieceLen
		count := min(a.pieceLen, a.Len-first)
		item.data = unsafe.Add(item.data, first*a.Src*c.elementSize)
		result.data = unsafe.Add(result.data, first*a.Dst*c.elementSize)
		item.add(count, a.Src, 0, staged)
		result.add(count, a.Dst, 0, staged)
		index, staged = index/a.pieces, staged*count
	}
	return staged
}
