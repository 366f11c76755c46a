package npy_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/npy"
)

var seed = flag.Uint64("seed", 1, "seed of the random tests")

const canMap = runtime.GOARCH != "wasm"

func newRandom(t *testing.T) *rand.Rand {
	t.Logf("-seed %d", *seed)
	return rand.New(rand.NewPCG(*seed, 0))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// opened takes the results of a call that must give a tensor, and closes that after the test.
func opened(t *testing.T) func(*dlpack.Tensor, error) *dlpack.Tensor {
	return func(tensor *dlpack.Tensor, err error) *dlpack.Tensor {
		t.Helper()
		must(t, err)
		t.Cleanup(func() { _ = tensor.Close() })
		return tensor
	}
}

func checkError(t *testing.T, err, want error, mention string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got error %v, want %v with %q", err, want, mention)
	}
}

func dictionary(descr, fortran, shape string) string {
	return fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", descr, fortran, shape)
}

// fileOf builds a file without the package's help. Its elements are aligned to 16 bytes, as old NumPy's were.
func fileOf(version byte, dictionary string, data ...byte) []byte {
	start := append([]byte("\x93NUMPY"), version, 0, 0, 0)
	if version > 1 {
		start = append(start, 0, 0)
	}
	text := dictionary + strings.Repeat(" ", -(len(start)+len(dictionary)+1)&15) + "\n"
	copy(start[8:], binary.LittleEndian.AppendUint32(nil, uint32(len(text))))
	return slices.Concat(start, []byte(text), data)
}

func onDisk(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "array.npy")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// inEveryWay calls check with what each function that can open content makes of it.
func inEveryWay(t *testing.T, content []byte, check func(t *testing.T, tensor *dlpack.Tensor, err error)) {
	path := onDisk(t, content)
	ways := map[string]func(string) (*dlpack.Tensor, error){
		"Load": npy.Load,
		"Read": func(string) (*dlpack.Tensor, error) { return npy.Read(bytes.NewReader(content)) },
	}
	if canMap {
		ways["Map"], ways["MapWritable"] = npy.Map, npy.MapWritable
	}
	for name, open := range ways {
		t.Run(name, func(t *testing.T) {
			tensor, err := open(path)
			defer func() { _ = tensor.Close() }()
			check(t, tensor, err)
		})
	}
}

// elements lists a tensor's values in row-major order.
func elements[T dlpack.Element](t *testing.T, tensor *dlpack.Tensor) (values []T) {
	t.Helper()
	must(t, dlpack.Read(tensor, func(e *dlpack.Elements[T]) error {
		for _, x := range e.All() {
			values = append(values, *x)
		}
		return nil
	}))
	return values
}

func checkTensor[T dlpack.Element](t *testing.T, tensor *dlpack.Tensor, shape []int, want []T) {
	t.Helper()
	if got := elements[T](t, tensor); !slices.Equal(tensor.Shape(), shape) || !slices.Equal(got, want) {
		t.Errorf("got %v starting %v, want shape %v starting %v", tensor, got[:min(len(got), 8)], shape, want[:min(len(want), 8)])
	}
}

func written(t *testing.T, tensor *dlpack.Tensor) []byte {
	t.Helper()
	var file bytes.Buffer
	must(t, npy.Write(&file, tensor))
	return file.Bytes()
}

func counting(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

// allocated gives all the bytes that have come from Go's heap and from the system so far.
func allocated() int64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	_, mapped := pages.Mapped()
	return int64(stats.TotalAlloc) + mapped
}
