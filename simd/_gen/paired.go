package main

// The first and last stages of a cosine or sine transform of two lines that are the parts of a complex one.
var (
	gatherRadices = []int{1, 2, 4, 5, 6, 8, 9, 16, 32}
	mirrorRadices = []int{1, 4, 8} // two butterflies have to fit in registers

	pairedKinds = []kind{
		{name: "Gather", radices: gatherRadices, optional: true, build: func(g *graph, r int) {
			s := indexedStage{g, r, 1}
			s.store(0, g.butterfly(r, func(j int) *node { return s.weighted(s.load(j), j) }))
		}},
		{name: "Scatter", radices: gatherRadices, optional: true, build: func(g *graph, r int) {
			s := indexedStage{g, r, 1}
			out := s.twiddled(0)
			g.eager = true
			for k, x := range out {
				out[k] = s.weighted(x, k)
			}
			s.store(0, out)
		}},
		{name: "MirrorGather", radices: mirrorRadices, optional: true, build: (*graph).mirrorGather},
		{name: "MirrorScatter", radices: mirrorRadices, optional: true, build: (*graph).mirrorScatter},
	}
)

// An indexedStage is one or two butterflies, whose rows the table names.
type indexedStage struct {
	*graph
	radix, butterflies int
}

func (s indexedStage) rows() int { return s.radix * s.butterflies }

func (s indexedStage) load(row int) *node { return s.leaf(opLoadIndexed, place{elem: row}) }

func (s indexedStage) store(first int, rows []*node) {
	s.eager = true
	for k, x := range rows {
		s.storeIndexed(x, s.rows()+first+k, 0)
	}
	s.eager = false
}

// entry counts the complex numbers that follow the rows: a factor for each row, and then a twiddle.
func (s indexedStage) entry(i int) int {
	return (2*s.rows()*indexBytes+15)/16*16/s.target.elemBytes() + i
}

func (s indexedStage) factor(part op, row int) *node { return s.leaf(part, place{elem: s.entry(row)}) }

func (s indexedStage) weighted(x *node, row int) *node {
	if s.radix == 1 {
		return s.timesEntry(x, s.entry(row))
	}
	return s.binary(opMul, x, s.factor(opTableRe, row))
}

// twiddled is the butterfly of DIT on the rows from first on.
func (s indexedStage) twiddled(first int) []*node {
	return s.butterfly(s.radix, func(j int) *node {
		if j == 0 {
			return s.load(first)
		}
		return s.timesEntry(s.load(first+j), s.entry(s.rows()+first+j))
	})
}

var timesI = constant{re: -1, im: 1} // once the parts are swapped

func (g *graph) mirrorGather(r int) {
	s, bins := indexedStage{g, r, 2}, make([]*node, 2*r)
	for j := range r {
		image := 2*r - 1 - j
		even := g.fused(opMulAdd, s.load(image), s.factor(opTableRe, image), g.binary(opMul, s.load(j), s.factor(opTableRe, j)))
		odd := g.swap(g.fused(opMulSub, s.load(image), s.factor(opTableIm, image), g.binary(opMul, s.load(j), s.factor(opTableIm, j))))
		bins[j], bins[image] = g.fused(opMulAdd, odd, g.constant(timesI), even), g.fused(opMulSub, odd, g.constant(timesI), even)
	}
	s.store(r, g.butterfly(r, func(j int) *node { return bins[r+j] }))
	s.store(0, g.butterfly(r, func(j int) *node { return bins[j] }))
}

func (g *graph) mirrorScatter(r int) {
	s := indexedStage{g, r, 2}
	bins := append(s.twiddled(0), s.twiddled(r)...)
	for k := range r {
		image := 2*r - 1 - k
		even := g.binary(opAdd, bins[k], bins[image])
		odd := g.binary(opMul, g.swap(g.binary(opSub, bins[k], bins[image])), g.constant(timesI))
		s.store(image, []*node{g.fused(opMulSub, odd, s.factor(opTableIm, image), g.binary(opMul, even, s.factor(opTableRe, image)))})
		s.store(k, []*node{g.fused(opMulAdd, odd, s.factor(opTableIm, k), g.binary(opMul, even, s.factor(opTableRe, k)))})
	}
}
