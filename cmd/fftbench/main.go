// Fftbench measures dlfft's throughput, alone or beside other FFT libraries.
// It checks every result before timing it.
//
// With no arguments it runs a short suite. -help describes the flags, operations,
// suites and peers, and docs/fftbench.md the output and the method.
//
// The exit status is 1 for a wrong result or a failed run, and 2 for a bad
// flag, an impossible size or a missing peer.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/term"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) (status int) {
	o, err := parseOptions(args, stdout)
	if errors.Is(err, errAnswered) {
		return 0
	}
	if err != nil {
		return fail(stderr, exitUsage, err)
	}
	return o.run(stdout, stderr)
}

func fail(stderr io.Writer, status int, err error) int {
	_, _ = fmt.Fprintln(stderr, "fftbench:", strings.Join(strings.Fields(err.Error()), " "))
	return status
}

func (o *options) run(stdout, stderr io.Writer) (status int) {
	if err := o.benchmark(stdout, progressOn(stderr)); err != nil {
		return fail(stderr, exitFailure, err)
	}
	return 0
}

func (o *options) benchmark(stdout io.Writer, progress func(string)) error {
	r := o.newReport()
	if _, err := io.WriteString(stdout, o.format.Start(r)); err != nil {
		return err
	}
	for i, c := range o.cases {
		progress(fmt.Sprintf("%d of %d: %v", i+1, len(o.cases), c))
		err := o.measure(r, c)
		progress("")
		if err != nil {
			return err
		}
		if _, err := io.WriteString(stdout, o.format.Row(r.Results[i])); err != nil {
			return err
		}
	}
	end, err := o.format.End(r)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(stdout, end); err != nil || o.plot == "" {
		return err
	}
	return r.Plot(o.plot)
}

func (o *options) measure(r *report.Report, c workload.Case) error {
	debug.FreeOSMemory() // the last case's data, which may be gigabytes
	buffer, err := workload.NewBuffer(c)
	if err != nil {
		return err
	}
	defer buffer.Free()
	outcomes, err := timing.Compare(buffer, o.entrants, o.timing)
	if err != nil {
		return err
	}
	var floor *report.Floor
	if o.floor {
		if floor, err = o.measureFloor(buffer, outcomes[0].Seconds()); err != nil {
			return err
		}
	}
	var profile []report.Leaf
	if o.profile {
		if profile, err = o.measureProfile(buffer, outcomes[0].Seconds(), o.timing); err != nil {
			return err
		}
	}
	if !o.explain {
		for i := range outcomes {
			outcomes[i].Recipe = ""
		}
	}
	r.Add(outcomes, floor, profile)
	return nil
}

func (o *options) newReport() *report.Report {
	r := &report.Report{
		Command:     commandLine(o.args),
		Version:     version(),
		CPU:         cpuName(),
		CPUs:        runtime.NumCPU(),
		Go:          runtime.Version(),
		Platform:    runtime.GOOS + "/" + runtime.GOARCH,
		SIMD:        o.level.String(),
		Workers:     o.workers,
		Operation:   o.op.String(),
		ThroughPlan: o.cases[0].ThroughPlan,
		HugePages:   o.cases[0].HugePages,
		Peers:       []report.Peer{},
	}
	for _, entrant := range o.entrants[1:] {
		r.Peers = append(r.Peers, report.Peer{Name: entrant.Name, Version: entrant.Version})
	}
	return r
}

// cpuName adds the family and model, since a virtual machine's brand name is often vague.
func cpuName() string {
	cpu := cpuid.CPU
	if cpu.BrandName == "" {
		return "unknown"
	}
	return fmt.Sprintf("%s, family %d model %d", strings.TrimSpace(cpu.BrandName), cpu.Family, cpu.Model)
}

// commandLine is what would repeat this run, with the variables that bear on speed.
func commandLine(args []string) string {
	var words []string
	for _, name := range []string{"DLFFT_SIMD", "DLFFT_MEASUREMENTS", "GOMAXPROCS", "MKL_ENABLE_INSTRUCTIONS", "MKL_THREADING_LAYER", "LD_PRELOAD"} {
		if value := os.Getenv(name); value != "" {
			words = append(words, name+"="+filepath.Base(value))
		}
	}
	words = append(words, "fftbench")
	for _, arg := range args {
		if arg == "" || strings.ContainsAny(arg, " \t\n") {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// progressOn returns a function that rewrites one status line, if w is a terminal.
func progressOn(w io.Writer) func(string) {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func(string) {}
	}
	shown := 0
	return func(line string) {
		_, _ = fmt.Fprintf(w, "\r%*s\r%s", shown, "", line)
		shown = len(line)
	}
}
