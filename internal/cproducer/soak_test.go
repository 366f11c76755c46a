//go:build cgo && unix

package cproducer_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/cproducer"
)

var soakCycles = flag.Int("cycles", 40_000, "how many handles TestSoak imports after warming up")

const (
	soakThreads = 8
	soakSide    = 4
)

func TestSoakReleasesEveryHandleInFlatMemory(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	cycles := *soakCycles
	if testing.Short() {
		cycles /= 4
	}
	soak(t, seed, min(cycles, 20_000))
	made, deleted := cproducer.Counts()
	before := measureMemory()
	soak(t, seed+1, cycles)
	madeAfter, deletedAfter := cproducer.Counts()
	after := measureMemory()
	t.Logf("%d imports, %d deleter calls; bytes before %+v, after %+v", madeAfter-made, deletedAfter-deleted, before, after)

	// The allowances do not grow with the run: they cover the runtime's new
	// threads and caches. A leak of 16 bytes a cycle exceeds the heaps' by default.
	if after.goHeap-before.goHeap > 256<<10 || after.cHeap-before.cHeap > 256<<10 || after.resident-before.resident > 8<<20 {
		t.Error("memory grew")
	}
}

type memory struct{ goHeap, cHeap, resident int }

func measureMemory() memory {
	runtime.GC() // pools take two collections to empty
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return memory{int(stats.HeapAlloc), cproducer.HeapInUse(), residentBytes()}
}

// residentBytes is 0 outside Linux, and under sanitizers, which hold freed memory back.
func residentBytes() int {
	var size, resident int
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil && !sanitized {
		_, _ = fmt.Sscan(string(statm), &size, &resident)
	}
	return resident * os.Getpagesize()
}

// shelf passes references between threads: each is released by whoever next takes its slot.
type shelf [256]atomic.Pointer[func(*soaker) error]

type soaker struct {
	*rand.Rand
	shelf *shelf
}

func soak(t *testing.T, seed uint64, cycles int) {
	var shared shelf
	var threads sync.WaitGroup
	for thread := range soakThreads {
		threads.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			s := soaker{rand.New(rand.NewPCG(seed, uint64(thread))), &shared}
			for i := thread; i < cycles; i += soakThreads {
				if err := s.cycle(); err != nil {
					t.Errorf("cycle %d: %v", i, err)
					return
				}
			}
		})
	}
	threads.Wait()
	last := soaker{rand.New(rand.NewPCG(seed, soakThreads)), &shared}
	for slot := range shared {
		if err := last.swap(slot, nil); err != nil {
			t.Error(err)
		}
	}
	for collections := 0; ; collections++ {
		made, deleted := cproducer.Counts()
		if made == deleted {
			return
		}
		if deleted > made || collections == 1000 {
			t.Fatalf("%d imports, but %d deleter calls", made, deleted)
		}
		runtime.GC()
	}
}

func (s *soaker) oneIn(n int) bool { return s.IntN(n) == 0 }

func (s *soaker) swap(slot int, release *func(*soaker) error) error {
	if previous := s.shelf[slot].Swap(release); previous != nil {
		return (*previous)(s)
	}
	return nil
}

func (s *soaker) shelve(release func(*soaker) error) error {
	return s.swap(s.IntN(len(s.shelf)), &release)
}

// faults spoil a handle, so that its import or its transform fails.
var faults = []struct {
	spoil func(*spec)
	err   error
}{
	{func(s *spec) { s.Major, s.Legacy = 2, false }, dlpack.ErrVersion},
	{func(s *spec) { s.Shape[1] = -1 }, dlpack.ErrMalformed},
	{func(s *spec) { s.Strides = []int64{1 << 62, soakSide, 1} }, dlpack.ErrMalformed},
	{func(s *spec) { s.Flags, s.Legacy = cproducer.ReadOnly, false }, fft.ErrReadOnly},
	{func(s *spec) { s.DType = dlpack.DTypeOf[int64]() }, fft.ErrDType},
	{func(s *spec) { s.Device.Type = dlpack.CUDA }, fft.ErrDevice},
	{func(s *spec) { s.Strides = []int64{soakSide * soakSide, 0, 1} }, fft.ErrOverlap},
}

// cycle imports two planes, transforms an impulse in the first through a view, and exports that.
func (s *soaker) cycle() error {
	description := spec{Shape: []int64{2, soakSide, soakSide}, Bytes: 2 * soakSide * soakSide * 8, Legacy: s.oneIn(2)}
	var wantErr error
	if s.oneIn(5) {
		fault := faults[s.IntN(len(faults))]
		fault.spoil(&description)
		wantErr = fault.err
	}
	handle, data := cproducer.Malloc(description)
	height := complex(1+s.Float32(), 0)
	*(*complex64)(unsafe.Pointer(&data[0])) = height

	tensor, err := handle.Import()
	if err != nil {
		return expect(err, wantErr)
	}
	if s.oneIn(10) {
		_, err := tensor.Reshape(5, -1)
		if err := expect(err, dlpack.ErrLayout); err != nil {
			return err
		}
	}
	view, err := s.firstPlane(tensor, wantErr == nil)
	if err != nil {
		return err
	}
	if err := expect(fft.Forward2D(view), wantErr); err != nil {
		return err
	}
	if wantErr != nil {
		height = 0
	}
	exported, err := cproducer.Export(view, s.oneIn(2))
	if err == nil {
		err = s.shelve(func(s *soaker) error { return s.releaseExport(exported, height) })
	} else if exported.Legacy && view.ReadOnly() {
		err = expect(err, dlpack.ErrReadOnly)
	}
	return errors.Join(err,
		s.shelve(func(s *soaker) error { return s.releaseTensor(view, height) }),
		s.shelve(func(s *soaker) error { return s.releaseTensor(tensor, 0) }))
}

func expect(err, want error) error {
	if !errors.Is(err, want) {
		return fmt.Errorf("got error %v, want %v", err, want)
	}
	return nil
}

func (s *soaker) firstPlane(tensor *dlpack.Tensor, mayCopy bool) (*dlpack.Tensor, error) {
	plane, err := tensor.Slice(0, 0, 1, 1)
	if err != nil || s.oneIn(2) {
		return plane, err
	}
	defer func() { _ = plane.Close() }()
	if mayCopy && s.oneIn(4) {
		return plane.Copy() // Go memory, which an export must pin
	}
	return plane.Permute(0, 2, 1)
}

// releaseTensor first checks that every element is want, unless that is 0.
func (s *soaker) releaseTensor(tensor *dlpack.Tensor, want complex64) error {
	if want != 0 {
		err := dlpack.Read(tensor, func(e *dlpack.Elements[complex64]) error {
			for i, got := range e.All() {
				if *got != want {
					return fmt.Errorf("element %d is %v, want %v", i, *got, want)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if s.oneIn(100) {
		return nil // left to the collector
	}
	return errors.Join(tensor.Close(), tensor.Close(), expect(fft.Forward2D(tensor), dlpack.ErrClosed))
}

func (s *soaker) releaseExport(handle cproducer.Managed, want complex64) error {
	switch {
	case s.oneIn(100):
		if !handle.DeleteOnNewThread() {
			return errors.New("cannot start a thread")
		}
	case s.oneIn(2):
		handle.Delete()
	default:
		tensor, err := handle.Import()
		if err != nil {
			return err
		}
		return s.releaseTensor(tensor, want)
	}
	return nil
}
