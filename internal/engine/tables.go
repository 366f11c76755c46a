package engine

import (
	"math/cmplx"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/solver"
)

// A table is declared while programs are written, and filled only once the
// size of all of them is known to be within the limit.
type table struct {
	data [2]unsafe.Pointer // forward and inverse

	bytes, workingBytes int64 // the second only while it is filled
	fill                func(at unsafe.Pointer) error
}

const indexBytes = 4

// declare returns the table of that name, which leaves share.
func (c *compiler) declare(name string, t *table) *table {
	if c.tables[name] == nil {
		c.tables[name] = t
	}
	return c.tables[name]
}

// wholeLines rounds up to cache lines, and leaves room for the spare element that a kernel may read.
func wholeLines(bytes int64) int64 { return (bytes/kernel.LineBytes + 2) * kernel.LineBytes }

func (c *compiler) tableBytes() (held, filling int64) {
	for _, t := range c.tables {
		held, filling = held+t.bytes, max(filling, t.workingBytes)
	}
	return held, filling
}

// fillTables puts all tables in one block.
func (c *compiler) fillTables() (*pages.Block, error) {
	bytes, _ := c.tableBytes()
	block, err := Allocate(int(bytes), "tables")
	if err != nil {
		return nil, err
	}
	offset := 0
	for _, t := range c.tables {
		if err := t.fill(unsafe.Add(block.Data, offset)); err != nil {
			block.Free()
			return nil, err
		}
		t.fill, offset = nil, offset+int(t.bytes)
	}
	return block, nil
}

// recordTable holds n records of that many bytes, for both directions.
func (c *compiler) recordTable(name string, n, bytes int, fill func(i int, r tableRecord)) *table {
	t := &table{bytes: wholeLines(int64(n) * int64(bytes))}
	t.fill = func(at unsafe.Pointer) error {
		t.data = [2]unsafe.Pointer{at, at}
		for i := range n {
			fill(i, tableRecord{unsafe.Add(at, i*bytes), c.elemBytes / 2})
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
	if at := unsafe.Add(r.at, start+i*r.realBytes); r.realBytes == 4 {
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

// entries is the complex numbers of a table. If signal is not nil, they are
// made from the transform, in complex128, of the line that it writes.
type entries struct {
	name   string
	n      int
	signal func(line []complex128)
	entry  func(spectrum []complex128, i int) complex128
	back   func(i int, forward complex128) complex128 // the entry going back, if not the conjugate
}

func entriesOf(name string, n int, entry func(i int) complex128) entries {
	return entries{name: name, n: n, entry: func(_ []complex128, i int) complex128 { return entry(i) }}
}

// twiddleTable holds entries going forward, and their conjugates going back.
func (c *compiler) twiddleTable(e entries) *table { return c.complexTable(e.name, e, 2) }

// factorTable holds them once, for the kernels that conjugate their own factors going back.
func (c *compiler) factorTable(e entries) *table { return c.complexTable(e.name+" once", e, 1) }

// splitTable holds each vector of n twiddles as two, of (re, re) and of (−im, im), which a product needs no shuffle for.
func (c *compiler) splitTable(name string, n int, twiddle func(i int) complex128) *table {
	lanes := c.lanes
	isReal := func(i int) bool { return i/lanes%2 == 0 }
	e := entriesOf(name, 2*n, func(i int) complex128 {
		w := twiddle(i/(2*lanes)*lanes + i%lanes)
		if isReal(i) {
			return complex(real(w), real(w))
		}
		return complex(-imag(w), imag(w))
	})
	e.back = func(i int, z complex128) complex128 {
		if isReal(i) {
			return z
		}
		return -z
	}
	return c.twiddleTable(e)
}

func (c *compiler) complexTable(name string, e entries, copies int64) *table {
	each := wholeLines(int64(e.n) * int64(c.elemBytes))
	t := &table{bytes: copies * each}
	if e.signal != nil {
		t.workingBytes = 5 * 16 * int64(e.n) / 2 // the line, as much scratch, and their small tables
	}
	t.fill = func(at unsafe.Pointer) error {
		t.data = [2]unsafe.Pointer{at, unsafe.Add(at, (copies-1)*each)}
		return c.withSpectrum(e, func(spectrum []complex128) {
			if c.elemBytes == 8 {
				fillAs[complex64](t, e, spectrum)
			} else {
				fillAs[complex128](t, e, spectrum)
			}
		})
	}
	return c.declare(name, t)
}

func fillAs[C complex64 | complex128](t *table, e entries, spectrum []complex128) {
	forward, inverse := unsafe.Slice((*C)(t.data[0]), e.n), unsafe.Slice((*C)(t.data[1]), e.n)
	for i := range e.n {
		z := e.entry(spectrum, i)
		if inverse[i] = C(cmplx.Conj(z)); e.back != nil {
			inverse[i] = C(e.back(i, z))
		}
		forward[i] = C(z) // last, as the two may be one
	}
}

func (c *compiler) withSpectrum(e entries, use func([]complex128)) error {
	if e.signal == nil {
		use(nil)
		return nil
	}
	problem := &solver.Problem{Chain: *solver.ComplexChain, Double: true, Item: []axis{over(e.n, 1, 1, 0)}}
	transform, err := build(problem, c.cpu.Level, noLimit, func(c *compiler) (*Transform, error) { return c.compile(noLimit) })
	if err != nil {
		return err
	}
	defer transform.tables.Free()
	block, err := Allocate(16*e.n, "a table's spectrum")
	if err != nil {
		return err
	}
	defer block.Free()
	line := unsafe.Slice((*complex128)(block.Data), e.n)
	e.signal(line)
	if err = transform.Run(&Call{Dst: block.Data, Src: block.Data, Scale: 1, Workers: 1}); err == nil {
		use(line)
	}
	return err
}
