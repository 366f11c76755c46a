//go:build cgo && unix

package dlpack_test

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
)

// The memory of these tensors is never touched.
const pacedTensors, pacedBytes = 100, 8 << 20

// collectionsOver opens and closes each tensor, and has finish deal with a view of it.
func collectionsOver(t *testing.T, open func() (*dlpack.Tensor, error), finish func(*dlpack.Tensor) error) uint32 {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range pacedTensors {
		tensor, err := open()
		if err != nil {
			t.Fatal(err)
		}
		view, err := tensor.Slice(0, 0, 1, 1)
		if err != nil || tensor.Close() != nil || finish(view) != nil {
			t.Fatal("a view failed:", err)
		}
	}
	runtime.ReadMemStats(&after)
	return after.NumForcedGC - before.NumForcedGC
}

func TestForgottenViewsOfOthersMemoryStartTheCollector(t *testing.T) {
	memory := make([]byte, pacedBytes)
	var handles []*cproducer.Handle
	var releases atomic.Int32
	for name, way := range map[string]struct {
		open     func() (*dlpack.Tensor, error)
		released func() int
	}{
		"Import": {
			func() (*dlpack.Tensor, error) {
				handles = append(handles, cproducer.New(t, spec{Shape: []int64{pacedBytes / 8}, Bytes: pacedBytes}))
				return handles[len(handles)-1].Import()
			},
			func() (n int) {
				for _, h := range handles {
					n += h.Deletes()
				}
				return n
			},
		},
		"Wrap": {
			func() (*dlpack.Tensor, error) {
				return dlpack.Wrap(memory, dlpack.DTypeOf[uint8](), 0, []int{pacedBytes}, nil, func() { releases.Add(1) })
			},
			func() int { return int(releases.Load()) },
		},
	} {
		await := func(want int, meanwhile func()) {
			for start := time.Now(); way.released() < want; meanwhile() {
				if time.Since(start) > time.Minute {
					t.Fatalf("%s: %d tensors were released, want %d", name, way.released(), want)
				}
			}
		}
		debug.FreeOSMemory() // so that the heap's goal is small
		if n := collectionsOver(t, way.open, (*dlpack.Tensor).Close); n != 0 {
			t.Errorf("%s: %d collections for views that were closed", name, n)
		}
		if n := collectionsOver(t, way.open, func(*dlpack.Tensor) error { return nil }); n < 1 || n > 3 {
			t.Errorf("%s: %d collections for views that were dropped, want 1 to 3", name, n)
		}
		await(pacedTensors+pacedTensors/4, runtime.Gosched)
		await(2*pacedTensors, runtime.GC)
	}
}
