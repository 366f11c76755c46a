// Package cproducer plays the C side of a DLPack exchange for tests. It makes
// handles, sound or malformed, and reads and deletes exported ones. The
// package is empty without cgo or outside Unix.
//
// A [Handle]'s deleter counts its calls and unmaps the data, so any use after
// release faults. Tests that need very many handles use [Malloc].
package cproducer
