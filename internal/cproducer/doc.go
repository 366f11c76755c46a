// Package cproducer makes DLPack handles in C for tests, sound or malformed.
// A handle's deleter counts its calls and unmaps the data, so any use after
// release faults. The package is empty without cgo or outside Unix.
package cproducer
