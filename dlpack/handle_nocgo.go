//go:build !cgo

package dlpack

import "unsafe"

// Without cgo no deleter can be called, so every handle is refused unread and
// stays with the caller.

func readVersioned(unsafe.Pointer) (View, error) { return View{}, ErrNoCgo }
func readLegacy(unsafe.Pointer) (View, error)    { return View{}, ErrNoCgo }
func deleteVersioned(unsafe.Pointer)             {}
func deleteLegacy(unsafe.Pointer)                {}
