package engine

import (
	"fmt"
	"math"

	"github.com/dlfft/dlfft/internal/solver"
)

func init() { register((*emitter).matrix) }

func (e *emitter) matrix(m solver.Matrix) {
	half := (m.N + 1) / 2
	s := e.newStatement(m.Kind(), m.N, m.Src.Place, m.Src.Elem, m.Dst.Place, m.Dst.Elem)
	if m.Rows {
		s.nest.SrcStride, s.nest.DstStride = m.Src.Vectors.Step/(2*e.lanes), m.Dst.Vectors.Step/(2*e.lanes)
	}
	s.table = e.recordTable(fmt.Sprint("matrix ", m.Basis, m.N), 1, (m.N*half/2+1)*e.elemBytes, func(_ int, r tableRecord) {
		for i := range m.N * half {
			r.setReal(0, i, matrixEntry(m.Basis, m.N, i/half, i%half))
		}
	})
	e.emitParts(s, parts(m.Vectors, m.Src.Vectors, m.Dst.Vectors, noTable), over(m.Blocks, m.Src.Block, m.Dst.Block, 0))
}

// matrixEntry is wave k at place j, in the first half of a line of n.
func matrixEntry(b solver.Basis, n, k, j int) float64 {
	period := b.LogicalLength(n)
	isSine := b.Family == solver.Sine
	frequency := k
	halfSteps := 2*j + 1
	switch {
	case b.Type == 1 && isSine:
		halfSteps++
	case b.Type == 1:
		halfSteps--
	}
	wave := real(rootOfProduct(frequency, halfSteps, 2*period))
	if isSine {
		frequency++
		wave = -imag(rootOfProduct(frequency, halfSteps, 2*period))
	}
	// An end point of the input counts once. In an orthogonal basis, those of both sides count √2 times.
	weight := 2 * math.Pow(float64(period), -b.Power)
	endWeight := 0.5
	if b.Orthogonal {
		endWeight = math.Sqrt2 / 2
	}
	isEndWave := 2*frequency%period == 0
	if isEndWave && (b.Type == 3 || b.Orthogonal) {
		weight *= endWeight
	}
	if halfSteps == 0 {
		weight *= endWeight
	}
	return weight * wave
}
