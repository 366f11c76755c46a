package peer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

func TestPeersMatchTheReferenceInEveryOperationRankAndLayout(t *testing.T) {
	for _, name := range workload.Words(peer.Names) {
		for _, threads := range []int{1, 2} {
			t.Run(fmt.Sprintf("%s/threads=%d", name, threads), func(t *testing.T) {
				entrant := timing.Entrant{Library: open(t, name, threads), SingleTolerance: 1e-6, DoubleTolerance: 1e-13}
				for _, c := range everyKindOfCase(entrant.Ops) {
					_, err := timing.Compare(newBuffer(t, c), []timing.Entrant{entrant}, timing.Settings{Calls: 1})
					if err != nil {
						t.Errorf("%v: %v", c.Op, err)
					}
				}
			})
		}
	}
}

func everyKindOfCase(ops []workload.Op) (cases []workload.Case) {
	for _, op := range ops {
		// This one is big enough that the peers really start their threads.
		if !op.IsTrig() || op == workload.DCT2 {
			cases = append(cases, workload.Case{Op: op, Batch: 1, Sides: []int{256, 256}, Layout: workload.Dense})
		}
		for _, shape := range [][]int{{1, 1}, {1, 2}, {1, 128}, {4, 30}, {3, 17}, {1, 8, 6}, {3, 5, 8}, {2, 3, 4, 5}} {
			sides := op.NaturalSides(shape[1:]) // at others, gonum's DCT loses digits
			for _, layout := range []workload.Layout{workload.Dense, workload.Padded, workload.ChannelsLast} {
				cases = append(cases,
					workload.Case{Op: op, Batch: shape[0], Sides: sides, Layout: layout, Offset: 4},
					workload.Case{Op: op, Batch: shape[0], Sides: sides, Layout: layout, Offset: 16, Double: true})
			}
		}
	}
	return slices.DeleteFunc(cases, func(c workload.Case) bool { return c.Validate() != nil })
}

func scalarProduct(data, response workload.Array) peer.Step {
	multiply := multiplyEach[complex64]
	if data.Double {
		multiply = multiplyEach[complex128]
	}
	return peer.Step{Run: func() error { return multiply(data, response) }}
}

func multiplyEach[C complex64 | complex128](data, response workload.Array) error {
	for i, factor := range workload.Elements[C](response) {
		workload.Elements[C](data)[i] *= factor
	}
	return nil
}

// Overheads are subtracted, so the arrangement with the most huge ones wins, whatever the clock says.
func TestAFilterTakesItsFastestArrangement(t *testing.T) {
	for _, name := range []string{"mkl", "fftw"} {
		t.Run(name, func(t *testing.T) {
			for _, oneByOne := range []bool{true, false} {
				library := openWith(t, name, 1, func(data, response workload.Array) peer.Step {
					step := scalarProduct(data, response)
					if oneByOne || data.Shape[0] > 1 {
						step.Overhead = time.Hour
					}
					return step
				})
				for _, op := range []workload.Op{workload.Filter, workload.RealFilter} {
					// Every second item is off a 16-byte boundary.
					b := newBuffer(t, workload.Case{Op: op, Batch: 6, Sides: []int{25, 29}, Layout: workload.Dense})
					outcomes, err := timing.Compare(b, []timing.Entrant{{Library: library, SingleTolerance: 1e-6}}, timing.Settings{Calls: 1})
					if err != nil {
						t.Fatal(err)
					}
					if got := outcomes[0].Recipe; strings.Contains(got, "1 of 6 items") != oneByOne {
						t.Errorf("%v, favouring single items %v: got %q", op, oneByOne, got)
					}
				}
			}
		})
	}
}

func TestVersionsNameTheirLibrary(t *testing.T) {
	for name, want := range map[string]string{
		"mkl": "Math Kernel Library", "fftw": "fftw-3.", "gonum": "complex128 only", "go-dsp": "complex128 only",
	} {
		t.Run(name, func(t *testing.T) {
			if got := open(t, name, 1).Version; !strings.Contains(got, want) {
				t.Errorf("version %q lacks %q", got, want)
			}
		})
	}
}

func TestAMissingPeerSaysHowToInstallIt(t *testing.T) {
	folder := t.TempDir()
	notALibrary := filepath.Join(folder, "notes.txt")
	if err := os.WriteFile(notALibrary, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, variable := range map[string]string{"mkl": "DLFFT_MKL", "fftw": "DLFFT_FFTW"} {
		for _, place := range []string{folder, notALibrary, filepath.Join(folder, "absent")} {
			t.Setenv(variable, place)
			_, err := peer.Open(name, 1, scalarProduct)
			skipIfUnsupported(t, err)
			if err == nil || !strings.Contains(err.Error(), "install it") || !strings.Contains(err.Error(), variable) {
				t.Errorf("%s=%s: got %v, want advice on installing", variable, place, err)
			}
		}
	}
}

func open(t *testing.T, name string, threads int) peer.Library {
	t.Helper()
	return openWith(t, name, threads, scalarProduct)
}

func openWith(t *testing.T, name string, threads int, product peer.Product) peer.Library {
	t.Helper()
	library, err := peer.Open(name, threads, product)
	skipIfUnsupported(t, err)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return library
}

func skipIfUnsupported(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
}

func newBuffer(t *testing.T, c workload.Case) *workload.Buffer {
	t.Helper()
	b, err := workload.NewBuffer(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Free)
	return b
}
