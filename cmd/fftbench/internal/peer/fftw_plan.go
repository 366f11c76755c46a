//go:build (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package peer

import (
	"errors"
	"slices"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

const (
	fftwForward  = -1
	fftwBackward = 1
	fftwMeasure  = 0
)

// fftwKinds has the values of fftw_r2r_kind: FFTW_REDFT00, 10, 01 and 11, and then FFTW_RODFT's.
var fftwKinds = map[workload.Op]int32{
	workload.DCT1: 3, workload.DCT2: 5, workload.DCT3: 4, workload.DCT4: 6,
	workload.DST1: 7, workload.DST2: 9, workload.DST3: 8, workload.DST4: 10,
}

// fftwAxis is fftw_iodim64.
type fftwAxis struct{ length, in, out int }

type fftwPlanner struct {
	foreign
	single, double *fftw
	vectorProduct  Product
	plans          map[fftwKey]uintptr
}

// fftwKey tells apart the plans for the parts of one buffer. A plan runs on any memory of its own alignment.
type fftwKey struct {
	library          *fftw
	batch, alignment int
	backward         bool
}

func (p *fftwPlanner) Transform(b *workload.Buffer, backward bool) (Step, error) {
	f := p.single
	if b.Double {
		f = p.double
	}
	in, out, sign := b.Signal, b.Spectrum, int32(fftwForward)
	if backward {
		in, out, sign = out, in, fftwBackward
	}
	from, to := p.address(in), p.address(out)
	var axes []fftwAxis
	for axis, length := range b.Shape() {
		axes = append(axes, fftwAxis{length, in.Strides[axis], out.Strides[axis]})
	}
	rank := int32(len(b.Sides))
	execute, plan := f.execute, func() uintptr { return f.newPlan(rank, &axes[1], 1, &axes[0], from, to, sign, fftwMeasure) }
	if b.Op.IsTrig() {
		kinds := slices.Repeat([]int32{fftwKinds[b.Op]}, len(b.Sides))
		execute, plan = f.executeTrig, func() uintptr { return f.newTrigPlan(rank, &axes[1], 1, &axes[0], from, to, &kinds[0], fftwMeasure) }
	} else if b.Op.IsHalved() {
		kind := f.fromReal
		if backward {
			kind = f.toReal
		}
		execute, plan = kind.execute, func() uintptr { return kind.newPlan(rank, &axes[1], 1, &axes[0], from, to, fftwMeasure) }
	}
	key := fftwKey{f, b.Batch, int(int32(caller(f.alignmentOf, from)())), backward}
	if p.plans[key] == 0 {
		made := plan()
		if made == 0 {
			return Step{}, errors.New("FFTW found no plan")
		}
		p.plans[key] = made
	}
	return p.step(execute, p.plans[key], from, to), nil
}

// Products lends FFTW the loop that it lacks.
func (p *fftwPlanner) Products() []Product { return []Product{p.vectorProduct} }

func (p *fftwPlanner) Close() {
	for key, plan := range p.plans {
		key.library.destroy(plan)
	}
	p.pinned.Unpin()
}
