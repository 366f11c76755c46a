package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// The cosine and sine transforms of lines that go one after another, with the lanes of their maps along them if they can be.

// RowMap is the leaf for a map along each line. On the side of the reals, its Line has twice their stride.
type RowMap struct {
	Map
	Sweep
	InLanes bool // or else it goes a real at a time

	// With small tables, it leaves any untangling to a leaf of its own, and may overwrite its bins. With is then a cursor.
	SmallTables bool
}

func (m RowMap) String() string {
	return m.Map.String() + note(m.InLanes, "lanes along the line") + note(m.SmallTables, "small tables")
}

// takesRealFFT reports whether an odd line has one between its maps. Type 4 then has its reals in an order
// that takes a record for each two, which repays only in cache.
func (p *Solver) takesRealFFT(m Map) bool {
	if m.N%2 == 0 || m.N <= ShortLine || m.Type == 1 {
		return false
	}
	return m.Type != 4 || !p.outgrowsTables(m)
}

// takesLanesAlong reports whether a line's maps have kernels for that.
func (p *Solver) takesLanesAlong(m Map, line axis) bool {
	isContiguous := line.Src == p.elemBytes && line.Dst == p.elemBytes
	hasTwoRealsToABin := m.Type == 1 || m.N%2 == 0 || m.Type != 4 && p.takesRealFFT(m)
	return isContiguous && hasTwoRealsToABin && m.Bins(m.N) > 2*p.lanes+1
}

// fillsVectors reports whether a line is so long that it goes alone sooner than leave half the lanes empty.
func (p *Solver) fillsVectors(m Map) bool {
	const longLine = 16 // vectors
	return m.N >= longLine*p.lanes && p.lanes > 2
}

// isLongRow reports whether a contiguous line is quicker alone than transposed beside others, in a tile well beyond the nearest cache.
func (p *Solver) isLongRow(m Map) bool {
	const evenRow, oddRow = 32, 48 // vectors. The maps of an odd one take more sweeps
	if !p.takesRealFFT(m) {
		return m.N >= evenRow*p.lanes
	}
	isLong := m.N >= oddRow*p.lanes
	if !isLong || !p.needsRader(m.N) {
		return isLong
	}

	// Alone, a large prime's convolution has only the half rows of a first stage to fill its lanes.
	defer p.using(complexElement(p.kernels))()
	return slices.ContainsFunc(p.oddRowMethods(m.N), func(first method) bool { return first.rowRadix/2+1 >= p.lanes })
}

// prefersRows reports whether lines should go one after another, and not side by side.
func (p *Solver) prefersRows(m Map, whole tile) bool {
	const fewLanes = 4 // of which one has to be full, to beat a real at a time
	isLong := p.isLongRow(m)
	lines := whole.lanes.Len
	sideBySide := whole.in == direct && whole.out == direct
	switch {
	case p.takesLanesAlong(m, whole.line) && (isLong || lines < p.lanes):
		return true
	case whole.in == copied && whole.out != direct && isLong && p.takesLanesAlong(m, p.contiguous(m.N)):
		return true
	case p.fillsVectors(m) && lines < p.lanes/2:
		return true
	case m.N > ShortLine && lines <= max(2, p.lanes/fewLanes-1):
		return true
	}
	return !sideBySide && m.N > 2*p.l2/p.vectorBytes
}

// linesAlone takes one line after another.
func (p *Solver) linesAlone(ps pass, m Map, line axis, around []axis) node {
	hasSmallTables := p.takesRealFFT(m) || settle(p, ps.name("small tables"), func() []bool { return either(p.prefersSmallTables(m, around)) })
	transform := func(ps pass, line axis, around []axis) node {
		if !hasSmallTables {
			return p.mappedRows(ps, m, line, around)
		}
		if p.takesRealFFT(m) {
			return p.oddMappedLines(ps, m, line, around)
		}
		return p.Loop(ps.Ports, eachLine(around), func(int) []node { return p.longMappedLine(ps, m, line) })
	}
	contiguous := p.contiguous(m.N)
	repaysGathering := p.fillsVectors(m) && !p.takesLanesAlong(m, line) && p.takesLanesAlong(m, contiguous)
	if !repaysGathering || p.outgrowsTables(m) {
		return transform(ps, line, around)
	}
	return p.Loop(ps.Ports, eachLine(around), func(int) []node {
		at := p.Scratch(float64(m.N) * float64(p.elemBytes))
		inner := ps.part("gathered", ps.From, ps.To)
		var before, after []node
		if line.Src != p.elemBytes {
			inner.From = at
			before = []node{p.copyLeaf(Ports{From: ps.From, To: at}, []axis{{Len: m.N, Src: line.Src, Dst: p.elemBytes}}, p.elemBytes)}
		}
		if line.Dst != p.elemBytes {
			inner.To = at
			after = []node{p.copyLeaf(Ports{From: at, To: ps.To}, []axis{{Len: m.N, Src: p.elemBytes, Dst: line.Dst}}, p.elemBytes)}
		}
		return slices.Concat(before, []node{transform(inner, contiguous, nil)}, after)
	})
}

