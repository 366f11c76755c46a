package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/simd"
)

const (
	maxRank = 3
	// Peers start as many threads as they are told to, and end the process if they cannot.
	maxWorkers = 1024
)

// errAnswered means that the command line only asked a question, such as -help, and has had its answer.
var errAnswered = errors.New("nothing to run")

// flags is the command line as it was typed.
type flags struct {
	sizes, suites, dtypes, peers         string // lists
	op, seed, layout, simd, format, plot string
	rank, offset, iters, workers         int
	time                                 time.Duration
	explain, measure, floor, profile     bool
	plan, huge, natural                  bool
	saveMeasurements                     string
	given                                map[string]bool
}

func parseFlags(args []string, help io.Writer) (*flags, error) {
	f := &flags{given: map[string]bool{}}
	set := flag.NewFlagSet("fftbench", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	lists := map[string]bool{}
	listVar := func(list *string, name, meaning string) {
		lists[name] = true
		set.Func(name, meaning, func(more string) error {
			*list += " " + more
			return nil
		})
	}
	listVar(&f.sizes, "sizes", "a `list` such as 512,480x640,64x256x256: an optional batch, then the transformed axes")
	listVar(&f.suites, "suite", "a `list` from "+strings.Join(workload.SuiteNames(), ", ")+" (default short)")
	listVar(&f.dtypes, "dtype", "a `list` from complex64, complex128, or with a real -op float32, float64 (default single precision, or the suite's own)")
	listVar(&f.peers, "peers", "a `list` from "+peer.Names+", dlfft-complex, dlfft-real, dlfft-steps, and dlfft-N for dlfft with N workers")
	set.StringVar(&f.op, "op", workload.Complex.String(), "the `operation` to time: "+workload.OpNames(workload.Ops()))
	set.IntVar(&f.rank, "rank", 2, "how many trailing axes of -sizes are transformed: 1, 2 or 3")
	set.BoolVar(&f.natural, "natural", false, "make each transformed length n+1 for -op dct1, and n-1 for -op dst1")
	set.StringVar(&f.seed, "seed", "", "the commit `hash` or number that the random suites are drawn from; its first 7 digits count")
	set.StringVar(&f.layout, "layout", "", "dense; padded, with rows rounded up to whole cache lines plus one; or channels-last, with the batch at stride 1 (default dense, or the suite's own)")
	set.IntVar(&f.offset, "offset", 0, "start the data this many `bytes` off a cache line")
	set.BoolVar(&f.huge, "huge", false, "put the data on transparent huge pages, as NumPy does with large arrays")
	set.BoolVar(&f.plan, "plan", false, "call dlfft through a Plan, RealPlan or TrigPlan on slices, in place of tensors")
	set.DurationVar(&f.time, "time", 400*time.Millisecond, "how long to time each library on each size")
	set.IntVar(&f.iters, "iters", 0, "time exactly this many calls, in place of -time")
	set.IntVar(&f.workers, "workers", 1, "threads, for dlfft and its peers alike")
	set.StringVar(&f.simd, "simd", simd.Best().String(), "dlfft's `level`: portable, avx2, avx512 or neon; peers keep their best")
	set.BoolVar(&f.explain, "explain", false, "show each recipe, and how long it took to plan")
	set.BoolVar(&f.measure, "measure", false, "time other recipes for each size, and show what the fastest gains")
	set.StringVar(&f.saveMeasurements, "save-measurements", "", "add what -measure finds to this `file`, for DLFFT_MEASUREMENTS")
	set.BoolVar(&f.floor, "floor", false, "show the limits that arithmetic and memory set, and the distance from the larger; not for real-out or the filters")
	set.BoolVar(&f.profile, "profile", false, "show the time, share, GFLOP/s and GB/s of each step of dlfft's recipe")
	set.StringVar(&f.format, "format", "table", "table, json, or bench for benchstat")
	set.StringVar(&f.plot, "plot", "", "draw the throughput in this .svg or .png `file`")
	showVersion := set.Bool("version", false, "print dlfft's version, and stop")

	err := set.Parse(joinLists(args, lists))
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, _ = io.WriteString(help, usage)
		set.SetOutput(help)
		set.PrintDefaults()
		_, _ = io.WriteString(help, reference)
		return nil, errAnswered
	case err == nil && *showVersion:
		_, _ = fmt.Fprintf(help, "fftbench, dlfft %s, %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return nil, errAnswered
	case err == nil && set.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q; sizes go after -sizes", set.Arg(0))
	}
	set.Visit(func(given *flag.Flag) { f.given[given.Name] = true })
	return f, withSuggestion(err, set)
}

// joinLists rejoins a list that the shell split, as in -sizes 256 512.
func joinLists(args []string, lists map[string]bool) []string {
	var joined []string
	inList, hasValue := false, false
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-"):
			var name string
			name, _, hasValue = strings.Cut(strings.TrimLeft(arg, "-"), "=")
			inList = lists[name]
		case inList && hasValue:
			joined[len(joined)-1] += " " + arg
			continue
		default:
			hasValue = true
		}
		joined = append(joined, arg)
	}
	return joined
}

func (f *flags) check() error {
	for name, list := range map[string]string{"suite": f.suites, "dtype": f.dtypes} {
		if f.given[name] && len(workload.Words(list)) == 0 {
			return fmt.Errorf("-%s is empty", name)
		}
	}
	switch {
	case f.rank < 1 || f.rank > maxRank:
		return fmt.Errorf("-rank %d is not 1, 2 or 3", f.rank)
	case f.given["rank"] && !f.given["sizes"]:
		return errors.New("-rank needs -sizes; a suite has its own rank (see -suite 1d and -suite 3d)")
	case f.given["seed"] && !slices.ContainsFunc(workload.Words(f.suites), workload.IsRandom):
		return errors.New("-seed needs -suite random or random-stacks")
	case f.given["save-measurements"] && !f.measure:
		return errors.New("-save-measurements needs -measure")
	case f.given["iters"] && f.given["time"]:
		return errors.New("give -iters or -time, not both")
	case f.given["iters"] && f.iters < 1:
		return fmt.Errorf("-iters %d is not positive", f.iters)
	case f.time <= 0:
		return fmt.Errorf("-time %v is not positive", f.time)
	case f.workers < 1 || f.workers > maxWorkers:
		return fmt.Errorf("-workers %d is not from 1 to %d", f.workers, maxWorkers)
	}
	return nil
}
