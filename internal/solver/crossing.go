package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// An array's rows lie along its axis of the shortest stride. A source and a destination cross if theirs lie along
// different axes. A piece of whole rows of one then takes a little of many cache lines of the other, so pieces are square.

// Crosses reports whether a source and a destination cross.
func Crosses(axes []strided.Axis) bool {
	_, others := splitChannels(strided.Merged(axes))
	return sourceRow(others) > 0
}

// sourceRow gives the index of the axis that the source's rows lie along, or 0 if it is repeated along that one.
func sourceRow(axes []axis) (row int) {
	for i, a := range axes {
		if a.Src != 0 && abs(a.Src) < abs(axes[row].Src) {
			row = i
		}
	}
	return row
}

// splitChannels takes off the first of some merged axes if it is short, and innermost in both arrays, as a pixel's colours are.
func splitChannels(axes []axis) (channels, others []axis) {
	const fewChannels = 4
	if len(axes) > 0 && axes[0].Len <= fewChannels && sourceRow(axes) == 0 {
		return axes[:1], axes[1:]
	}
	return nil, axes
}

// piecesForBoth is [Solver.pieces] for merged axes, along which the source and the destination may cross.
func (p *Solver) piecesForBoth(at Ports, axes []axis, room int, body func(piece []axis) []node) node {
	if !Crosses(axes) {
		return p.pieces(at, axes, room, body)
	}
	channels, others := splitChannels(axes)
	column, others := strided.Take(others, sourceRow(others))
	row, others := strided.Take(others, 0)
	width, height := pieceSides(room/strided.Volume(channels), row.Len, column.Len)
	if width == row.Len && height == column.Len {
		return p.pieces(at, slices.Concat(channels, []axis{row, column}, others), room, body)
	}
	return p.Loop(at, CutInto(height, slices.Insert(others, 0, column)), func(height int) []node {
		return []node{p.Loop(at, CutInto(width, []axis{row}), func(width int) []node {
			return body(slices.Concat(channels, []axis{row.Every(1, width), column.Every(1, height)}))
		})}
	})
}

// pieceSides doubles the shorter side while there is room. Each is a power of two, and so whole vectors, or else all of its axis.
func pieceSides(room, row, column int) (width, height int) {
	width, height = 1, 1
	for {
		wider, higher := min(2*width, row), min(2*height, column)
		canWiden := wider > width && wider*height <= room
		canHeighten := higher > height && width*higher <= room
		switch {
		case canWiden && (width <= height || !canHeighten):
			width = wider
		case canHeighten:
			height = higher
		default:
			return width, height
		}
	}
}