func (p *Solver) contiguous(n int) axis { return axis{Len: n, Src: p.elemBytes, Dst: p.elemBytes} }

// outgrowsTables reports whether a line is out of cache. The usual tables are about five times its size.
func (p *Solver) outgrowsTables(m Map) bool { return m.N > p.l2/p.elemBytes }

// prefersSmallTables also spares a lone line the table of a map that untangles, once that leaves the nearest
// cache. It then saves a fifth of a call or less, and takes as long to make as fifty calls.
func (p *Solver) prefersSmallTables(m Map, around []axis) bool {
	const factorsForEachReal = 4
	isLone := !p.isOpen && len(around) == 0 && p.problemBytes <= 2*m.N*p.elemBytes
	hasLargeTable := (m.untangles() || m.back().untangles()) && m.N > p.l1/factorsForEachReal/p.elemBytes
	return p.outgrowsTables(m) || isLone && hasLargeTable
}

// mappedRows takes a few lines at a time to their bins, through the transform, and back.
func (p *Solver) mappedRows(ps pass, m Map, line axis, around []axis) node {
	inLanes := p.takesLanesAlong(m, line)
	defer p.using(complexElement(p.kernels))()
	mapped := func(m Map) func(Sweep) []node {
		return func(s Sweep) []node { return []node{p.sweep(RowMap{Map: m, Sweep: s, InLanes: inLanes}, s, 0)} }
	}
	return p.staged(ps, staging{line: line.Every(2, m.Bins(m.N)), others: around, load: mapped(m), store: mapped(m.back())})
}

// longMappedLine leaves its maps only one bin to each group, which takes tables far smaller than the line.
// Those of the untangling and the transform are a real FFT's, and serve both directions.
func (p *Solver) longMappedLine(ps pass, m Map, line axis) (nodes []node) {
	inLanes := p.takesLanesAlong(m, line)
	defer p.using(complexElement(p.kernels))()
	bins := p.contiguous(m.Bins(m.N))
	at := p.Scratch(float64(bins.Len+1) * float64(p.elemBytes))
	cursor := p.Cursor()
	inPlace := Sweep{Ports: Ports{From: at, To: at}, Line: bins}
	untangle := p.untangler(ps)(inPlace)

	nodes = append(nodes, p.smallMap(m, Sweep{Ports: Ports{ps.From, at, cursor}, Line: line.Every(2, bins.Len)}, inLanes))
	if m.untangles() {
		nodes = append(nodes, untangle...)
	}
	nodes = append(nodes, p.transforms(ps.part("bins", at, at), []axis{bins}, nil)...)
	if m.back().untangles() {
		nodes = append(nodes, untangle...)
	}
	return append(nodes, p.smallMap(m.back(), Sweep{Ports: Ports{at, ps.To, cursor}, Line: line.Every(2, bins.Len)}, inLanes))
}

// oddMappedLines has a real FFT between such maps. Short lines go a few at a time.
func (p *Solver) oddMappedLines(ps pass, m Map, line axis, around []axis) node {
	inLanes := p.takesLanesAlong(m, line)
	defer p.using(complexElement(p.kernels))()
	m.Matrix = OddMatrix{Rows: m.N, Columns: 1}
	pairs := line.Every(2, m.Matrix.HalfRows())
	pitch := CeilDiv(pairs.Len, p.lanes) * p.vectorBytes
	inner := axis{Len: m.N, Src: p.elemBytes / 2, Dst: p.elemBytes}
	if ps.Inverse {
		inner.Src, inner.Dst = inner.Dst, inner.Src
	}
	cut := eachLine(around)
	together := p.cachedBlockBytes() / pitch
	if together > 1 {
		cut = CutInto(together, around)
	}
	along, _ := strided.Take(around, 0)
	return p.Loop(ps.Ports, cut, func(size int) []node {
		at, cursor := p.Scratch(float64(size)*float64(pitch)), p.Cursor()
		in, out := axis{Len: size, Src: along.Src, Dst: pitch}, axis{Len: size, Src: pitch, Dst: along.Dst}
		return []node{
			p.smallMap(m, Sweep{Ports{ps.From, at, cursor}, pairs, []axis{in}}, inLanes),
			p.unpairedLines(ps.part("reals", at, at), inner, []axis{{Len: size, Src: pitch, Dst: pitch}}, false),
			p.smallMap(m.back(), Sweep{Ports{at, ps.To, cursor}, pairs, []axis{out}}, inLanes),
		}
	})
}

// smallMap plans a map with small tables, between the pairs of reals that a sweep's line has and contiguous bins.
func (p *Solver) smallMap(m Map, s Sweep, inLanes bool) node {
	if m.FromBins {
		s.Line.Src = p.elemBytes
	} else {
		s.Line.Dst = p.elemBytes
	}
	return p.sweep(RowMap{Map: m, Sweep: s, InLanes: inLanes, SmallTables: true}, s, 0)
}
