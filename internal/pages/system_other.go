//go:build !unix && !windows

package pages

import (
	"errors"
	"unsafe"
)

// fromSystem has only Go's heap to draw on, so a low limit stands in for the system's refusal.
func fromSystem(size int) (data unsafe.Pointer, free func(), err error) {
	if size > 512<<20 {
		return nil, nil, errors.New("the limit on this system is 512 MiB")
	}
	return FromHeap(size), func() {}, nil
}
