package workload

import (
	"fmt"
	"strings"
)

// Op is what a case does to each item of its batch.
type Op int

// The operations. All but RealOut work in place.
const (
	Complex Op = iota
	Real
	RealInverse
	RealOut
	Filter
	RealFilter
	Centered
)

var ops = [...]struct{ name, title string }{
	Complex:     {"complex", "Forward FFT in place"},
	Real:        {"real", "Real forward FFT in place"},
	RealInverse: {"real-inverse", "Real inverse FFT in place"},
	RealOut:     {"real-out", "Real forward FFT out of place"},
	Filter:      {"filter", "Forward FFT, product and inverse in place"},
	RealFilter:  {"real-filter", "Real forward FFT, product and inverse in place"},
	Centered:    {"centered", "Centred forward FFT in place"},
}

// Ops lists every operation.
func Ops() []Op {
	every := make([]Op, len(ops))
	for i := range every {
		every[i] = Op(i)
	}
	return every
}

// OpNames joins the names of some operations with commas.
func OpNames(some []Op) string {
	var names []string
	for _, op := range some {
		names = append(names, op.String())
	}
	return strings.Join(names, ", ")
}

// ParseOp ignores letter case, spaces, hyphens and underscores.
func ParseOp(name string) (Op, error) {
	for _, op := range Ops() {
		if strings.Replace(plain(name), "centred", "centered", 1) == plain(op.String()) {
			return op, nil
		}
	}
	return 0, fmt.Errorf("operation %q is not one of %s", name, OpNames(Ops()))
}

func (op Op) String() string { return ops[op].name }

// Title describes the operation in a few words.
func (op Op) Title() string { return ops[op].title }

// IsReal reports whether the signal is real, and its spectrum halved.
func (op Op) IsReal() bool {
	return op == Real || op == RealInverse || op == RealOut || op == RealFilter
}

// IsFilter reports whether the operation goes to the spectrum and back.
func (op Op) IsFilter() bool { return op == Filter || op == RealFilter }
