package peer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

func TestPeersMatchTheReferenceInEveryRankAndLayout(t *testing.T) {
	for _, name := range workload.Words(peer.Names) {
		for _, threads := range []int{1, 2} {
			t.Run(fmt.Sprintf("%s/threads=%d", name, threads), func(t *testing.T) {
				entrant := timing.Entrant{Library: open(t, name, threads), SingleTolerance: 1e-6, DoubleTolerance: 1e-13}
				for _, c := range everyKindOfCase() {
					_, err := timing.Compare(workload.NewBuffer(c), []timing.Entrant{entrant}, timing.Settings{Calls: 1})
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
}

func everyKindOfCase() []workload.Case {
	// The first is big enough that the peers really start their threads.
	cases := []workload.Case{{Batch: 1, Sides: []int{256, 256}, Layout: workload.Dense}}
	for _, shape := range [][]int{{1, 1}, {3, 17}, {1, 8, 6}, {3, 5, 8}, {2, 3, 4, 5}} {
		for _, layout := range []workload.Layout{workload.Dense, workload.Padded, workload.ChannelsLast} {
			cases = append(cases,
				workload.Case{Batch: shape[0], Sides: shape[1:], Layout: layout, Offset: 4},
				workload.Case{Batch: shape[0], Sides: shape[1:], Layout: layout, Offset: 16, Double: true})
		}
	}
	return cases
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
			_, err := peer.Open(name, 1)
			skipIfUnsupported(t, err)
			if err == nil || !strings.Contains(err.Error(), "install it") || !strings.Contains(err.Error(), variable) {
				t.Errorf("%s=%s: got %v, want advice on installing", variable, place, err)
			}
		}
	}
}

func open(t *testing.T, name string, threads int) peer.Library {
	t.Helper()
	library, err := peer.Open(name, threads)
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
