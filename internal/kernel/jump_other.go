//go:build (!amd64 && !arm64) || purego

package kernel

import "unsafe"

// Jump is never called, since no kernel of this build has an entry.
func Jump(_, _, _, _ unsafe.Pointer, _ *Nest, _ float64, _ *Stream, _ uintptr) {}
