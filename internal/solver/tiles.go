package solver

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

const (
	// panelRowBytes is the usual width of a panel of columns. Wider ones use more
	// of each page they visit; narrower ones stay in a nearer cache.
	panelRowBytes = 256
	// workerRowBytes is about the least that a worker takes of a row. With less, each
	// core's prefetcher keeps taking the lines that its neighbour is writing.
	workerRowBytes = 512
	// maxPanelBytes narrows the panels of very long columns, to bound scratch.
	maxPanelBytes = 3 << 20

	// The sizes of a plane, in second-level caches, from which its columns get
	// panels twice as wide, and from which it is mostly in main memory and is prefetched.
	widePlane, distantPlane = 24, 48
)

// A tile is the lines that go through a pass together: side by side along lanes, in blocks.
type tile struct {
	line, lanes, blocks axis
	others              []axis // that the pass has yet to loop over
	in, out             access
	rowBytes            int // the width that its panel should have, if not the usual one
	panels              int // that it goes through, if more than one
	leastWidth          int // in lines, if it should have more than a vector
	joins               Joining
	overlaps            bool // its last vector has to overlap, since it cannot be copied

	prefetch prefetch // if set beforehand, the kind to prefer
	next     axis     // the step to the next tile
}

// wholeTile has around[i] in its lanes.
func wholeTile(line axis, around []axis, i int) tile {
	t := tile{line: line}
	t.lanes, around = strided.Take(around, i)
	t.blocks, t.others = strided.Take(around, 0)
	return t
}

func (t tile) volume() int { return t.line.Len * t.lanes.Len * t.blocks.Len }

// A prefetch is what a pass asks for ahead of time.
type prefetch string

const (
	nothing  prefetch = "nothing"
	nextRows prefetch = "rows"   // those of the next butterfly
	nextTile prefetch = "tile"   // the same rows of the next tile
	spread   prefetch = "spread" // all of the next tile, evenly through this one's kernels
)

func (p *Solver) choosePrefetch(ps pass, kind prefetch, wanted bool) prefetch {
	if !wanted {
		kind = nothing
	}
	others := slices.DeleteFunc([]prefetch{nothing, nextRows, spread, nextTile}, func(other prefetch) bool { return other == kind })
	return Decide(p, ps.name("prefetch"), slices.Insert(others, 0, kind)...)
}

// readAhead is the prefetch distance of a first stage, given that to its next rows.
func (t tile) readAhead(rows int) int {
	switch t.prefetch {
	case nextRows:
		return rows
	case nextTile:
		return t.next.Src
	}
	return 0
}

// writeAhead is that of a last stage.
func (t tile) writeAhead(rows int) int {
	if t.prefetch == nextRows || t.prefetch == nextTile {
		return rows
	}
	return 0
}

// cachedLines is how many lines fill the first-level cache, with their panel.
func (p *Solver) cachedLines(n int) int { return p.cachedBlockBytes() / p.elemBytes / n }

// tiles cuts a whole pass into tiles with a line in each lane, and loops over them.
func (p *Solver) tiles(ps pass, t tile, body func(tile) []node) node {
	lines := p.cachedLines(t.line.Len) / max(t.panels, 1)
	width, team := max(lines/2, t.leastWidth), 0
	areColumns := abs(t.lanes.Src) < abs(t.line.Src) || abs(t.lanes.Dst) < abs(t.line.Dst)
	if areColumns {
		caches := p.cachesOfPlane(ps, t)
		width = max(lines, t.leastWidth, p.panelWidth(t, caches >= widePlane))
		team = p.teamForColumns(t)
		t.prefetch = p.prefetchForColumns(ps, t, caches >= distantPlane)
	} else {
		t.prefetch = p.choosePrefetch(ps, cmp.Or(t.prefetch, nextTile), p.hasDistantRows(t.line.Len))
	}
	width = Decide(p, ps.name("tile"), p.tileWidth(width), p.tileWidth(width/2), p.tileWidth(2*width), p.tileWidth(width/4), p.tileWidth(4*width))

	others := slices.Concat([]axis{t.blocks}, t.others)
	hasChannels := t.in == transposed && t.line.Src != p.elemBytes || t.out == transposed && t.line.Dst != p.elemBytes
	isOneStrip := t.lanes.Len <= width || t.lanes.Len < width+p.lanes && !p.outgrowsPanel(t, t.lanes.Len)
	switch {
	case hasChannels: // its blocks, of which a tile has all
		width = p.lanes
		others = t.others
	case isOneStrip:
		blocks := CutInto(max(lines/max(t.lanes.Len, p.lanes), 1), others)
		blocks.team = team
		t.next = t.blocks.Every(blocks.sizes[0], 1)
		return p.Loop(ps.Ports, blocks, func(size int) []node {
			t.blocks.Len = size
			p.prefetchTile(ps, t)
			return body(t)
		})
	default:
		t.blocks.Len = 1
	}

	lanes := p.strips(t, width, strided.Joined(others))
	lanes.team = team
	t.next = t.lanes.Every(width, 1)
	return p.Loop(ps.Ports, lanes, func(size int) []node {
		t.lanes.Len = size
		if size < p.lanes {
			t.in, t.out = copied, copied
		}
		p.prefetchTile(ps, t)
		return body(t)
	})
}

