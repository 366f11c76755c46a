//go:build unix || windows

package main

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/npy"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save[T dlpack.Element](t *testing.T, values []T, shape ...int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "planes.npy")
	tensor, err := dlpack.FromSlice(values, shape...)
	must(t, err)
	must(t, npy.Save(path, tensor))
	return path
}

func TestFileIsTransformedInPlaceAndBack(t *testing.T) {
	t.Run("complex64", func(t *testing.T) { roundTrip[complex64](t, 3e-7) })
	t.Run("complex128", func(t *testing.T) { roundTrip[complex128](t, 6e-16) })
}

func roundTrip[T complex64 | complex128](t *testing.T, tolerance float64) {
	const seed = 1
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	values, input := make([]T, 3*12*20), make([]complex128, 3*12*20)
	for i := range values {
		values[i] = T(complex(random.NormFloat64(), random.NormFloat64()))
		input[i] = complex128(values[i])
	}
	path := save(t, values, 3, 12, 20)
	check := func(inverse bool, want []complex128, tolerance float64) {
		must(t, run(path, inverse))
		result, err := npy.Load(path)
		must(t, err)
		must(t, dlpack.Read(result, func(e *dlpack.Elements[T]) error {
			flat, err := e.Flat()
			copy(values, flat)
			return err
		}))
		must(t, result.Close())
		if got := reference.RelativeError(values, want, 1); got > tolerance {
			t.Errorf("inverse %v: relative error %g", inverse, got)
		}
	}
	check(false, reference.Forward(input, []int{3, 12, 20}, []int{1, 2}), tolerance)
	check(true, input, 2*tolerance) // two transforms
}

func TestBadInputLeavesTheFileAlone(t *testing.T) {
	truncated := save(t, []complex64{1, 2, 3, 4}, 2, 2)
	must(t, os.Truncate(truncated, 128+31))
	for mention, path := range map[string]string{
		"31 of the 32 bytes": truncated,
		"holds float32[2 2]": save(t, []float32{1, 2, 3, 4}, 2, 2),
		"holds complex64[4]": save(t, []complex64{1, 2, 3, 4}),
	} {
		before, err := os.ReadFile(path)
		must(t, err)
		if err := run(path, false); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("got error %v, want %q", err, mention)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, before) {
			t.Errorf("%s: the file changed (error %v)", mention, err)
		}
	}
}
