//go:build unix

package guard

import (
	"testing"

	"golang.org/x/sys/unix"
)

// stripes returns count runs of open usable bytes, each followed by a closed
// page. One more closed page lies before the first.
func stripes(t testing.TB, count, open, page int) []byte {
	t.Helper()
	mapping, err := unix.Mmap(-1, 0, page+count*(open+page), unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatalf("mapping %d runs of %d bytes: %v", count, open, err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(mapping); err != nil {
			t.Errorf("unmapping: %v", err)
		}
	})
	memory := mapping[page:]
	for i := range count {
		if err := unix.Mprotect(memory[i*(open+page):][:open], unix.PROT_READ|unix.PROT_WRITE); err != nil {
			t.Fatalf("opening %d bytes: %v", open, err)
		}
	}
	return memory
}
