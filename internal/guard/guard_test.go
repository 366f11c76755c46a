//go:build unix

package guard

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

func writeFaults(p *byte) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	*p = 1
	return false
}

func TestOnlyTheByteBeyondTheGuardedSideFaults(t *testing.T) {
	const n = 100
	for _, c := range []struct {
		side   Side
		index  int
		faults bool
	}{
		{Start, -1, true}, {Start, 0, false}, {Start, n - 1, false},
		{End, 0, false}, {End, n - 1, false}, {End, n, true},
	} {
		rows, pitch := Rows[byte](t, 3, n, c.side)
		for i, row := range [][]byte{Slice[byte](t, n, c.side), rows, rows[pitch:], rows[2*pitch:]} {
			if got := writeFaults((*byte)(unsafe.Add(unsafe.Pointer(&row[0]), c.index))); got != c.faults {
				t.Errorf("%+v, slice %d: faulted = %v", c, i, got)
			}
		}
	}
}