// cachesOfPlane counts the second-level caches that a pass over columns would fill, with all that competes for them.
func (p *Solver) cachesOfPlane(ps pass, whole tile) int {
	const (
		withResponse = 4 // a filter's, which stays for as long as two transforms take
		withScratch  = 3 // of the plane's size
	)
	caches := whole.volume() * strided.Volume(whole.others) / (p.l2 / p.elemBytes)
	switch {
	case whole.line.Operand != 0:
		return withResponse * caches
	case !ps.MayBeInPlace():
		return withScratch * caches
	}
	return caches
}

// teamForColumns is the most workers that stay out of each other's way in the rows, or 0 for any.
func (p *Solver) teamForColumns(whole tile) int {
	spendsTimeInPanel := whole.line.Len > 4*p.l2/panelRowBytes
	if spendsTimeInPanel {
		return 0
	}
	return CeilDiv(whole.lanes.Len*p.elemBytes, workerRowBytes) * whole.blocks.Len * strided.Volume(whole.others)
}

func (p *Solver) prefetchForColumns(ps pass, whole tile, isDistant bool) prefetch {
	isCold := !p.isPrefetched && ps.From.Buffer == recipe.Source && p.comesFromMemory() // no pass over the rows has brought them in
	preferred := whole.prefetch
	if preferred == "" && isCold {
		preferred = spread
	}
	return p.choosePrefetch(ps, cmp.Or(preferred, nextRows), preferred != "" || isDistant)
}

// prefetchTile spreads the prefetches of a tile whose source is contiguous along its lines or across them.
func (p *Solver) prefetchTile(ps pass, t tile) {
	if t.prefetch != spread || t.blocks.Len > 1 {
		return
	}
	next := ps.From.Plus(t.next.Src)
	switch p.elemBytes {
	case t.lanes.Src:
		p.PrefetchRuns(next, t.lanes.Len*p.elemBytes, t.line.Len, t.line.Src)
	case t.line.Src:
		p.PrefetchRuns(next, t.line.Len*p.elemBytes, t.lanes.Len, t.lanes.Src)
	}
}

// strips cuts a tile's lanes. Too few lines for a vector join the strip before them, whose last vector overlaps.
func (p *Solver) strips(t tile, width int, others []axis) Cut {
	c := CutInto(width, slices.Concat([]axis{t.lanes}, others))
	if len(c.sizes) > 1 && c.sizes[1] < p.lanes && !p.outgrowsPanel(t, width+c.sizes[1]) {
		c.sizes[1] += width
		if c.sizes[1] == t.lanes.Len {
			c.sizes = c.sizes[1:]
		}
	}
	return c
}

// outgrowsPanel reports whether a tile of less than two vectors is so long that it should have just one.
func (p *Solver) outgrowsPanel(t tile, lines int) bool {
	return !t.overlaps && lines < 2*p.lanes && t.line.Len > maxPanelBytes/p.vectorBytes
}

// tileWidth rounds a number of lines down to whole cache lines, or else to whole vectors.
func (p *Solver) tileWidth(lines int) int {
	grain := p.lanes
	if perLine := kernel.LineBytes / p.elemBytes; lines >= perLine {
		grain = perLine
	}
	return max(lines/grain, 1) * grain
}

// panelWidth is the number of columns that lie side by side in a panel.
func (p *Solver) panelWidth(t tile, wide bool) int {
	rowBytes, budget := cmp.Or(t.rowBytes, panelRowBytes), maxPanelBytes
	if wide {
		rowBytes = max(rowBytes, 2*panelRowBytes)
	}
	if t.in != direct || t.out != direct {
		budget /= 2 // the lines are gathered in a second panel
	}
	if p.needsRader(t.line.Len) {
		budget /= 2 // the convolution has a panel too
	}
	return min(rowBytes, max(budget/t.line.Len, kernel.LineBytes)) / p.elemBytes
}
