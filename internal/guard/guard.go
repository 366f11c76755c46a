// Package guard gives tests memory between two inaccessible pages, so that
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
	var element T
	size, page := n*int(unsafe.Sizeof(element)), os.Getpagesize()
	memory := pages(t, (size/page+1)*page, page)
	if side == End {
		memory = memory[len(memory)-size:]
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), n)
}
