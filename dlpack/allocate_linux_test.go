//go:build !race && !asan && amd64

package dlpack_test

import (
	"syscall"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

// Sanitizers reserve terabytes of addresses, so they cannot run under this limit.
func TestSystemsRefusalIsAnError(t *testing.T) {
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &before); err != nil {
		t.Fatal(err)
	}
	setLimit := func(bytes uint64) {
		if err := syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: bytes, Max: before.Max}); err != nil {
			t.Fatal(err)
		}
	}
	setLimit(min(before.Cur, 1<<38))
	defer setLimit(before.Cur)
	wantError(t, failure(dlpack.New(dlpack.DTypeOf[uint8](), 1<<39)), dlpack.ErrTooLarge, "cannot allocate memory")
}
