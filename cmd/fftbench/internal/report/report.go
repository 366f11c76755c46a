// Package report holds what fftbench measured, and writes it as a table, JSON,
// Go benchmark lines or a chart.
package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// Measured names the peer that is dlfft with the recipe that timing found.
const Measured = "measured"

// noisySpread is where a difference of a tenth between two libraries stops meaning anything.
const noisySpread = 0.05

// Report is one run of fftbench.
type Report struct {
	Command     string   `json:"command"`
	Version     string   `json:"version"`
	CPU         string   `json:"cpu"`
	CPUs        int      `json:"cpus"`
	Go          string   `json:"go"`
	Platform    string   `json:"platform"`
	SIMD        string   `json:"simd"`
	Workers     int      `json:"workers"`
	Operation   string   `json:"operation"`
	ThroughPlan bool     `json:"through_plan"`
	HugePages   bool     `json:"huge_pages"`
	Peers       []Peer   `json:"peers"`
	Results     []Result `json:"results"`
}

// Peer is a library that ran beside dlfft, and a summary of its ratios so far.
type Peer struct {
	Name          string  `json:"name"`
	Version       string  `json:"version"`
	GeometricMean float64 `json:"geometric_mean_ratio"`
	Lowest        float64 `json:"lowest_ratio"`
}

// Result is one case.
type Result struct {
	Shape  []int           `json:"shape"` // the batch, then the transformed axes
	Layout workload.Layout `json:"layout"`
	Offset int             `json:"offset"`
	Speed
	Noisy   bool    `json:"noisy"` // some library's spread is too wide to trust
	Floor   *Floor  `json:"floor,omitempty"`
	Profile []Leaf  `json:"profile,omitempty"`
	Peers   []Speed `json:"peers,omitempty"`
}

// Speed is one library on one case.
type Speed struct {
	Name        string  `json:"name"`
	DType       string  `json:"dtype"`
	Seconds     float64 `json:"seconds"`          // for one call on the whole batch: the median of the rounds
	Spread      float64 `json:"spread,omitempty"` // see [timing.Outcome.Spread]
	GFLOPS      float64 `json:"gflops"`
	GBPerSecond float64 `json:"gb_per_second"`   // of the source and the result, and not of a response
	Error       float64 `json:"error"`           // relative, in the L2 norm
	PlanSeconds float64 `json:"plan_seconds"`    // with tables; for a filter, with its response and a peer's trials
	Ratio       float64 `json:"ratio,omitempty"` // this peer's time over dlfft's
	Recipe      string  `json:"recipe,omitempty"`

	outcome timing.Outcome
}

// Floor is the least time that a case could take.
type Floor struct {
	ArithmeticSeconds float64 `json:"arithmetic_seconds"` // the recipe's vector instructions, at the measured rate of FMAs
	MemorySeconds     float64 `json:"memory_seconds"`     // two sweeps that read and write the data
	Distance          float64 `json:"distance"`           // dlfft's time over the larger of the two
}

// Leaf is one leaf of dlfft's recipe, over all of its runs in one call.
type Leaf struct {
	Name        string  `json:"name"`
	Runs        int64   `json:"runs"`
	Seconds     float64 `json:"seconds"`       // summed over the workers
	Share       float64 `json:"share"`         // of the time in all leaves
	GFLOPS      float64 `json:"gflops"`        // 5·n·log2(n) for each line of n, and 6 for each product
	GBPerSecond float64 `json:"gb_per_second"` // one read and one write of its elements, wherever they are cached
}

