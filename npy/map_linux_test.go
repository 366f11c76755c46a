package npy_test

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/npy"
)

// checkHeld counts the process's mappings and descriptors of a file.
func checkHeld(t *testing.T, when, path string, wantMappings, wantDescriptors int) {
	t.Helper()
	path, err := filepath.EvalSymlinks(path)
	must(t, err)
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	links, err := filepath.Glob("/proc/self/fd/*")
	must(t, err)
	mappings, descriptors := strings.Count(string(maps), path), 0
	for _, link := range links {
		if target, _ := os.Readlink(link); target == path {
			descriptors++
		}
	}
	if mappings != wantMappings || descriptors != wantDescriptors {
		t.Errorf("%s: %d mappings and %d descriptors, want %d and %d", when, mappings, descriptors, wantMappings, wantDescriptors)
	}
}

func TestAFileIsUnmappedAfterItsLastUser(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // the collector would hide a leak
	for descriptors, open := range []func(string) (*dlpack.Tensor, error){npy.Map, npy.MapWritable} {
		for _, fortran := range []string{"False", "True"} {
			path := onDisk(t, fileOf(1, dictionary("|u1", fortran, "(2, 2)"), 1, 2, 3, 4))
			tensor := opened(t)(open(path))
			view := opened(t)(tensor.Slice(0, 1, 2, 1))
			must(t, tensor.Close())
			must(t, tensor.Close())
			checkHeld(t, "with a view", path, 1, descriptors)
			must(t, dlpack.Read(view, func(e *dlpack.Elements[uint8]) error {
				must(t, view.Close())
				checkHeld(t, "during a borrow", path, 1, descriptors)
				if got := *e.At(0, 1); got != 4 {
					t.Errorf("the last element is %d", got)
				}
				return nil
			}))
			checkHeld(t, "at the end", path, 0, 0)
		}
	}
}

func TestLoadingAndRefusingHoldNothing(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	mark, _ := foreignOrder()
	for _, content := range [][]byte{nil, ofShape("(9,)"), fileOf(1, dictionary(mark+"i2", "False", "()"), 0, 1)} {
		path := onDisk(t, content)
		for _, open := range []func(string) (*dlpack.Tensor, error){npy.Load, npy.Map, npy.MapWritable} {
			_, _ = open(path)
		}
		checkHeld(t, strconv.Quote(string(content)), path, 0, 0)
	}
}

func TestALargeFileIsMappedWithoutACopy(t *testing.T) {
	const size = 1 << 29
	header := fileOf(1, dictionary("|u1", "False", "("+strconv.Itoa(size)+",)"))
	path := onDisk(t, header)
	must(t, os.Truncate(path, int64(len(header))+size)) // which takes no room on the disk
	before := allocated()
	mapped := opened(t)(npy.Map(path))
	checkTensor(t, opened(t)(mapped.Slice(0, size-1, size, 1)), []int{1}, []uint8{0})
	if spent := allocated() - before; spent > 1<<20 {
		t.Errorf("allocated %d bytes", spent)
	}
}

func TestAMappedFileCanBeSavedOver(t *testing.T) {
	path := onDisk(t, fileOf(1, dictionary("|u1", "False", "(3,)"), 1, 2, 3))
	old := opened(t)(npy.Map(path))
	must(t, npy.Save(path, opened(t)(old.Slice(0, 2, -1, -2))))
	checkTensor(t, old, []int{3}, []uint8{1, 2, 3})
	checkTensor(t, opened(t)(npy.Load(path)), []int{2}, []uint8{3, 1})
}

func TestAPipeIsRefusedWithoutBlocking(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	_, err := npy.Load(path)
	for _, err := range []error{err, npy.Save(path, opened(t)(dlpack.FromSlice(counting(1))))} {
		if err == nil || !strings.Contains(err.Error(), "not a regular file") {
			t.Errorf("got %v", err)
		}
	}
}
