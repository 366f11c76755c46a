//go:build !linux

package pages

import "unsafe"

func askForHugePages(unsafe.Pointer, int) {}
