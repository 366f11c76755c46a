package workload

import (
	"fmt"
	"strings"
)

// Op is what a case does to each item of its batch.
type Op int

// The operations.
const (
	Complex Op = iota
	Inverse
	ComplexOut
	Real
	RealInverse
	RealOut
	Filter
	RealFilter
	Centered
	DCT1
	DCT2
	DCT3
	DCT4
	DST1
	DST2
	DST3
	DST4
)

// traits is a set of the ways in which an operation differs from [Complex].
type traits uint

const (
	realSignal traits = 1 << iota
	backward
	outOfPlace
	filtering
	realSpectrum

	realToReal = realSignal | realSpectrum
)

var ops = [...]struct {
	name, title string
	traits      traits
}{
	Complex:     {"complex", "Forward FFT in place", 0},
	Inverse:     {"inverse", "Inverse FFT in place", backward},
	ComplexOut:  {"complex-out", "Forward FFT out of place", outOfPlace},
	Real:        {"real", "Real forward FFT in place", realSignal},
	RealInverse: {"real-inverse", "Real inverse FFT in place", realSignal | backward},
	RealOut:     {"real-out", "Real forward FFT out of place", realSignal | outOfPlace},
	Filter:      {"filter", "Forward FFT, product and inverse in place", filtering},
	RealFilter:  {"real-filter", "Real forward FFT, product and inverse in place", realSignal | filtering},
	Centered:    {"centered", "Centred forward FFT in place", 0},
	DCT1:        {"dct1", "Cosine transform of type 1 in place", realToReal},
	DCT2:        {"dct2", "Cosine transform of type 2 in place", realToReal},
	DCT3:        {"dct3", "Cosine transform of type 3 in place", realToReal},
	DCT4:        {"dct4", "Cosine transform of type 4 in place", realToReal},
	DST1:        {"dst1", "Sine transform of type 1 in place", realToReal},
	DST2:        {"dst2", "Sine transform of type 2 in place", realToReal},
	DST3:        {"dst3", "Sine transform of type 3 in place", realToReal},
	DST4:        {"dst4", "Sine transform of type 4 in place", realToReal},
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

// IsReal reports whether the signal is real.
func (op Op) IsReal() bool { return ops[op].traits&realSignal != 0 }

// IsHalved reports whether the spectrum is the complex half of a real signal's.
func (op Op) IsHalved() bool { return ops[op].traits&realToReal == realSignal }

// IsTrig reports whether the operation is a cosine or sine transform, whose spectrum is real.
func (op Op) IsTrig() bool { return ops[op].traits&realSpectrum != 0 }

// IsInverse reports whether the operation goes from the spectrum to the signal.
func (op Op) IsInverse() bool { return ops[op].traits&backward != 0 }

// IsOutOfPlace reports whether the signal and the spectrum each have their own memory.
func (op Op) IsOutOfPlace() bool { return ops[op].traits&outOfPlace != 0 }

// IsFilter reports whether the operation goes to the spectrum and back.
func (op Op) IsFilter() bool { return ops[op].traits&filtering != 0 }
