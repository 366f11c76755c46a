package solver

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
)

// The waves of types 1 and 2 are in turn even and odd about the middle of a line, and type 3 is the
// transpose of type 2. That halves a product with their matrix, which for a short line beats any FFT.

// Matrix is the leaf for that product, on a tile of lines of N.
type Matrix struct {
	Basis
	N int
	Extent
	Src, Dst View
	Rows     bool // its lines are contiguous, and are transposed in registers
}

func (m Matrix) String() string {
	return fmt.Sprintf("%v, of %d: matrix%s", m.Basis, m.N, note(m.Rows, "along rows"))
}

// Kind is that of its kernel.
func (m Matrix) Kind() kernel.Kind {
	isTransposed := m.Type == 3
	switch {
	case m.Rows && isTransposed:
		return kernel.TransposedMatrixRows
	case m.Rows:
		return kernel.MatrixRows
	case isTransposed:
		return kernel.TransposedMatrix
	}
	return kernel.Matrix
}

func (p *Solver) hasMatrix(b Basis, n int) bool {
	hasSymmetricWaves := (b.Family == Cosine || b.Family == Sine) && b.Type != 4
	return hasSymmetricWaves && p.kernels.Find(Matrix{Basis: b}.Kind(), n) != nil
}

// matrixPass returns nil if there is no such kernel.
func (p *Solver) matrixPass(ps pass, b Basis, line axis, around []axis) node {
	if !p.hasMatrix(b, line.Len) {
		return nil
	}
	m := Matrix{Basis: b, N: line.Len}
	return p.tiles(ps, p.tileOfReals(p.chooseLanes(line, around)), func(t tile) []node {
		rows := m
		rows.Rows = line.Src == p.elemBytes && line.Dst == p.elemBytes && t.lanes.Len%p.lanes == 0
		if rows.Rows && p.kernels.Find(rows.Kind(), m.N) != nil {
			e, src, dst := p.views(ps.Ports, t)
			return []node{p.matrixLeaf(rows, e, src, dst)}
		}
		return p.sideBySide(ps.Ports, t, func(e Extent, src, dst View) []node { return p.matrixColumns(m, e, src, dst) })
	})
}

func (p *Solver) matrixLeaf(m Matrix, e Extent, src, dst View) node {
	m.Extent, m.Src, m.Dst = e, src, dst
	return p.Leaf(m, src.Place, dst.Place, m.N*e.count()*p.lanes, p.kernelCost(m.Kind(), m.N), transformFlops(m.N)/2)
}

func (p *Solver) matrixColumns(m Matrix, e Extent, src, dst View) []node {
	if !e.Vectors.Tail || dst.Vectors == e.Vectors.Evenly(p.vectorBytes) {
		return []node{p.matrixLeaf(m, e, src, dst)}
	}
	return p.tailAside(m.N, e, src, dst, func(e Extent, src, dst View) node { return p.matrixLeaf(m, e, src, dst) })
}
