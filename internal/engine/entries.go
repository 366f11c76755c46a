package engine

// Between the planner's problems and the entries of a file.

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/simd"
)

// operations has the names that files give to chains. They must not change.
var operations = map[string]*solver.Chain{
	"complex": solver.ComplexChain, "centered": solver.CenteredChain,
	"real": solver.RealForwardChain, "real-inverse": solver.RealInverseChain,
	"filter": solver.FilterChain, "real-filter": solver.RealFilterChain,
}

func hostAt(level simd.Level) measurements.CPU {
	host, _ := cpu.Host(level)
	vendor, family, model := cpu.Identity()
	return measurements.CPU{
		Vendor: vendor, Family: int64(family), Model: int64(model),
		Level: level.String(), L1: int64(host.L1.Bytes), L2: int64(host.L2.Bytes),
	}
}

// describe gives a problem as a file has it, if its chain has a name there.
func describe(p *solver.Problem) (d measurements.Problem, named bool) {
	widen := func(axes ...axis) (wide []measurements.Axis) {
		for _, a := range axes {
			wide = append(wide, measurements.Axis{Len: int64(a.Len), Src: int64(a.Src), Dst: int64(a.Dst), Operand: int64(a.Operand)})
		}
		return wide
	}
	d = measurements.Problem{
		Double: p.Double, Overwrite: p.Overwrite, Prepared: p.Prepared,
		Item: widen(p.Item...), Batch: widen(p.Batch...), Repeat: widen(p.Repeat)[0],
	}
	if p.Bank.Len > 1 {
		d.Bank = widen(p.Bank)[0]
	}
	for name, chain := range operations {
		if chain.Name == p.Name && chain.Source == p.Source {
			d.Operation = name
		}
	}
	return d, d.Operation != ""
}

// maxReach is more bytes than any array spans, and few enough that the planner's sums cannot overflow.
const maxReach = min(1<<48, math.MaxInt)

// problemOf undoes describe. It gives nil for a problem that no call here could have.
func problemOf(d measurements.Problem) *solver.Problem {
	chain, fits := operations[d.Operation]
	if !fits {
		return nil
	}
	narrow := func(wide ...measurements.Axis) (axes []axis) {
		for _, a := range wide {
			axes = append(axes, axis{Len: int(a.Len), Src: int(a.Src), Dst: int(a.Dst), Operand: int(a.Operand)})
			fits = fits && !slices.ContainsFunc([]int64{a.Len, a.Src, a.Dst, a.Operand}, func(n int64) bool { return int64(int(n)) != n })
		}
		return axes
	}
	p := &solver.Problem{
		Chain: *chain, Double: d.Double, Overwrite: d.Overwrite, Prepared: d.Prepared,
		Item: narrow(d.Item...), Batch: narrow(d.Batch...), Repeat: narrow(d.Repeat)[0], Bank: narrow(d.Bank)[0],
	}
	if !fits || p.Check() != nil {
		return nil
	}
	if src, dst, operand := reaches(p, 2); src.with(dst).with(operand).bytes() > maxReach {
		return nil
	}
	return p
}
