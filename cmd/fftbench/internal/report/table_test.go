package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

var (
	planes = workload.Case{Batch: 64, Sides: []int{32, 48}, Layout: workload.Dense}
	steady = []float64{1, 1, 1, 1, 1}
)

// written gives the report of one case, in which dlfft's rounds and a peer's took those seconds.
func written(t *testing.T, format Format, own []float64, peer string, theirs []float64) string {
	t.Helper()
	outcome := func(name string, seconds []float64) timing.Outcome {
		o := timing.Outcome{Name: name, Case: planes}
		for _, s := range seconds {
			o.Rounds = append(o.Rounds, timing.Round{Calls: 1, Seconds: s})
		}
		return o
	}
	r := &Report{Peers: []Peer{{Name: peer}}}
	start := format.Start(r)
	r.Add([]timing.Outcome{outcome("dlfft", own), outcome(peer, theirs)}, nil, nil)
	row := format.Row(r.Results[0])
	end, err := format.End(r)
	if err != nil {
		t.Fatal(err)
	}
	return start + row + end
}

func table() *Table { return &Table{Cases: []workload.Case{planes}} }

func TestMeasuringIsShownAsAGain(t *testing.T) {
	got := written(t, table(), steady, Measured, []float64{0.8, 0.8, 0.8, 0.8, 0.8})
	gains := regexp.MustCompile(`(?m)^(64x32x48|geometric mean|worst) .* \+25%`).FindAllString(got, -1)
	if len(gains) != 3 || strings.Contains(got, "0.80x") || strings.Contains(got, "dlfft is faster") {
		t.Errorf("a recipe that takes 0.8 of the time gains 25%%, but the table is\n%s", got)
	}
}

func TestANoisyRunIsFlaggedInEveryFormat(t *testing.T) {
	oneDisturbance, unsteady := []float64{1, 1.01, 1, 0.99, 5}, []float64{0.8, 1.3, 1, 1.2, 0.9}
	for flag, format := range map[string]Format{"warning: ": table(), "# warning: ": Bench{}, `"noisy": true`: JSON{}} {
		for _, test := range []struct {
			own, theirs []float64
			noisy       bool
		}{
			{steady, oneDisturbance, false},
			{steady, []float64{1, 9}, false}, // too few rounds to tell
			{unsteady, steady, true},
			{steady, unsteady, true},
		} {
			if got := written(t, format, test.own, "mkl", test.theirs); strings.Contains(got, flag) != test.noisy {
				t.Errorf("rounds of %v and %v give\n%s", test.own, test.theirs, got)
			}
		}
	}
	if got := written(t, table(), steady, "mkl", unsteady); !strings.Contains(got, "±15% !\n") {
		t.Errorf("the middle half runs from 0.9 to 1.2, but the table is\n%s", got)
	}
}

func TestTheHeaderSaysWhatASizeMeans(t *testing.T) {
	single := workload.Case{Batch: 1, Sides: []int{8, 8}}
	for want, cases := range map[string][]workload.Case{
		"64x32x48 is 64 planes of 32x48": {single, planes},
		"1x8x8 is 1 plane of 8x8":        {single},
		"4x100 is 4 lines of 100":        {{Batch: 4, Sides: []int{100}}},
		"2x3x4x5 is 2 volumes of 3x4x5":  {{Batch: 2, Sides: []int{3, 4, 5}}},
	} {
		if got := (&Table{Cases: cases}).Start(&Report{}); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
