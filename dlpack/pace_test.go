//go:build unix || windows

package dlpack

import (
	"runtime"
	"testing"

	"github.com/dlfft/dlfft/internal/pages"
)

func heldOutside() int64 {
	held, _ := pages.Mapped()
	return held
}

// collectionsDuring makes 640 MiB of tensors, and touches none of it.
func collectionsDuring(t *testing.T, finish func(*Tensor) error) uint32 {
	t.Helper()
	var before, after runtime.MemStats
	for cycles := 0; heldOutside() > 0; cycles++ { // what earlier tests dropped
		if cycles == 10000 {
			t.Fatal("the collector never released the dropped tensors")
		}
		runtime.GC()
	}
	runtime.ReadMemStats(&before)
	for range 10 {
		tensor, err := New(DTypeOf[uint8](), 64<<20)
		if err == nil {
			err = finish(tensor)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	runtime.ReadMemStats(&after)
	return after.NumForcedGC - before.NumForcedGC
}

func TestOnlyLargeTensorsThatPileUpStartTheCollector(t *testing.T) {
	if n := collectionsDuring(t, (*Tensor).Close); n != 0 {
		t.Errorf("%d collections for tensors that were closed", n)
	}
	if n := collectionsDuring(t, func(*Tensor) error { return nil }); n < 1 || n > 2 {
		t.Errorf("%d collections for tensors that were dropped, want 1 or 2", n)
	}
}
