package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/timing"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/simd"
)

// options is a checked command line.
type options struct {
	setup
	args     []string
	op       workload.Op
	cases    []workload.Case
	entrants []timing.Entrant // dlfft first
	timing   timing.Settings
	explain  bool
	floor    bool
	profile  bool
	format   report.Format
	plot     string
}

func parseOptions(args []string, help io.Writer) (*options, error) {
	f, err := parseFlags(args, help)
	if err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	o := &options{args: args, setup: setup{workers: f.workers}, explain: f.explain, floor: f.floor, profile: f.profile, plot: f.plot}
	if o.level, err = simd.ParseLevel(f.simd); err != nil {
		return nil, fmt.Errorf("-simd: %w", err)
	}
	if err := simd.Check(o.level); err != nil {
		return nil, err
	}
	if o.op, err = workload.ParseOp(f.op); err != nil {
		return nil, fmt.Errorf("-op: %w", err)
	}
	if o.floor && (o.op.IsFilter() || o.op == workload.RealOut) {
		return nil, fmt.Errorf("-floor is for a single transform, complex or in place, which -op %v is not", o.op)
	}
	if f.huge {
		if err := workload.CheckHugePages(); err != nil {
			return nil, fmt.Errorf("-huge: %w", err)
		}
	}
	if o.cases, err = f.cases(o.op); err != nil {
		return nil, err
	}
	switch strings.ToLower(strings.TrimSpace(f.format)) {
	case "table":
		o.format = &report.Table{Cases: o.cases, Floor: o.floor, Recipes: o.explain || o.profile}
	case "json":
		o.format = report.JSON{}
	case "bench":
		if o.profile {
			return nil, errors.New("-profile needs -format table or json")
		}
		o.format = report.Bench{}
	default:
		return nil, fmt.Errorf("format %q is not one of table, json, bench", f.format)
	}
	if f.given["plot"] {
		if err := checkPlotFile(f.plot); err != nil {
			return nil, fmt.Errorf("-plot %q: %w", f.plot, err)
		}
	}
	if f.given["save-measurements"] {
		if err := checkMeasurementsFile(f.saveMeasurements); err != nil {
			return nil, fmt.Errorf("-save-measurements: %w", err)
		}
	}
	o.timing = timing.Settings{Time: f.time, Calls: f.iters}
	o.entrants, err = o.openEntrants(o.op, workload.Words(f.peers), f.measure, f.saveMeasurements)
	return o, err
}

// cases lists the suites' cases and then the sizes, each once for every dtype asked for.
func (f *flags) cases(op workload.Op) ([]workload.Case, error) {
	named, err := f.namedCases()
	if err != nil {
		return nil, err
	}
	if f.given["dtype"] {
		if named, err = inDTypes(named, workload.Words(f.dtypes), op); err != nil {
			return nil, err
		}
	}
	var cases []workload.Case
	seen := map[string]bool{}
	for _, c := range named {
		c.Op, c.HugePages, c.ThroughPlan = op, f.huge, f.plan
		if f.natural {
			c.Sides = op.NaturalSides(c.Sides)
		}
		if f.given["layout"] {
			if c.Layout, err = workload.ParseLayout(f.layout); err != nil {
				return nil, err
			}
		}
		if f.given["offset"] {
			c.Offset = f.offset
		}
		c = c.Filled() // the operation and the dtype decide how large an item is
		if err := c.Validate(); err != nil {
			return nil, err
		}
		if !seen[c.String()] { // a repeat would count twice in the mean
			seen[c.String()] = true
			cases = append(cases, c)
		}
	}
	return cases, nil
}

func (f *flags) namedCases() (cases []workload.Case, err error) {
	if !f.given["suite"] && !f.given["sizes"] {
		return workload.Suite("short", "")
	}
	for _, name := range workload.Words(f.suites) {
		suite, err := workload.Suite(name, f.seed)
		if err != nil {
			return nil, err
		}
		cases = append(cases, suite...)
	}
	if !f.given["sizes"] {
		return cases, nil
	}
	sizes, err := workload.ParseSizes(f.sizes, f.rank)
	return append(cases, sizes...), err
}

func inDTypes(cases []workload.Case, dtypes []string, op workload.Op) ([]workload.Case, error) {
	var typed []workload.Case
	for _, dtype := range dtypes {
		double, err := workload.ParseDType(dtype, op)
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			c.Double = double
			typed = append(typed, c)
		}
	}
	return typed, nil
}

// checkPlotFile catches the usual mistakes before a long run, and writes nothing.
func checkPlotFile(file string) error {
	if extension := strings.ToLower(filepath.Ext(file)); extension != ".svg" && extension != ".png" {
		return errors.New("the name must end in .svg or .png")
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	if info, err := os.Stat(filepath.Dir(file)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", filepath.Dir(file))
	}
	return nil
}
