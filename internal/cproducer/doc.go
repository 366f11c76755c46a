// Package cproducer plays the C side of a DLPack exchange for tests. It makes
// handles, sound or malformed, and reads and deletes exported ones. The
// package is empty without cgo or outside Unix.
//
// A [Handle]'s deleter counts its calls and unmaps the data, so any use after
// release faults. Tests that need very many handles use [Malloc].
//
// The tests include a short soak and the fuzz target's seeds. The soak imports, views, transforms,
// exports and releases handles on 8 threads, in random order and with failures mixed in. It
// requires one deleter call for each import, and flat memory. The long forms are:
//
//	go test ./internal/cproducer -v -run Soak -cycles 1000000
//	go test ./internal/cproducer -run '^$' -fuzz TensorDescription -fuzztime 10m
package cproducer
