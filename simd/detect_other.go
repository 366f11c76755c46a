//go:build purego || !(amd64 || arm64)

package simd

func detected() []Level { return []Level{Portable} }

var assemblySets map[Level]precisions
