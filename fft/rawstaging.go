package fft

// What the engine cannot do where it lies goes through a buffer: split parts, a transform in
// place whose strides differ, and a plain copy. Each chunk of the batch is gathered there,
// transformed in place, and scattered. Real rows are padded in the buffer.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/rawplan"
	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

const (
	// chunkBytes leaves room for a transform's scratch in the smallest second-level cache.
	chunkBytes = 128 << 10
	// mostChunks bounds how many of those workers take at once.
	mostChunks = 64
	everything = math.MaxFloat64
	// copyTile is the side of the squares in which a copy transposes: a few cache lines, whose rows all stay in cache.
	copyTile = 32
)

type staging struct {
	dst, src    *rawSide
	kernels     *kernel.Set
	bytes       float64        // a float, so that no layout overflows it
	item, batch []strided.Axis // of a chunk in the buffer, in elements

	// The caller's arrays are cut along one axis, within some loops. Those strides are in bytes.
	along strided.Axis
	outer []strided.Axis
	size  int

	// The copies for a chunk of that size, and for the last, which may be shorter.
	// What it leaves of the one before is transformed again, and then ignored.
	in, out [2]copying
}

// stage takes chunks of about that many bytes, and of at least one item.
func (p *rawPlan) stage(chunk float64) *staging {
	sealed, _ := simd.Kernels(p.settings.level, isDoubleType(p.Src)) // the level has been checked
	s := &staging{dst: &p.dst, src: &p.src, kernels: kernel.Open(sealed), along: strided.Single, size: 1}
	element := max(p.op.Source.ElementSize(isDoubleType(p.Src)), p.op.Result.ElementSize(isDoubleType(p.Src)))

	var batch []strided.Axis
	for _, a := range p.Batch {
		batch = append(batch, strided.Axis{Len: a.Len, Src: a.Src * p.src.unit, Dst: a.Dst * p.dst.unit})
	}
	batch = strided.Merged(batch)
	inner, room := 0, chunk/float64(element)/points(problemAxes(p.Item))
	for ; inner < len(batch) && float64(batch[inner].Len) <= room; inner++ {
		room /= float64(batch[inner].Len)
	}
	if inner < len(batch) {
		s.along, s.outer = batch[inner], batch[inner+1:]
		most := max(1, int(room), kernel.LineBytes/abs(s.along.Dst)) // so that no cache line is visited twice
		chunks := (s.along.Len + most - 1) / most
		s.size = (s.along.Len + chunks - 1) / chunks
	}

	// The chunk's axes, with their strides in the caller's arrays. The cut one comes last.
	var axes []strided.Axis
	for i, a := range p.Item {
		axes = append(axes, strided.Axis{Len: a.Len, Src: p.src.extents[i].stride, Dst: p.dst.extents[i].stride})
	}
	s.layOut(slices.Concat(axes, batch[:inner], []strided.Axis{s.along.Every(1, s.size)}), len(p.Item), element)
	return s
}

// layOut gives the buffer the destination's order, but for a halved axis, which must be contiguous.
func (s *staging) layOut(axes []strided.Axis, rank, element int) {
	halved, order := -1, make([]int, len(axes))
	if s.dst.format != s.src.format {
		halved = rank - 1
	}
	for i := range order {
		order[i] = i
	}
	place := func(i int) int {
		if i == halved {
			return -1
		}
		return abs(axes[i].Dst)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(place(a), place(b)) })

	in, out, within := slices.Clone(axes), slices.Clone(axes), make([]strided.Axis, len(axes))
	srcBytes, dstBytes := s.src.elementBytes(), s.dst.elementBytes()
	s.bytes = float64(element)
	for _, i := range order {
		n := axes[i].Len
		in[i].Len, out[i].Len = s.src.format.Length(n, i == halved), s.dst.format.Length(n, i == halved)
		if in[i].Dst, out[i].Src = int(s.bytes), int(s.bytes); i == halved {
			in[i].Dst, out[i].Src = srcBytes, dstBytes
		}
		within[i] = rawAxis(n, out[i].Src/dstBytes, in[i].Dst/srcBytes)
		s.bytes *= float64(plan.HalfSpectrum.Length(n, i == halved))
	}
	s.item, s.batch = within[:rank], slices.DeleteFunc(within[rank:], func(a strided.Axis) bool { return a.Len == 1 })
	for i, n := range [...]int{s.size, (s.along.Len-1)%s.size + 1} {
		in[len(in)-1].Len, out[len(out)-1].Len = n, n
		s.in[i], s.out[i] = newCopying(in), newCopying(out)
	}
}

func (s *rawSide) elementBytes() int { return s.format.ElementSize(s.partBytes == 8) }

