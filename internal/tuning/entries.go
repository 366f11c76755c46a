package tuning

// Between the planner's problems and the entries of a file.

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// operations has the names that files give to chains. They must not change.
var operations = map[string]*plan.Chain{
	"complex": plan.ComplexChain, "centered": plan.CenteredChain,
	"real": plan.RealForwardChain, "real-inverse": plan.RealInverseChain,
	"filter": plan.FilterChain, "real-filter": plan.RealFilterChain,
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
func describe(p *plan.Problem) (d measurements.Problem, named bool) {
	d = measurements.Problem{Double: p.Double, Overwrite: p.Overwrite, Prepared: p.Prepared}
	widen := func(dimension int, a plan.Axis) measurements.Axis {
		wide := measurements.Axis{Len: int64(a.Len), Src: int64(a.Src), Dst: int64(a.Dst)}
		if len(p.Operands) > 0 && dimension < len(p.Operands[0].Strides) {
			wide.Operand = int64(p.Operands[0].Strides[dimension])
		}
		return wide
	}
	var bank plan.Spread
	if len(p.Steps) > 1 {
		bank, _ = p.Steps[1].(plan.Spread)
	}
	for i, a := range slices.Concat(p.Item, p.Batch) {
		switch {
		case i < len(p.Item):
			d.Item = append(d.Item, widen(i, a))
		case bank.Len > 1 && i == bank.Dimension:
			d.Bank = widen(i, plan.Axis{Len: bank.Len, Dst: a.Dst})
		default:
			d.Batch = append(d.Batch, widen(i, a))
		}
	}
	d.Repeat = widen(plan.MaxRank, p.Repeat)
	for name, chain := range operations {
		if d.Bank.Len > 1 {
			chain = chain.Bank(bank.Dimension, bank.Len)
		}
		if chain.Key() == p.Key() && (len(p.Operands) == 0 || p.Operands[0].Format == plan.Complex) {
			d.Operation = name
		}
	}
	return d, d.Operation != ""
}

// maxReach is more bytes than any array spans, and few enough that the planner's sums cannot overflow.
const maxReach = min(1<<48, math.MaxInt)

// problemOf undoes describe. It gives nil for a problem that no call here could have.
func problemOf(d measurements.Problem) *plan.Problem {
	chain, fits := operations[d.Operation]
	if !fits {
		return nil
	}
	response := plan.Operand{Format: plan.Complex}
	narrow := func(wide ...measurements.Axis) (axes []plan.Axis) {
		for _, a := range wide {
			axes = append(axes, plan.Axis{Len: int(a.Len), Src: int(a.Src), Dst: int(a.Dst)})
			response.Strides = append(response.Strides, int(a.Operand))
			fits = fits && !slices.ContainsFunc([]int64{a.Len, a.Src, a.Dst, a.Operand}, func(n int64) bool { return int64(int(n)) != n })
		}
		return axes
	}
	p := &plan.Problem{Chain: chain, Double: d.Double, Overwrite: d.Overwrite, Prepared: d.Prepared, Item: narrow(d.Item...), Batch: narrow(d.Batch...)}
	if len(chain.Steps) > 1 {
		if d.Bank.Len > 1 {
			bank := narrow(d.Bank)[0]
			p.Chain = chain.Bank(len(p.Item)+len(p.Batch), bank.Len)
			p.Batch = append(p.Batch, plan.Axis{Len: 1, Dst: bank.Dst})
		}
		p.Operands = []plan.Operand{response}
	}
	p.Repeat = narrow(d.Repeat)[0]
	if !fits || p.Check() != nil {
		return nil
	}
	if src, dst, operand := reaches(p, 2); src.with(dst).with(operand).bytes() > maxReach {
		return nil
	}
	return p
}
