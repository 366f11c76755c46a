package plan

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/simd"
)

func plane(h, w int) Problem { return Problem{Transform: []Axis{{h, w, w, 0}, {w, 1, 1, 0}}} }

func TestEachOperationHasItsOwnRecipe(t *testing.T) {
	axes := []Axis{{16, 64, 64, 16}, {16, 1, 1, 1}}
	for operation, want := range map[Operation]string{
		Complex: "columns 16", Centered: "alternate signs", RealForward: "untangle\n", RealInverse: "untangle, inverse",
		Filter: "filtered columns 16", RealFilter: "untangle, inverse",
	} {
		r, err := New(Problem{Transform: axes, Operation: operation}, simd.Portable)
		if err != nil || !strings.Contains(r.String(), want) {
			t.Errorf("operation %d: %v, and no %q in\n%v", operation, err, want, r)
		}
	}
	bank := Problem{Transform: axes, Operation: Filter, Bank: Axis{3, 0, 1024, 256}, Repeat: Axis{Src: 1024, Dst: 3072}}
	if r, err := New(bank, simd.Portable); err != nil || !strings.Contains(r.String(), "for all items") || !strings.Contains(r.String(), "for 3,") {
		t.Errorf("a repeated bank: %v, with\n%v", err, r)
	}
	if text := (Recipe{}).String(); text != "no recipe" {
		t.Errorf("the zero recipe prints %q", text)
	}
}

func TestBadProblemsAreRefused(t *testing.T) {
	huge := Axis{Len: 1 << 20, Src: 1, Dst: 1}
	for name, c := range map[string]struct {
		problem Problem
		want    error
	}{
		"no transform axis": {Problem{Batch: []Axis{{4, 1, 1, 0}}}, ErrProblem},
		"empty axis":        {plane(0, 4), ErrProblem},
		"negative batch":    {Problem{Transform: []Axis{{4, 1, 1, 0}}, Batch: []Axis{{-1, 4, 4, 0}}}, ErrProblem},
		"rank 65":           {Problem{Transform: make([]Axis, 65)}, ErrProblem},
		"unknown operation": {Problem{Transform: []Axis{{4, 1, 1, 0}}, Operation: 9}, ErrProblem},
		"endless line":      {plane(1, math.MaxInt), ErrTooLarge},
		"overflowing size":  {Problem{Transform: []Axis{huge, huge, huge, huge}}, ErrTooLarge},
	} {
		if _, err := New(c.problem, simd.Best()); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
	if _, err := New(plane(4, 4), simd.Level(99)); !errors.Is(err, simd.ErrLevel) {
		t.Errorf("an unknown level: %v", err)
	}
}
