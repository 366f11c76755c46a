//go:build unix

package guard

import (
	"testing"

	"golang.org/x/sys/unix"
)

func pages(t testing.TB, size, page int) []byte {
	t.Helper()
	mapping, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatalf("mapping %d bytes: %v", size, err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(mapping); err != nil {
			t.Errorf("unmapping: %v", err)
		}
	})
	inner := mapping[page : page+size]
	if err := unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatalf("opening %d bytes: %v", size, err)
	}
	return inner
}
