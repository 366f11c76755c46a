package main

import (
	"slices"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/internal/tuning"
	"gonum.org/v1/gonum/stat"
)

// maxProfiledCalls is plenty for a steady median.
const maxProfiledCalls = 2000

// measureProfile runs a copy of the recipe that reads the clock around each
// leaf, for about as long as the case was timed, and takes each leaf's median.
func (s setup) measureProfile(b *workload.Buffer, callSeconds float64, settings timing.Settings) ([]report.Leaf, error) {
	transform, timers, err := tuning.Profiled(problemOf(b), s.level, memoryLimit)
	if err != nil {
		return nil, err
	}
	calls := settings.Calls
	if calls == 0 {
		calls = int(settings.Time.Seconds()/callSeconds) + 1
	}
	run, runs, seconds := s.runner(transform, b), make([]int64, len(timers)), make([][]float64, len(timers))
	for call := range 1 + min(calls, maxProfiledCalls) {
		b.Reserve(1)
		if err := run(); err != nil {
			return nil, err
		}
		for i, timer := range timers {
			runs[i] = timer.Runs.Swap(0)
			if spent := timer.Nanoseconds.Swap(0); call > 0 { // the first call warms the caches
				seconds[i] = append(seconds[i], float64(max(spent, 1))/1e9)
			}
		}
	}
	var leaves []report.Leaf
	total := 0.0
	for i, timer := range timers {
		slices.Sort(seconds[i])
		median := stat.Quantile(0.5, stat.Empirical, seconds[i], nil)
		rate := float64(runs[i]) / median / 1e9
		leaves = append(leaves, report.Leaf{Name: timer.String(), Runs: runs[i], Seconds: median, GFLOPS: rate * timer.Flops, GBPerSecond: rate * timer.Bytes})
		total += median
	}
	for i := range leaves {
		leaves[i].Share = leaves[i].Seconds / total
	}
	return leaves, nil
}
