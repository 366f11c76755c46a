package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

const (
	// dlfft's promised errors, with room for long lines and the reference's own error.
	singleTolerance = 1e-6
	doubleTolerance = 5e-15
	// A peer is checked for a wrong set-up; its accuracy is its own affair.
	peerTolerance = 1e-4
)

// openEntrants returns dlfft, and then its peers.
func (s setup) openEntrants(op workload.Op, peers []string, measure bool, measurementsFile string) ([]timing.Entrant, error) {
	entrants := []timing.Entrant{s.entrant(s.library("dlfft"))}
	if measure {
		entrants = append(entrants, s.entrant(s.measuredLibrary(measurementsFile)))
	}
	for _, name := range peers {
		entrant, err := s.openPeer(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(entrant.Ops, op) {
			return nil, fmt.Errorf("peer %s cannot do -op %v here; it does %s", entrant.Name, op, workload.OpNames(entrant.Ops))
		}
		if !slices.ContainsFunc(entrants, func(e timing.Entrant) bool { return e.Name == entrant.Name }) {
			entrants = append(entrants, entrant)
		}
	}
	return entrants, nil
}

func (s setup) openPeer(name string) (timing.Entrant, error) {
	variant, own := strings.CutPrefix(strings.Replace(name, "dlfft_", "dlfft-", 1), "dlfft-")
	switch {
	case !own:
		library, err := peer.Open(name, s.workers, s.vectorProduct)
		return timing.Entrant{Library: library, Threads: s.workers, SingleTolerance: peerTolerance, DoubleTolerance: peerTolerance}, err
	case variant == "complex":
		return s.entrant(s.complexLibrary()), nil
	case variant == "real":
		return s.entrant(s.realLibrary()), nil
	case variant == "steps":
		return s.entrant(s.stepsLibrary()), nil
	}
	workers, err := strconv.Atoi(variant)
	if err != nil || workers < 1 || workers > maxWorkers {
		return timing.Entrant{}, fmt.Errorf("peer %q is not dlfft-complex, dlfft-real, dlfft-steps, or dlfft-N with N workers from 1 to %d", name, maxWorkers)
	}
	s.workers = workers
	return s.entrant(s.library("dlfft-" + variant)), nil
}

func (s setup) entrant(library peer.Library) timing.Entrant {
	return timing.Entrant{Library: library, Threads: s.workers, SingleTolerance: singleTolerance, DoubleTolerance: doubleTolerance}
}
