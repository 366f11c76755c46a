package tuning

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// How a file names a CPU and a problem. These names must stay as they are, or saved measurements stop applying.

// usualChains have names of their own. Any other is named by its formats and steps.
var usualChains = map[string]*plan.Chain{
	"complex": plan.ComplexChain, "centered": plan.CenteredChain,
	"real": plan.RealForwardChain, "real-inverse": plan.RealInverseChain,
	"filter": plan.FilterChain, "real-filter": plan.RealFilterChain,
}

// words stand for the constants whose numbers a release may change.
var words = map[any]string{
	plan.Complex: "complex", plan.Real: "real", plan.HalfSpectrum: "half",
	plan.Int8: "int8", plan.Uint8: "uint8", plan.Int16: "int16", plan.Uint16: "uint16", plan.Float16: "float16", plan.BFloat16: "bfloat16",
	plan.DFT: "dft", plan.CenteredDFT: "centered", plan.RealDFT: "real", plan.InverseRealDFT: "real-inverse", plan.RealToReal: "real-to-real",
	plan.ZeroEdge: "zero", plan.WrapEdge: "wrap", plan.ReflectEdge: "reflect", plan.NearestEdge: "nearest",
}

func hostAt(level simd.Level) measurements.CPU {
	host, _ := cpu.Host(level)
	vendor, family, model := cpu.Identity()
	return measurements.CPU{
		Vendor: vendor, Family: int64(family), Model: int64(model),
		Level: level.String(), L1: int64(host.L1.Bytes), L2: int64(host.L2.Bytes),
	}
}

func keyOf(p *plan.Problem, level simd.Level) measurements.Key {
	return measurements.KeyOf(hostAt(level), describe(p))
}

// describe gives a problem as a file has it.
func describe(p *plan.Problem) measurements.Problem {
	d := measurements.Problem{Double: p.Double, InPlace: p.InPlace, Overwrite: p.Overwrite, Prepared: p.Prepared}
	var bank plan.Spread
	d.Operation, bank = usualName(p.Chain)
	if d.Operation == "" {
		d.Operation = word(p.Source) + "-to-" + word(p.Result)
		for _, step := range p.Steps {
			d.Steps = append(d.Steps, spell(reflect.ValueOf(&step).Elem()))
		}
	}
	for _, o := range p.Operands {
		d.Operands = append(d.Operands, measurements.Operand{Format: word(o.Format), IsDestination: o.IsDestination})
	}
	for dimension, a := range slices.Concat(p.Item, p.Batch) {
		wide := measurements.Axis{Len: int64(a.Len), Src: int64(a.Src), Dst: int64(a.Dst)}
		for _, o := range p.Operands {
			wide.Operands = append(wide.Operands, int64(strideAlong(o, dimension)))
		}
		switch {
		case dimension < len(p.Item):
			d.Item = append(d.Item, wide)
		case bank.Len > 0 && dimension == bank.Dimension:
			d.Bank = &measurements.Axis{Len: int64(bank.Len), Dst: wide.Dst, Operands: wide.Operands}
		default:
			d.Batch = append(d.Batch, wide)
		}
	}
	if p.Repeat != (plan.Axis{}) {
		d.Repeat = &measurements.Axis{Len: int64(p.Repeat.Len), Src: int64(p.Repeat.Src), Dst: int64(p.Repeat.Dst)}
	}
	return d
}

func strideAlong(o plan.Operand, dimension int) int {
	if dimension < len(o.Strides) {
		return o.Strides[dimension]
	}
	return 0
}

// usualName gives "" for a chain that has none. A bank has the name of its filter, and the step that spreads it.
func usualName(c *plan.Chain) (name string, bank plan.Spread) {
	if len(c.Steps) == len(plan.FilterChain.Steps)+1 {
		bank, _ = c.Steps[1].(plan.Spread)
	}
	for name, usual := range usualChains {
		if bank.Len > 0 {
			usual = usual.Bank(bank.Dimension, bank.Len)
		}
		if usual.Key() == c.Key() {
			return name, bank
		}
	}
	return "", plan.Spread{}
}

func word(constant any) string { return spell(reflect.ValueOf(constant)) }

// spell writes a step, or a part of one, much as Go would: Transform{Kind: dft, Along: [0 1]}. It goes by reflection, so that
// a new step needs no work here. It leaves out fields that are zero, so that a new field does not rename old steps.
func spell(v reflect.Value) string {
	if text, ok := ownSpelling(v); ok {
		return text
	}
	var parts []string
	switch v.Kind() {
	case reflect.Interface:
		return v.Elem().Type().Name() + spell(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, spell(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Field(i)
			_, hasOwnSpelling := ownSpelling(field)
			if hasOwnSpelling || !field.IsZero() {
				parts = append(parts, v.Type().Field(i).Name+": "+spell(field))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v)
}

// ownSpelling gives that of a constant in words, or of a formula, whose operations are numbered by their places in a table.
func ownSpelling(v reflect.Value) (text string, ok bool) {
	if !v.CanInterface() {
		return "", false
	}
	if v.Type() == reflect.TypeFor[plan.Formula]() {
		return "{" + v.Interface().(plan.Formula).String() + "}", true
	}
	if v.CanInt() {
		text, ok = words[v.Interface()]
	}
	return text, ok
}
