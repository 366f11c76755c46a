//go:build !linux

package pages

import "unsafe"

func askForHugePages(unsafe.Pointer, int) {}

// Prefault does nothing here.
func (b *Block) Prefault() {}
