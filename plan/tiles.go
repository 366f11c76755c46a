package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

const (
	// panelRowBytes is the width of a panel of columns; data in main memory gets
	// twice that. Wider ones use more of each page they visit; narrower ones stay in a nearer cache.
	panelRowBytes = 256
	// streamedRowBytes is the length below which rows are read nearly in order, and the hardware prefetches them.
	streamedRowBytes = 1024
	// maxPanelBytes narrows the panels of very long columns, to bound scratch.
	maxPanelBytes = 3 << 20
	// sharedCacheShare is how many second-level caches' worth of the last level one core can count on.
	sharedCacheShare = 20
)

// tile completes a pass with the lines that each of its tiles takes.
func (p *planner) tile(pass recipe.Pass, around []axis) recipe.Pass {
	a := pass.Axis
	lines := p.l1 / 2 / p.elemBytes / a.Len // that fill the cache, with their panel
	cached, inMemory := p.volume*p.elemBytes <= p.l2, p.volume*p.elemBytes > sharedCacheShare*p.l2
	streams := a.Len*p.elemBytes < streamedRowBytes

	if pass.Method == recipe.Turn {
		pass.Lanes, pass.LaneTile = single, 1
		pass.Blocks, pass.Others = take(around, 0)
		pass.BlockTile = min(max(1, decide(p, "tile", a, lines, lines/2, lines/4)), pass.Blocks.Len)
		pass.Prefetch = p.prefetch(a, cached || streams, recipe.NextRows)
		return pass
	}

	l := p.chooseLanes(a, around)
	pass.Lanes, pass.In, pass.Out = l.axis, l.in, l.out
	pass.Blocks, pass.Others = take(l.rest, 0)
	width := lines / 2
	if abs(l.axis.Src) < abs(a.Src) || abs(l.axis.Dst) < abs(a.Dst) {
		rowBytes := panelRowBytes
		if inMemory {
			rowBytes *= 2
		}
		budget := maxPanelBytes
		for _, anotherPanel := range []bool{l.in != recipe.Direct || l.out != recipe.Direct, slices.ContainsFunc(p.length(a.Len).factors, isRader)} {
			if anotherPanel {
				budget /= 2
			}
		}
		width = max(lines, min(rowBytes, max(budget/a.Len, kernel.LineBytes))/p.elemBytes)
		pass.Prefetch = p.prefetch(a, !inMemory, recipe.NextRows)
	} else {
		pass.Prefetch = p.prefetch(a, cached || streams, recipe.NextTile)
	}
	width = decide(p, "tile", a, width, width/2, 2*width, width/4, 4*width)
	grain := p.lanes
	if perLine := kernel.LineBytes / p.elemBytes; width >= perLine {
		grain = perLine
	}
	pass.LaneTile = min(max(width/grain, 1)*grain, pass.Lanes.Len)
	pass.BlockTile = min(max(lines/max(pass.LaneTile, p.lanes), 1), pass.Blocks.Len)
	if pass.In == recipe.Transposed && a.Src != 1 || pass.Out == recipe.Transposed && a.Dst != 1 {
		pass.LaneTile, pass.BlockTile = p.lanes, pass.Blocks.Len // all the channels
	}
	return pass
}

// prefetch asks for data only when it is likely to be further away than the second-level cache.
func (p *planner) prefetch(a axis, cached bool, kind recipe.Prefetch) recipe.Prefetch {
	other := recipe.NextRows + recipe.NextTile - kind
	if cached {
		return decide(p, "prefetch", a, recipe.NoPrefetch, kind, other)
	}
	return decide(p, "prefetch", a, kind, recipe.NoPrefetch, other)
}
