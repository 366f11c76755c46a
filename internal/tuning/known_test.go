package tuning

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// rivals gives an entry for each single change to a problem's recipe on this CPU, and what it builds.
func rivals(p *plan.Problem) (entries []*measurements.Entry, transforms []*engine.Transform) {
	host := must(cpu.Host(simd.Best()))
	described := describe(p)
	usual, decisions := plan.New(p, host, plan.Choices{})
	for _, d := range decisions {
		for _, option := range d.Options[1:] {
			choices := plan.Choices{d.Name: option}
			if r, _ := planOffered(p, host, choices); r.String() != usual.String() {
				entries = append(entries, &measurements.Entry{CPU: hostAt(host.Level), Problem: described, Choices: choices})
				transforms = append(transforms, must(engine.Compile(r, host, noLimit)))
			}
		}
	}
	return entries, transforms
}

func fileOf(t *testing.T, entries ...*measurements.Entry) string {
	path := filepath.Join(t.TempDir(), "measurements.txt")
	if err := os.WriteFile(path, measurements.Format(entries), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnEntryReplacesTheUsualRecipeUnlessItPassesTheLimit(t *testing.T) {
	t.Cleanup(ForgetMeasurements)
	p := dense(1, 37*4, 200)
	usual, larger := built(p), 0
	entries, transforms := rivals(p)
	for i, e := range entries {
		_, before, _ := Build(p, simd.Best(), noLimit)
		record(e)
		if before.Holds(noLimit) {
			t.Fatalf("a cached recipe would outlast the entry with %v", e.Choices)
		}
		for _, limit := range []int64{noLimit, usual.PeakBytes(), noLimit} {
			want := transforms[i]
			if want.PeakBytes() > limit {
				want, larger = usual, larger+1
			}
			got, basis, err := Build(p, simd.Best(), limit)
			if err != nil || got.String() != want.String() || !basis.Holds(limit) || basis.Holds(noLimit) == (want == usual) {
				t.Fatalf("%v within %d: %v, or not cached, or\n%v\nis not\n%v", e.Choices, limit, err, got, want)
			}
		}
	}
	if larger == 0 {
		t.Error("no rival needs more memory")
	}
}

func TestEntriesForOtherCPUsAreCountedAndSavedAgain(t *testing.T) {
	t.Cleanup(ForgetMeasurements)
	p := dense(1, 36, 40)
	usual := built(p)
	entries, transforms := rivals(p)
	changed := func(change func(*measurements.Entry)) *measurements.Entry {
		e := *entries[0]
		e.Choices, e.Problem.Item = maps.Clone(e.Choices), slices.Clone(e.Problem.Item)
		change(&e)
		return &e
	}
	useless := []*measurements.Entry{
		changed(func(e *measurements.Entry) { e.CPU.Model++ }),
		changed(func(e *measurements.Entry) { e.CPU.Level = "sve" }),
	}
	load := func(want *engine.Transform, wantLoaded int, entries ...*measurements.Entry) {
		t.Helper()
		loaded, skipped, err := LoadMeasurements(fileOf(t, entries...))
		if got := built(p); err != nil || loaded != wantLoaded || skipped != len(entries)-loaded || got.String() != want.String() {
			t.Errorf("%v, with %d loaded and %d skipped, and\n%v", err, loaded, skipped, got)
		}
	}
	load(usual, 0, useless...)
	load(usual, 1, changed(func(e *measurements.Entry) { e.Problem.Operation = "later" }))
	load(transforms[0], 1, changed(func(e *measurements.Entry) { e.Choices["a later decision"] = "1" }))
	load(transforms[0], 1, entries[0])
	load(transforms[0], 0, useless...)

	path := fileOf(t, entries[1])
	text := must(os.ReadFile(path))
	if err := os.WriteFile(path, text[:len(text)-2], 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := LoadMeasurements(path); !errors.Is(err, measurements.ErrFile) {
		t.Errorf("a damaged file gives %v", err)
	}
	load(transforms[0], 0)
	if err := SaveMeasurements(path); err != nil || len(must(measurements.Read(path))) != len(useless)+2 {
		t.Errorf("%v, with\n%s", err, must(os.ReadFile(path)))
	}
}

func TestAProblemIsMeasuredAgainOnlyWithMoreTime(t *testing.T) {
	t.Cleanup(ForgetMeasurements)
	p := dense(1, 6, 10)
	var last *measurements.Entry
	for _, c := range []struct {
		budget time.Duration
		limit  int64
		timed  bool
	}{{time.Hour, 100, false}, {0, noLimit, true}, {0, noLimit, false}, {measurements.Complete, noLimit, true}, {time.Hour, noLimit, false}} {
		err := Learn(p, simd.Best(), Effort{Budget: c.budget, Workers: 1, Limit: c.limit})
		entry := find(p, simd.Best())
		if err != nil || (entry != last) != c.timed {
			t.Errorf("%+v: %v, with %+v", c, err, entry)
		}
		last = entry
	}
}

func TestSavingKeepsTheFilesEntriesForOtherCPUs(t *testing.T) {
	ForgetMeasurements()
	described := describe(dense(1, 12))
	ours := &measurements.Entry{CPU: hostAt(simd.Best()), Problem: described, Budget: measurements.Complete}
	theirs := *ours
	theirs.CPU.Model++
	path, old := filepath.Join(t.TempDir(), "shared.txt"), measurements.Set{}
	old.Add(ours, &theirs)
	if err := errors.Join(measurements.Write(path, old), SaveMeasurements(path)); err != nil {
		t.Fatal(err)
	}
	if kept := must(measurements.Read(path)); len(kept) != 1 || kept[0].CPU != theirs.CPU {
		t.Errorf("the file has\n%s", measurements.Format(kept))
	}
}
