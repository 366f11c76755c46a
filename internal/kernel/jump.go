//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

// Jump goes on to the assembly kernel at entry, with the other arguments.
//
//go:noescape
func Jump(dst, src, table, constants unsafe.Pointer, nest *Nest, scale float64, stream *Stream, entry uintptr)
