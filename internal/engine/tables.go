package engine

import (
	"math/cmplx"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A table is declared while programs are written, and filled only once the
// size of all of them is known to be within the limit.
type table struct {
	data [2]unsafe.Pointer // forward and inverse

	// A directed table has a copy for each direction in which it is read. Any other has only the first, for both.
	isDirected bool
	copies     [2]need

	bytes, workingBytes int64                            // of one copy, and more while it is filled
	fill                func(at [2]unsafe.Pointer) error // writes the copies that are not nil
}

// A need says when a copy of a table is filled.
type need int

const (
	never      need = iota
	onReversal      // before the first call that reverses the transform, which may never come
	atOnce
)

var oneCopy = [2]need{atOnce, never}

const indexBytes = 4

// declare returns the table of that name. All leaves and transforms with the same
// kernels share it, so the name has to say everything that its contents depend on.
func (c *compiler) declare(name string, t *table) *table {
	if c.tables[name] == nil {
		c.tables[name] = t
	}
	return c.tables[name]
}

// A callDirection is 0 going forward and 1 going back.
type callDirection struct {
	usual        int
	isReversible bool // by the call
}

// noteDirections gives a statement's table the copies that it may read.
func (c *compiler) noteDirections(s *statement, _ float64) {
	if s.table == nil || !s.table.isDirected {
		return
	}
	usual := c.direction.usual ^ s.inverse
	s.table.copies[usual] = atOnce
	if !c.direction.isReversible {
		return
	}
	reversed := &s.table.copies[1-usual]
	*reversed = max(*reversed, onReversal)
	if s.table.workingBytes > 0 { // which the system could refuse
		*reversed = atOnce
	}
}

// wholeLines rounds up to cache lines, and leaves room for the spare element that a kernel may read.
func wholeLines(bytes int64) int64 { return (bytes/kernel.LineBytes + 2) * kernel.LineBytes }

func (c *compiler) tableBytes() (held, filling int64) {
	for _, t := range c.tables {
		for _, need := range t.copies {
			if need != never {
				held += t.bytes
			}
		}
		filling = max(filling, t.workingBytes)
	}
	return held, filling
}

// recordTable holds n records of that many bytes, for both directions.
func (c *compiler) recordTable(name string, n, bytes int, fill func(i int, r tableRecord)) *table {
	t := &table{copies: oneCopy, bytes: wholeLines(int64(n) * int64(bytes))}
	t.fill = func(at [2]unsafe.Pointer) error {
		for i := range n {
			fill(i, tableRecord{unsafe.Add(at[0], i*bytes), c.elemBytes / 2})
		}
		return nil
	}
	return c.declare(name, t)
}

// A tableRecord is int32 places, and then numbers from some byte on.
type tableRecord struct {
	at        unsafe.Pointer
	realBytes int
}

func (r tableRecord) setPlaces(first int, places ...int) {
	for i, p := range places {
		*(*int32)(unsafe.Add(r.at, (first+i)*indexBytes)) = int32(p)
	}
}

func (r tableRecord) setReal(start, i int, x float64) {
	at := unsafe.Add(r.at, start+i*r.realBytes)
	if r.realBytes == 4 {
		*(*float32)(at) = float32(x)
	} else {
		*(*float64)(at) = x
	}
}

func (r tableRecord) setComplex(start, i int, z complex128) {
	r.setReal(start, 2*i, real(z))
	r.setReal(start, 2*i+1, imag(z))
}

func (c *compiler) indexTable(name string, n int, fill func([]int32)) *table {
	return c.recordTable(name, 1, n*indexBytes, func(_ int, r tableRecord) { fill(unsafe.Slice((*int32)(r.at), n)) })
}

// entries is the complex numbers of a table. They are written in rows, which spares each its own call and divisions.
type entries struct {
	name     string
	n, width int // in all, and in each row but the last
	write    func(row int, to []complex128)

	back     func(i int, forward complex128) complex128 // the entry going back, if not the conjugate
	spectrum *tableSpectrum                             // if write reads one
}

// usualRow is the width of rows where the entries have no structure of their own.
const usualRow = 64

func entriesInRows(name string, rows, width int, write func(row int, to []complex128)) entries {
	return entries{name: name, n: rows * width, width: width, write: write}
}

func entriesOf(name string, n int, entry func(i int) complex128) entries {
	return entries{name: name, n: n, width: usualRow, write: func(row int, to []complex128) {
		for i := range to {
			to[i] = entry(row*usualRow + i)
		}
	}}
}

// twiddleTable holds entries going forward, and their conjugates going back.
func (c *compiler) twiddleTable(e entries) *table { return c.complexTable(e.name, e, true) }

// factorTable holds them once, for the kernels that conjugate their own factors going back.
func (c *compiler) factorTable(e entries) *table { return c.complexTable(e.name+" once", e, false) }

// splitTable holds each vector of twiddles as two, of (re, re) and of (−im, im), which a product needs no shuffle for.
// The twiddles' rows must be whole vectors.
func (c *compiler) splitTable(twiddles entries) *table {
	lanes := c.lanes
	isReal := func(i int) bool { return i&lanes == 0 }
	e := entries{name: "split " + twiddles.name, n: 2 * twiddles.n, width: 2 * twiddles.width}
	e.write = func(row int, to []complex128) {
		from := to[len(to)/2:] // each is read before its place is written
		twiddles.write(row, from)
		for start := 0; start < len(from); start += lanes {
			for lane, w := range from[start : start+lanes] {
				to[2*start+lane] = complex(real(w), real(w))
				to[2*start+lanes+lane] = complex(-imag(w), imag(w))
			}
		}
	}
	e.back = func(i int, z complex128) complex128 {
		if isReal(i) {
			return z
		}
		return -z
	}
	return c.twiddleTable(e)
}

func (c *compiler) complexTable(name string, e entries, isDirected bool) *table {
	if known := c.tables[name]; known != nil {
		return known
	}
	t := &table{isDirected: isDirected, bytes: wholeLines(int64(e.n) * int64(c.elemBytes))}
	if !isDirected {
		t.copies = oneCopy
	}
	if e.spectrum != nil {
		t.workingBytes = e.spectrum.workingBytes()
	}
	fill := fillAs[complex128]
	if c.elemBytes == 8 {
		fill = fillAs[complex64]
	}
	t.fill = func(at [2]unsafe.Pointer) error {
		if e.spectrum != nil {
			return e.spectrum.compute(c.cpu.Level, func() { fill(at, e) })
		}
		fill(at, e)
		return nil
	}
	return c.declare(name, t)
}

func fillAs[C complex64 | complex128](at [2]unsafe.Pointer, e entries) {
	buffer := make([]complex128, min(e.width, e.n))
	for row := 0; row*e.width < e.n; row++ {
		first := row * e.width
		values := buffer[:min(e.width, e.n-first)]
		e.write(row, values)
		if at[0] != nil {
			forward := unsafe.Slice((*C)(at[0]), e.n)[first:]
			for i, z := range values {
				forward[i] = C(z)
			}
		}
		if at[1] != nil {
			inverse := unsafe.Slice((*C)(at[1]), e.n)[first:]
			for i, z := range values {
				inverse[i] = C(e.goingBack(first+i, z))
			}
		}
	}
}

func (e *entries) goingBack(i int, forward complex128) complex128 {
	if e.back != nil {
		return e.back(i, forward)
	}
	return cmplx.Conj(forward)
}
