//go:build !cgo

package dlpack

import "unsafe"

// Without cgo no deleter can be called, so every handle is refused unread and
// stays with the caller.

func readVersioned(unsafe.Pointer) (description, error) { return description{}, ErrNoCgo }
func readLegacy(unsafe.Pointer) (description, error)    { return description{}, ErrNoCgo }
func deleteVersioned(unsafe.Pointer)                    {}
func deleteLegacy(unsafe.Pointer)                       {}
