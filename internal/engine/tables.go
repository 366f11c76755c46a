package engine

import (
	"math/cmplx"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/plan"
)

// A table is declared while programs are written, and filled only once the
// size of all of them is known to be within the limit.
type table struct {
	data [2]unsafe.Pointer // forward and inverse

	bytes        int64
	workingBytes int64 // needed only while it is filled
	fill         func() error
}

const indexBytes = 4

// declare returns the table of that name, which passes and tile sizes share.
func (c *compiler) declare(name string, bytes int64, fill func(*table) error) *table {
	if c.tables[name] == nil {
		t := &table{bytes: bytes}
		t.fill = func() error { return fill(t) }
		c.tables[name] = t
	}
	return c.tables[name]
}

func (c *compiler) indexTable(name string, n int, fill func([]int32)) *table {
	return c.declare(name, int64(n)*indexBytes, func(t *table) error {
		indices := make([]int32, n)
		fill(indices)
		t.data = [2]unsafe.Pointer{unsafe.Pointer(&indices[0]), unsafe.Pointer(&indices[0])}
		return nil
	})
}

// complexTable holds n entries going forward, and their conjugates going back.
func (c *compiler) complexTable(name string, n int, entry func(i int) complex128) *table {
	return c.declare(name, 2*int64(n)*int64(c.elemBytes), func(t *table) error {
		c.fillComplex(t, n, entry)
		return nil
	})
}

// spectrumTable is a complexTable made from the transform, in complex128, of the line that signal writes.
func (c *compiler) spectrumTable(name string, n int, signal func([]complex128), entry func([]complex128, int) complex128) *table {
	t := c.declare(name, 2*int64(n)*int64(c.elemBytes), func(t *table) error {
		problem := plan.Problem{Transform: []plan.Axis{{Len: n, Src: 1, Dst: 1}}, Double: true}
		transform, err := build(problem, c.level, noLimit, false)
		if err != nil {
			return err
		}
		line := make([]complex128, n)
		signal(line)
		data := unsafe.Pointer(&line[0])
		err = transform.Run(Call{Dst: data, Src: data, Items: 1, Scale: 1, Workers: 1})
		c.fillComplex(t, n, func(i int) complex128 { return entry(line, i) })
		return err
	})
	t.workingBytes = 4 * 16 * int64(n) // the line, its staging, and twiddles both ways
	return t
}

func (c *compiler) fillComplex(t *table, n int, entry func(int) complex128) {
	t.data = [2]unsafe.Pointer{kernel.Aligned(n * c.elemBytes), kernel.Aligned(n * c.elemBytes)}
	if c.elemBytes == 8 {
		fillBoth[complex64](t, n, entry)
	} else {
		fillBoth[complex128](t, n, entry)
	}
}

func fillBoth[C complex64 | complex128](t *table, n int, entry func(int) complex128) {
	forward, inverse := unsafe.Slice((*C)(t.data[0]), n), unsafe.Slice((*C)(t.data[1]), n)
	for i := range n {
		z := entry(i)
		forward[i], inverse[i] = C(z), C(cmplx.Conj(z))
	}
}
