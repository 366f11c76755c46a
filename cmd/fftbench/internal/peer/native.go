//go:build (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package peer

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/ebitengine/purego"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// Neither library has a centred transform, and MKL's DFTI has no cosine or sine transform.
var (
	fftwOps = slices.DeleteFunc(workload.Ops(), func(op workload.Op) bool { return op == workload.Centered })
	mklOps  = slices.DeleteFunc(slices.Clone(fftwOps), workload.Op.IsTrig)
)

// shared is a C library that was loaded at run time.
type shared struct {
	handle  uintptr
	missing error // about the first symbol that was not found
}

// load opens the first that it can of a library's usual file names. A place,
// if given, is the library's file or folder, and replaces the loader's path.
func load(place, stem string, versions ...string) (*shared, error) {
	files := fileNames(stem, versions)
	if place != "" {
		info, err := os.Stat(place)
		if err != nil {
			return nil, err
		}
		if place, err = filepath.Abs(place); err != nil {
			return nil, err
		}
		for i, file := range files {
			files[i] = filepath.Join(place, file)
		}
		if !info.IsDir() {
			files = []string{place}
		}
	}
	var first error
	for _, file := range files {
		handle, err := openShared(file)
		if err == nil {
			return &shared{handle: handle}, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func fileNames(stem string, versions []string) []string {
	var files []string
	for _, version := range append(versions, "") {
		switch runtime.GOOS {
		case "windows":
			files = append(files, stem+version+".dll")
		case "darwin":
			files = append(files, "lib"+stem+version+".dylib")
		default:
			files = append(files, "lib"+stem+".so"+version)
		}
	}
	return files
}

func (s *shared) symbol(name string) uintptr {
	address, err := findSymbol(s.handle, name)
	if err != nil {
		s.missing = cmp.Or(s.missing, fmt.Errorf("the library has no %s", name))
	}
	return address
}

// bind points a Go function variable at a symbol.
func (s *shared) bind(function any, name string) {
	if address := s.symbol(name); address != 0 {
		purego.RegisterFunc(function, address)
	}
}

// caller is the cheapest way to call a C function with the same arguments again and again.
func caller(function uintptr, arguments ...uintptr) func() uintptr {
	return func() uintptr {
		result, _, _ := purego.SyscallN(function, arguments...)
		return result
	}
}

// foreign is what a planner needs to hand Go's memory to C.
type foreign struct {
	pinned   *runtime.Pinner
	crossing time.Duration
	trivial  func() uintptr
}

// newForeign takes a C function that does next to nothing, and its arguments.
func newForeign(trivial uintptr, arguments ...uintptr) foreign {
	call := caller(trivial, arguments...)
	return foreign{new(runtime.Pinner), crossingTime(call), call}
}

// crossed makes a step of a function that calls C once.
func (f foreign) crossed(run func() error) Step {
	slowdown := func() float64 { return float64(crossingTime(f.trivial)) / float64(max(f.crossing, 1)) }
	return Step{Run: run, Overhead: f.crossing, Slowdown: slowdown}
}

// address stays valid until the planner unpins.
func (f foreign) address(a workload.Array) uintptr {
	f.pinned.Pin(a.Data())
	return uintptr(a.Data())
}

// step calls a C function that cannot fail.
func (f foreign) step(function uintptr, arguments ...uintptr) Step {
	call := caller(function, arguments...)
	run := func() error {
		call()
		return nil
	}
	return f.crossed(run)
}

// crossingTime times a C function that does next to nothing. A C program would
// not pay that much for a call, so it is not charged to the peer.
func crossingTime(trivial func() uintptr) time.Duration {
	const rounds, calls = 9, 200
	best := time.Duration(math.MaxInt64)
	for range rounds {
		start := time.Now()
		for range calls {
			trivial()
		}
		best = min(best, time.Since(start)/calls)
	}
	return best
}
