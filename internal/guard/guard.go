// Package guard gives tests memory between inaccessible pages, so that
// reading or writing past either end faults. Systems without Unix memory
// mapping get ordinary memory.
package guard

import (
	"os"
	"testing"
	"unsafe"
)

// Side says which end of a slice touches an inaccessible page.
type Side int

// The sides.
const (
	Start Side = iota
	End
)

// Slice returns n zero elements, which must hold no pointers. They are valid until the test ends.
func Slice[T any](t testing.TB, n int, side Side) []T {
	t.Helper()
	data, _ := Rows[T](t, 1, n, side)
	return data
}

// Rows is like [Slice] for several rows of n elements, each against a page of
// its own. Row i is data[i*pitch:][:n]; the rest of data must not be touched.
func Rows[T any](t testing.TB, rows, n int, side Side) (data []T, pitch int) {
	t.Helper()
	var element T
	size, page := int(unsafe.Sizeof(element)), os.Getpagesize()
	open := (n*size/page + 1) * page
	memory := stripes(t, rows, open, page)
	if side == End {
		memory = memory[open-n*size:]
	}
	pitch = (open + page) / size
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), (rows-1)*pitch+n), pitch
}
