//go:build !cgo

package dlpack

import "unsafe"

// Without cgo no deleter can be called or offered, so every handle is refused
// unread and stays with the caller, and none is made.

func readVersioned(unsafe.Pointer, *description, []int) error { return ErrNoCgo }
func readBare(unsafe.Pointer, *description, []int) error      { return ErrNoCgo }
func deleteVersioned(unsafe.Pointer)                          {}
func deleteLegacy(unsafe.Pointer)                             {}

func versionedOwner(unsafe.Pointer) *owner { return nil }
func legacyOwner(unsafe.Pointer) *owner    { return nil }

func newVersioned(*description, *owner) (unsafe.Pointer, error) { return nil, ErrNoCgo }
func newLegacy(*description, *owner) (unsafe.Pointer, error)    { return nil, ErrNoCgo }
