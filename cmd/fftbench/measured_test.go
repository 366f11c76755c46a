package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/tuning"
	"github.com/dlfft/dlfft/simd"
)

func TestSavedMeasurementsAddUpAndServeTensorCalls(t *testing.T) {
	t.Cleanup(tuning.ForgetMeasurements)
	path := filepath.Join(t.TempDir(), "measurements.txt")
	recipes := map[workload.Op]string{}
	for _, op := range []workload.Op{workload.Complex, workload.RealInverse, workload.RealFilter, workload.DCT2} {
		recipes[op] = succeedAsJSON(t, "-sizes 3x12x20 -iters 1 -explain -measure -op "+op.String()+" -save-measurements "+path).Results[0].Peers[0].Recipe
	}
	if loaded, skipped, err := fft.LoadMeasurements(path); loaded != len(recipes) || skipped != 0 || err != nil {
		t.Fatalf("loaded %d and skipped %d: %v", loaded, skipped, err)
	}
	for op, want := range recipes {
		b, err := workload.NewBuffer(workload.Case{Op: op, Batch: 3, Sides: []int{12, 20}, Layout: workload.Dense})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := (setup{simd.Best(), 1}).recipe(problemOf(b)); err != nil || got != want {
			t.Errorf("%v: %v, with\n%s\nand not\n%s", op, err, got, want)
		}
	}
}

func TestABadFileForMeasurementsIsRefusedBeforeTheRun(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(notes, []byte("keep me"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"needs -measure": {notes}, "line 1": {notes, "-measure"}, "empty": {"", "-measure"},
		"no folder": {filepath.Join(t.TempDir(), "absent", "file"), "-measure"},
	} {
		var stdout, stderr strings.Builder
		if status := run(append([]string{"-save-measurements"}, args...), &stdout, &stderr); status != exitUsage || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: status %d, with %q", args, status, stderr.String())
		}
	}
}
