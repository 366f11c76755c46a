package plan

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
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
	// streamedRowBytes is the length below which rows are read nearly in order, and the hardware prefetches them.
	streamedRowBytes = 1024

	// The sizes of a plane, in second-level caches, from which its columns get
	// panels twice as wide, and from which it is mostly in main memory and is prefetched.
	widePlane, distantPlane = 24, 48
)

// tile completes a pass with the lines that each of its tiles takes.
func (p *planner) tile(pass recipe.Pass, around []axis) recipe.Pass {
	a := pass.Axis
	pass.MaxWorkers = math.MaxInt
	lines := p.l1 / 2 / p.elemBytes / a.Len // that fill the cache, with their panel
	distantRows := p.volume*p.elemBytes > p.l2 && a.Len*p.elemBytes >= streamedRowBytes

	if pass.Method == recipe.Turn {
		pass.Lanes, pass.LaneTile = single, 1
		pass.Blocks, pass.Others = take(around, 0)
		pass.BlockTile = min(max(1, decide(p, "tile", a, lines/2, lines, lines/4)), pass.Blocks.Len)
		pass.Prefetch = p.prefetch(a, distantRows, recipe.NextRows)
		return pass
	}

	l := p.chooseLanes(a, around)
	pass.Lanes, pass.In, pass.Out = l.axis, l.in, l.out
	pass.Blocks, pass.Others = take(l.rest, 0)
	width := lines / 2
	if abs(l.axis.Src) < abs(a.Src) || abs(l.axis.Dst) < abs(a.Dst) {
		plane := a.Len * recipe.Volume(around) / (p.l2 / p.elemBytes)
		if pass.From == recipe.BufferB || pass.To == recipe.BufferB {
			plane *= 3 // staging and twiddles compete for the cache
		}
		if a.Response != 0 {
			plane *= 4 // so does a filter's response, for as long as two transforms take
		}
		if a.Len <= 4*p.l2/panelRowBytes { // longer columns spend their time in the panel
			pass.MaxWorkers = ceilDiv(l.axis.Len*p.elemBytes, workerRowBytes) * recipe.Volume(l.rest)
		}
		width = max(lines, p.panelWidth(pass, plane >= widePlane))
		pass.Prefetch = p.prefetch(a, plane >= distantPlane, recipe.NextRows)
	} else {
		pass.Prefetch = p.prefetch(a, distantRows, recipe.NextTile)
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

// untiled completes a pass that is one tile.
func untiled(pass recipe.Pass) recipe.Pass {
	pass.Lanes, pass.Blocks, pass.LaneTile, pass.BlockTile, pass.MaxWorkers = single, single, 1, 1, 1
	return pass
}

// panelWidth is the number of columns that lie side by side in a panel.
func (p *planner) panelWidth(pass recipe.Pass, wide bool) int {
	rowBytes, budget := panelRowBytes, maxPanelBytes
	if pass.FoldStride != 0 {
		rowBytes = foldedRowBytes
	} else if wide {
		rowBytes *= 2
	}
	if pass.In != recipe.Direct || pass.Out != recipe.Direct {
		budget /= 2 // the lines are gathered in a second panel
	}
	if slices.ContainsFunc(p.length(pass.Axis.Len).factors, p.isRader) {
		budget /= 2 // the convolution has a panel too
	}
	return min(rowBytes, max(budget/pass.Axis.Len, kernel.LineBytes)) / p.elemBytes
}

func (p *planner) prefetch(a axis, wanted bool, kind recipe.Prefetch) recipe.Prefetch {
	other := recipe.NextRows + recipe.NextTile - kind
	if wanted {
		return decide(p, "prefetch", a, kind, recipe.NoPrefetch, other)
	}
	return decide(p, "prefetch", a, recipe.NoPrefetch, kind, other)
}
