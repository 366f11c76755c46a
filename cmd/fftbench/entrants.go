package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/simd"
)

const (
	// dlfft's promised errors, with room for long lines and the reference's own error.
	singleTolerance = 1e-6
	doubleTolerance = 5e-15
	// A peer is checked for a wrong set-up; its accuracy is its own affair.
	peerTolerance = 1e-4
)

// openEntrants returns dlfft, and then its peers.
func openEntrants(peers []string, level simd.Level, workers int, measure bool) ([]timing.Entrant, error) {
	entrants := []timing.Entrant{ownEntrant(dlfftLibrary("dlfft", level, workers), workers)}
	if measure {
		entrants = append(entrants, ownEntrant(measuredLibrary(level, workers), workers))
	}
	for _, name := range peers {
		entrant, err := openPeer(name, level, workers)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(entrants, func(e timing.Entrant) bool { return e.Name == entrant.Name }) {
			entrants = append(entrants, entrant)
		}
	}
	return entrants, nil
}

func openPeer(name string, level simd.Level, workers int) (timing.Entrant, error) {
	if count, ok := strings.CutPrefix(name, "dlfft-"); ok {
		workers, err := strconv.Atoi(count)
		if err != nil || workers < 1 || workers > maxWorkers {
			return timing.Entrant{}, fmt.Errorf("peer %q: the workers must be a number from 1 to %d, as in dlfft-1", name, maxWorkers)
		}
		return ownEntrant(dlfftLibrary(name, level, workers), workers), nil
	}
	library, err := peer.Open(name, workers)
	return timing.Entrant{Library: library, Threads: workers, SingleTolerance: peerTolerance, DoubleTolerance: peerTolerance}, err
}

func ownEntrant(library peer.Library, workers int) timing.Entrant {
	return timing.Entrant{Library: library, Threads: workers, SingleTolerance: singleTolerance, DoubleTolerance: doubleTolerance}
}

// dlfftLibrary calls dlfft as a user does, through a DLPack tensor.
func dlfftLibrary(name string, level simd.Level, workers int) peer.Library {
	opts := []fft.Option{fft.WithSIMD(level), fft.WithWorkers(workers)}
	plan := func(b *workload.Buffer) (peer.Transform, error) {
		tensor, err := tensorOf(b)
		if err != nil {
			return peer.Transform{}, err
		}
		axes := []int{1, 2, 3}[:len(b.Sides)]
		recipe, err := fft.Explain(tensor, tensor, axes, opts...) // which plans, and caches the plan
		return peer.Transform{
			Recipe: recipe,
			Run:    func() error { return fft.Forward(tensor, tensor, axes, opts...) },
			Close:  func() { _ = tensor.Close() },
		}, err
	}
	return peer.Library{Name: name, Version: fmt.Sprintf("dlfft, workers %d", workers), Plan: plan}
}

func tensorOf(b *workload.Buffer) (*dlpack.Tensor, error) {
	if b.Double {
		return dlpack.FromStrided(workload.Elements[complex128](b), 0, b.Shape(), b.Strides())
	}
	return dlpack.FromStrided(workload.Elements[complex64](b), 0, b.Shape(), b.Strides())
}
