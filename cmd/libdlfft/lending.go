//go:build cgo && unix

package main

// #include "lending.h"
import "C"

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
)

func init() { engine.RunOnLentThreads = runOnLentThreads }

// A call from C is locked to its thread, so C finds the loop that the caller lent.
// The team goes as a number, which C only hands back while the caller keeps it alive.
func runOnLentThreads(team *engine.Team, workers int) bool {
	// More would only queue to enter Go, and each would wait for the runtime's monitor to let it in.
	workers = min(workers, processors.most)
	return bool(C.run_lent_loop(C.uintptr_t(uintptr(unsafe.Pointer(team))), C.int(workers)))
}

//export goWorkInTeam
func goWorkInTeam(team unsafe.Pointer, worker C.int) C.dlfft_status {
	(*engine.Team)(team).Work(int(worker))
	return C.DLFFT_OK
}