// Add records a case's outcomes: dlfft's, then one for each of r.Peers.
func (r *Report) Add(outcomes []timing.Outcome, floor *Floor, profile []Leaf) {
	own := outcomes[0]
	result := Result{Shape: own.Case.Shape(), Layout: own.Case.Layout, Offset: own.Case.Offset, Speed: speedOf(own), Floor: floor, Profile: profile}
	for _, outcome := range outcomes[1:] {
		speed := speedOf(outcome)
		speed.Ratio = outcome.Ratio(own)
		result.Peers = append(result.Peers, speed)
	}
	result.Noisy = result.widestSpread() > noisySpread
	r.Results = append(r.Results, result)
	for i := range r.Peers {
		var ratios []float64
		for _, result := range r.Results {
			ratios = append(ratios, result.Peers[i].Ratio)
		}
		r.Peers[i].GeometricMean, r.Peers[i].Lowest = stat.GeometricMean(ratios, nil), floats.Min(ratios)
	}
}

func speedOf(o timing.Outcome) Speed {
	seconds := o.Seconds()
	return Speed{
		Name:        o.Name,
		DType:       o.Case.DType(),
		Seconds:     seconds,
		Spread:      o.Spread(),
		GFLOPS:      o.Case.Flops() / seconds / 1e9,
		GBPerSecond: o.Case.Traffic() / seconds / 1e9,
		Error:       o.Error,
		PlanSeconds: o.Planning.Seconds(),
		Recipe:      o.Recipe,
		outcome:     o,
	}
}

func (r Result) everyLibrary() []Speed { return append([]Speed{r.Speed}, r.Peers...) }

func (r Result) widestSpread() (widest float64) {
	for _, speed := range r.everyLibrary() {
		widest = max(widest, speed.Spread)
	}
	return widest
}

func (r *Report) hardware() string {
	return fmt.Sprintf("%s (%d CPUs), %s, %s", r.CPU, r.CPUs, r.Platform, r.Go)
}

// settings gives how dlfft was run, and on what memory, where that is not the usual.
func (r *Report) settings() string {
	text := fmt.Sprintf("simd %s, workers %d", r.SIMD, r.Workers)
	if r.ThroughPlan {
		text += ", through plans"
	}
	if r.HugePages {
		text += ", huge pages"
	}
	return text
}

// Format writes a report as it grows.
type Format interface {
	Start(r *Report) string
	Row(r Result) string
	End(r *Report) (string, error)
}

// JSON is one document, written at the end.
type JSON struct{}

// Start writes nothing.
func (JSON) Start(*Report) string { return "" }

// Row writes nothing.
func (JSON) Row(Result) string { return "" }

// End writes the whole report.
func (JSON) End(r *Report) (string, error) {
	document, err := json.MarshalIndent(r, "", "  ")
	return string(document) + "\n", err
}

// Bench is Go's benchmark format, with a line for each round, so that benchstat has samples.
type Bench struct{}

// Start writes the configuration lines.
func (Bench) Start(r *Report) string {
	goos, goarch, _ := strings.Cut(r.Platform, "/")
	text := fmt.Sprintf("# %s\ngoos: %s\ngoarch: %s\ncpu: %s\n", r.Command, goos, goarch, r.CPU)
	text += fmt.Sprintf("# dlfft %s, %s\n", r.Version, r.settings())
	for _, peer := range r.Peers {
		text += fmt.Sprintf("# %s is %s\n", peer.Name, peer.Version)
	}
	return text
}

// Row writes every round of every library.
func (Bench) Row(r Result) string {
	own := r.outcome.Case
	name := "BenchmarkForward/size=" + own.Size() + "/dtype=" + own.DType()
	if own.Op != workload.Complex {
		name += "/op=" + own.Op.String()
	}
	if own.View() != "" {
		name += "/view=" + own.View()
	}
	var text strings.Builder
	for _, speed := range r.everyLibrary() {
		c := speed.outcome.Case
		for _, round := range speed.outcome.Rounds {
			fmt.Fprintf(&text, "%s/lib=%s\t%d\t%.1f ns/op\t%.2f MB/s\t%.3f GFLOP/s\n", name, speed.Name,
				round.Calls, round.Seconds*1e9, c.Traffic()/round.Seconds/1e6, c.Flops()/round.Seconds/1e9)
		}
	}
	return text.String()
}

// End warns of a noisy run.
func (Bench) End(r *Report) (string, error) { return r.noiseWarning("# "), nil }
