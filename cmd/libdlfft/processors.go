//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"runtime"
	"sync"

	"github.com/dlfft/dlfft/internal/engine"
)

// Go's scheduler needs a thread for each of its processors, and ends the process if it is refused one.
// So GOMAXPROCS starts low, and rises with the callers and helpers, as far as threads can be secured.
var processors struct {
	sync.Mutex
	most             int // GOMAXPROCS, as the runtime started with it
	callers, helpers int
}

func init() {
	processors.most = runtime.GOMAXPROCS(0)
	engine.DefaultWorkers = func() int { return processors.most }
	engine.HelpersStarted = func(helpers int) { growDemand(&processors.helpers, helpers) }
}

// goCountCallers is each thread's first call into Go.
//
//export goCountCallers
func goCountCallers(callers C.int) { growDemand(&processors.callers, int(callers)) }

func growDemand(demand *int, to int) {
	const forCollector = 1
	processors.Lock()
	defer processors.Unlock()
	*demand = max(*demand, to)
	wanted := min(processors.callers+processors.helpers+forCollector, processors.most)
	runtime.GOMAXPROCS(int(C.secure_processors(C.int(wanted))))
}
