//go:build unix || windows

package main

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/reference"
)

func writeFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "planes.bin")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFileIsTransformedInPlaceAndBack(t *testing.T) {
	t.Run("complex64", func(t *testing.T) { roundTrip[complex64](t, false, 3e-7) })
	t.Run("complex128", func(t *testing.T) { roundTrip[complex128](t, true, 6e-16) })
}

func roundTrip[T complex64 | complex128](t *testing.T, double bool, tolerance float64) {
	const seed = 1
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	values, input := make([]T, 3*12*20), make([]complex128, 3*12*20)
	for i := range values {
		values[i] = T(complex(random.NormFloat64(), random.NormFloat64()))
		input[i] = complex128(values[i])
	}
	content, err := binary.Append(nil, binary.NativeEndian, values)
	if err != nil {
		t.Fatal(err)
	}
	path := writeFile(t, content)
	check := func(inverse bool, want []complex128, tolerance float64) {
		if err := run(path, "12", "20", inverse, double); err != nil {
			t.Fatal(err)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := binary.Decode(content, binary.NativeEndian, values); err != nil {
			t.Fatal(err)
		}
		if got := reference.RelativeError(values, want, 1); got > tolerance {
			t.Errorf("inverse %v: relative error %g", inverse, got)
		}
	}
	check(false, reference.Forward(input, []int{3, 12, 20}, []int{1, 2}), tolerance)
	check(true, input, 2*tolerance) // two transforms
}

func TestBadInputLeavesTheFileAlone(t *testing.T) {
	for _, test := range []struct {
		size                   int
		rows, columns, mention string
	}{
		{0, "2", "2", "has 0 bytes"},
		{33, "2", "2", "no whole number of 2×2 complex64 planes"},
		{48, "2", "2", "no whole number"},
		{32, "2147483647", "2147483647", "no whole number"},
		{32, "0", "2", "positive"},
		{32, "2", "2x", `"2x"`},
	} {
		content := bytes.Repeat([]byte{0x3f}, test.size)
		path := writeFile(t, content)
		if err := run(path, test.rows, test.columns, false, false); err == nil || !strings.Contains(err.Error(), test.mention) {
			t.Errorf("%+v: got error %v", test, err)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, content) {
			t.Errorf("%+v: the file changed (error %v)", test, err)
		}
	}
}