// isWhole reports whether all is read before anything is written.
func (s *staging) isWhole() bool { return s.size == s.along.Len && len(s.outer) == 0 }

func (s *staging) String() string {
	chunks := (s.along.Len + s.size - 1) / s.size * strided.Volume(s.outer)
	return fmt.Sprintf("copy through a buffer of %.0f bytes, in %d chunks", s.bytes, chunks)
}

func (s *staging) run(lease engine.Lease, r *route, dst, src rawplan.Array) {
	buffer := lease.Buffer()
	strided.Walk(s.outer, 0, 0, func(from, to int) bool {
		for at := 0; at < s.along.Len; at += s.size {
			which := 0
			if at+s.size > s.along.Len {
				which = 1
			}
			if r.transform == nil && s.dst.isComplex() && !s.src.isComplex() {
				strided.Clear(buffer, []strided.Axis{{Len: int(s.bytes), Dst: 1}}, 1) // for the imaginary parts
			}
			s.gather(lease, &s.in[which], moved(src, from+at*s.along.Src))
			if r.transform != nil {
				r.runOn(lease, buffer, buffer)
			}
			s.scatter(lease, &s.out[which], moved(dst, to+at*s.along.Dst))
		}
		return true
	})
}

func moved(a rawplan.Array, bytes int) rawplan.Array {
	if a.Real = unsafe.Add(a.Real, bytes); a.Imag != nil {
		a.Imag = unsafe.Add(a.Imag, bytes)
	}
	return a
}

func (s *staging) gather(lease engine.Lease, c *copying, src rawplan.Array) {
	part, isSplit := s.src.partBytes, s.src.isSplit(src)
	c.eachRow(func(from, to int, row strided.Axis) {
		numbers, parts := unsafe.Add(lease.Buffer(), to), moved(src, from)
		if !isSplit {
			strided.Copy(numbers, parts.Real, []strided.Axis{row}, s.src.elementBytes())
			return
		}
		done := 0
		if row.Src == part && row.Dst == 2*part {
			done = lease.Pack(s.kernels, numbers, parts.Real, parts.Imag, row.Len)
		}
		if row.Len -= done; row.Len > 0 {
			numbers, parts = unsafe.Add(numbers, done*row.Dst), moved(parts, done*row.Src)
			strided.Copy(numbers, parts.Real, []strided.Axis{row}, part)
			strided.Copy(unsafe.Add(numbers, part), parts.Imag, []strided.Axis{row}, part)
		}
	})
}

func (s *staging) scatter(lease engine.Lease, c *copying, dst rawplan.Array) {
	part, isSplit := s.dst.partBytes, s.dst.isSplit(dst)
	c.eachRow(func(from, to int, row strided.Axis) {
		numbers, parts := unsafe.Add(lease.Buffer(), from), moved(dst, to)
		if !isSplit {
			strided.Copy(parts.Real, numbers, []strided.Axis{row}, s.dst.elementBytes())
			return
		}
		done := 0
		if row.Dst == part && row.Src == 2*part {
			done = lease.Unpack(s.kernels, numbers, parts.Real, parts.Imag, row.Len)
		}
		if row.Len -= done; row.Len > 0 {
			numbers, parts = unsafe.Add(numbers, done*row.Src), moved(parts, done*row.Dst)
			strided.Copy(parts.Real, numbers, []strided.Axis{row}, part)
			strided.Copy(parts.Imag, unsafe.Add(numbers, part), []strided.Axis{row}, part)
		}
	})
}

// A copying goes along the rows of its destination. If those of its source
// lie along another axis, the column, it goes in squares of the two.
type copying struct {
	row, column strided.Axis
	others      []strided.Axis
}

func newCopying(axes []strided.Axis) (c copying) {
	c.row, c.others = strided.Take(strided.Merged(axes), 0)
	nearest, least := len(c.others), abs(c.row.Src)
	for i, a := range c.others {
		if abs(a.Src) < least {
			nearest, least = i, abs(a.Src)
		}
	}
	c.column, c.others = strided.Take(c.others, nearest)
	return c
}

func (c *copying) eachRow(visit func(from, to int, row strided.Axis)) {
	width := c.row.Len
	if c.column.Len > 1 {
		width = copyTile
	}
	strided.Walk(c.others, 0, 0, func(from, to int) bool {
		for top := 0; top < c.column.Len; top += copyTile {
			for left := 0; left < c.row.Len; left += width {
				for i := top; i < min(top+copyTile, c.column.Len); i++ {
					visit(from+i*c.column.Src+left*c.row.Src, to+i*c.column.Dst+left*c.row.Dst, c.row.Every(1, min(width, c.row.Len-left)))
				}
			}
		}
		return true
	})
}
