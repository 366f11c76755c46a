package plan

import "slices"

// OperandLens bounds an operand's length along each dimension, by those of the values beside which steps read it.
func (p *Problem) OperandLens(operand int) []int {
	lens := slices.Repeat([]int{1}, len(p.Item)+len(p.Batch))
	all := p.steps()
	shapes := all.shapes(p.sourceShape())
	for i, step := range all {
		if !slices.Contains(steps{step}.reads(), operand+1) {
			continue
		}
		beside := shapes[i]
		if tiles, isTiled := step.(OverlapSave); isTiled {
			beside = tiles.with(beside, tiles.tileLens()) // no kernel is longer
		}
		if sum, isSum := step.(DirectSum); isSum {
			beside = sum.tapShape(beside)
		}
		for d := range lens {
			lens[d] = max(lens[d], beside.Lens[d])
		}
	}
	return lens
}
