//go:build !purego

package simd

// Go's arm64 port itself requires Advanced SIMD, so there is nothing to ask.
func detected() []Level { return []Level{Portable, NEON} }

var assemblySets = map[Level]precisions{NEON: prepare(NEON, neonSingle.At(neonSingleEntries[:]), neonDouble.At(neonDoubleEntries[:]))}
