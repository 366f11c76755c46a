//go:build (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package peer

import (
	"cmp"
	"errors"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// Values of DFTI_CONFIG_PARAM and DFTI_CONFIG_VALUE. The defaults are in place and unscaled.
const (
	dftiNumberOfTransforms   = 7
	dftiConjugateEvenStorage = 10
	dftiPlacement            = 11
	dftiInputStrides         = 12
	dftiOutputStrides        = 13
	dftiInputDistance        = 14
	dftiOutputDistance       = 15
	dftiComplex              = 32
	dftiReal                 = 33
	dftiComplexComplex       = 39
	dftiNotInPlace           = 44
)

// vmlFastest is VML_EP, the mode in which a complex product is the plain formula, with VML_ERRMODE_IGNORE.
const vmlFastest = 0x3 | 0x100

type mklPlanner struct {
	*mkl
	foreign
	descriptors map[mklKey]uintptr
}

// mklKey tells apart the descriptors for the parts of one buffer. A complex one serves both directions.
type mklKey struct {
	batch  int
	toReal bool
}

func (m *mkl) newPlanner() Planner {
	return &mklPlanner{mkl: m, foreign: newForeign(m.errorClass, 0, 0), descriptors: map[mklKey]uintptr{}}
}

func (p *mklPlanner) Transform(b *workload.Buffer, backward bool) (Step, error) {
	compute, in, out := p.forward, b.Signal, b.Spectrum
	if backward {
		compute, in, out = p.backward, out, in
	}
	key := mklKey{b.Batch, out.Real}
	descriptor, ok := p.descriptors[key]
	if !ok {
		if err := p.check(p.create(&descriptor, b.Case)); err != nil {
			return Step{}, err
		}
		p.descriptors[key] = descriptor
		if err := p.check(p.configure(descriptor, b.Case, in, out)); err != nil {
			return Step{}, err
		}
	}
	call := caller(compute, descriptor, p.address(in), p.address(out)) // in place, the last is not read
	return p.crossed(func() error { return p.check(cLong(call())) }), nil
}

func (p *mklPlanner) Products() []Product {
	vml := func(data, response workload.Array) Step {
		count := uintptr(len(data.Memory) / data.ElementBytes())
		step := p.step(p.precision(data.Double).multiply, count, p.address(data), p.address(response), p.address(data), vmlFastest)
		step.Recipe = "MKL's vector product"
		return step
	}
	return []Product{vml, p.vectorProduct}
}

func (p *mklPlanner) Close() {
	for _, descriptor := range p.descriptors {
		p.free(&descriptor)
	}
	p.pinned.Unpin()
}

func (m *mkl) precision(double bool) mklPrecision {
	if double {
		return m.double
	}
	return m.single
}

func (m *mkl) create(descriptor *uintptr, c workload.Case) (status cLong) {
	precision, lengths, domain := m.precision(c.Double), cLongs(c.Sides), int32(dftiComplex)
	if c.Op.IsReal() {
		domain = dftiReal
	}
	if len(lengths) == 1 {
		return precision.create1D(descriptor, domain, lengths[0])
	}
	return precision.createND(descriptor, domain, cLong(len(lengths)), &lengths[0])
}

// configure leaves alone whatever it can, since any setting may cost MKL a fast path.
func (m *mkl) configure(descriptor uintptr, c workload.Case, in, out workload.Array) (status cLong) {
	set := func(parameter int32, value int) {
		status = cmp.Or(status, m.setNumber(descriptor, parameter, cLong(value)))
	}
	setStrides := func(parameter int32, a workload.Array) {
		strides := cLongs(a.Strides)
		strides[0] = 0 // MKL's list starts with the first element's offset
		status = cmp.Or(status, m.setList(descriptor, parameter, &strides[0]))
	}
	if c.Op.IsReal() {
		set(dftiConjugateEvenStorage, dftiComplexComplex)
	}
	if c.Op.IsOutOfPlace() {
		set(dftiPlacement, dftiNotInPlace)
	}
	if c.Op.IsReal() || c.Layout != workload.Dense {
		setStrides(dftiInputStrides, in)
		setStrides(dftiOutputStrides, out)
	}
	if c.Batch > 1 {
		set(dftiNumberOfTransforms, c.Batch)
		set(dftiInputDistance, in.Strides[0])
		set(dftiOutputDistance, out.Strides[0])
	}
	return cmp.Or(status, m.commit(descriptor))
}

func (m *mkl) check(status cLong) error {
	if status != 0 {
		return errors.New(m.errorMessage(status))
	}
	return nil
}

func cLongs(values []int) []cLong {
	longs := make([]cLong, len(values))
	for i, value := range values {
		longs[i] = cLong(value)
	}
	return longs
}
