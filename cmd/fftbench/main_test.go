package main

import (
	"encoding/json"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/simd"
)

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := run(args, &stdout, &stderr); status != 0 || stderr.Len() > 0 {
		t.Fatalf("fftbench %v: status %d, stderr %q", args, status, stderr.String())
	}
	return stdout.String()
}

func succeedAsJSON(t *testing.T, args string) (r report.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, strings.Fields(args+" -format JSON")...)), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFlagsChooseTheCases(t *testing.T) {
	for args, want := range map[string]string{
		"-sizes 8":                                     "1x8x8 complex64",
		"--sizes=8,4x6":                                "1x8x8 complex64; 1x4x6 complex64",
		"-sizes 8 4 x 6 -rank 1":                       "1x8 complex64; 4x6 complex64",
		"-sizes=8 4 -sizes 2":                          "1x8x8 complex64; 1x4x4 complex64; 1x2x2 complex64",
		"-rank 3 -sizes 8 2x3x4":                       "1x8x8x8 complex64; 1x2x3x4 complex64",
		"-sizes 8,8x8,1x8x8":                           "1x8x8 complex64",
		"-sizes 8 -dtype Complex128 c64":               "1x8x8 complex128; 1x8x8 complex64",
		"-sizes 8 -op Real_Inverse -dtype f64 c64":     "1x8x8 float64; 1x8x8 float32",
		"-sizes 8 -op centred":                         "1x8x8 complex64",
		"-suite standard-1024 -op real -dtype float32": "1x1024x1024 float32; 1x2048x2048 float32; 1x4096x4096 float32; 1x1080x1920 float32; 1x1536x1536 float32; 1x768x1366 float32",
		"-suite stacks-256 -op real -dtype float64":    "128x256x256 float64; 65x360x360 float64; 32x512x512 float64; 28x480x640 float64; 9x1000x1000 float64; 8x1024x1024 float64; 43x384x512 float64; 15x768x768 float64",
		"-sizes 8 -offset 16 -layout PADDED":           "1x8x8 complex64 padded+16",
		"-sizes 3x8x8 -layout channels_last":           "3x8x8 complex64 channels-last",
		"-suite LARGE -sizes 8 -dtype c64,c64":         "1x2048x2048 complex64; 1x3000x3000 complex64; 1x4096x4096 complex64; 1x6144x6144 complex64; 1x8192x8192 complex64; 1x8x8 complex64",
	} {
		o, err := parseOptions(strings.Fields(args), io.Discard)
		if err != nil {
			t.Errorf("%s: %v", args, err)
			continue
		}
		var got []string
		for _, c := range o.cases {
			got = append(got, c.String())
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestBadInputGetsOneLineAndStatus2(t *testing.T) {
	t.Setenv("DLFFT_MKL", t.TempDir())
	lacking := simd.NEON
	if slices.Contains(simd.Available(), lacking) {
		lacking = simd.AVX2
	}
	for args, want := range map[string]string{
		"-bogus":                          "-bogus",
		"512":                             `"512"`,
		"-sizes 8 -explain 16":            `"16"`,
		"-sizes":                          "-sizes",
		"-sizes=":                         "-sizes",
		"-sizes 0x8":                      `"0x8"`,
		"-sizes -8":                       `"-8"`,
		"-sizes 1000000x1000000x1000000":  "1000000x1000000x1000000",
		"-suite huge":                     `"huge"`,
		"-suite=":                         "-suite",
		"-suite random":                   "-seed",
		"-suite random -seed HEAD":        `"head"`,
		"-suite Random_Stacks":            "-suite random-stacks needs -seed",
		"-seed abc":                       "-suite random",
		"-rank 4 -sizes 8":                "-rank 4",
		"-rank 1":                         "-sizes",
		"-dtype float32":                  `"float32"`,
		"-layout diagonal":                `"diagonal"`,
		"-offset 64":                      "offset 64",
		"-offset -4":                      "offset -4",
		"-offset 4 -dtype complex128":     "offset 4",
		"-iters 0":                        "-iters 0",
		"-iters 1 -time 1s":               "not both",
		"-time 0s":                        "-time",
		"-time soon":                      "-time",
		"-workers 0":                      "-workers 0",
		"-workers 100000":                 "-workers 100000",
		"-simd sse9":                      `"sse9"`,
		"-simd " + lacking.String():       lacking.String(),
		"-format xml":                     `"xml"`,
		"-peers cufft":                    `"cufft"`,
		"-peers dlfft-0":                  `"dlfft-0"`,
		"-peers dlfft-fast":               "dlfft-steps",
		"-op dct":                         `"dct"`,
		"-op dct1 -sizes 1x8":             "lengths from 2",
		"-op dst1 -sizes 1x8 -natural":    "lengths from 1",
		"-op dct4 -peers gonum":           "gonum cannot do -op dct4",
		"-op=":                            "real-filter",
		"-op real -layout channels-last":  "real-out",
		"-op real-out -sizes 28000":       "GiB",
		"-op filter -floor":               "-floor",
		"-op real-out -floor":             "-floor",
		"-op filter -peers gonum":         "gonum cannot do -op filter",
		"-op complex-out -sizes 20000":    "GiB",
		"-plan -layout padded":            "gaps",
		"-plan -suite padded":             "gaps",
		"-plan -op real-filter":           "-plan is for a single transform",
		"-op filter -peers dlfft-complex": "dlfft-complex cannot do -op filter",
		"-peers dlfft-steps":              "dlfft-steps cannot do -op complex",
		"-peers mkl":                      "peer mkl",
		"-plot chart.gif":                 ".svg or .png",
		"-plot absent/folder/chart.svg":   "no folder",
	} {
		var stdout, stderr strings.Builder
		status := run(strings.Fields(args), &stdout, &stderr)
		message := stderr.String()
		if status != 2 || stdout.Len() > 0 || strings.Count(message, "\n") != 1 || !strings.Contains(message, want) {
			t.Errorf("%s: status %d, stdout %q, stderr %q; want 2 and one line with %q", args, status, stdout.String(), message, want)
		}
	}
}

func TestAMistypedFlagGetsTheNearestOne(t *testing.T) {
	for args, want := range map[string]string{
		"-size 8":       "-size; did you mean -sizes?",
		"--peer=mkl":    "did you mean -peers?",
		"-suites 1d":    "did you mean -suite?",
		"-wrokers 2":    "did you mean -workers?",
		"-DTYPE c64":    "did you mean -dtype?",
		"-iterations 3": "did you mean -iters?",
		"-hugepages":    "did you mean -huge?",
		"-exp":          "did you mean -explain?",
		"-plon":         "did you mean -pl",
		"-bogus":        "-bogus; -help lists the flags",
	} {
		if _, err := parseOptions(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestPlansAndHugePagesShowInEveryFormat(t *testing.T) {
	const args = "-op real-out -sizes 3x8x8 -offset 16 -iters 2 -peers gonum "
	for _, test := range []struct {
		flag, header string
		field        func(report.Report) bool
	}{
		{"-plan", "through plans", func(r report.Report) bool { return r.ThroughPlan }},
		{"-huge", "huge pages", func(r report.Report) bool { return r.HugePages }},
	} {
		t.Run(test.flag, func(t *testing.T) {
			if missing := workload.CheckHugePages(); test.flag == "-huge" && missing != nil {
				if _, err := parseOptions([]string{"-huge"}, io.Discard); err == nil {
					t.Fatal("-huge was accepted, though", missing)
				}
				t.Skip(missing)
			}
			if !test.field(succeedAsJSON(t, args+test.flag)) || test.field(succeedAsJSON(t, args)) {
				t.Error("the JSON does not follow the flag")
			}
			for _, format := range []string{"-format table ", "-format bench "} {
				with, without := succeed(t, strings.Fields(args+format+test.flag)...), succeed(t, strings.Fields(args+format)...)
				if !strings.Contains(with, test.header) || strings.Contains(without, test.header) {
					t.Errorf("%q should be in\n%s\nand not in\n%s", test.header, with, without)
				}
			}
		})
	}
}

func TestHelpListsEveryFlagThatTheManualNames(t *testing.T) {
	manual, err := os.ReadFile("../../docs/fftbench.md")
	if err != nil {
		t.Fatal(err)
	}
	help := succeed(t, "--help")
	flags := regexp.MustCompile("`(-[a-z-]+)").FindAllStringSubmatch(string(manual), -1)
	if len(flags) == 0 {
		t.Fatal("the manual has no flags")
	}
	for _, flag := range flags {
		if !regexp.MustCompile(`(?m)^  ` + flag[1] + `\s`).MatchString(help) {
			t.Errorf("the manual has %s, and -help does not", flag[1])
		}
	}
}

func TestHelpDescribesEverySuiteAndPeer(t *testing.T) {
	_, described, _ := strings.Cut(succeed(t, "-h"), "\nSuites:")
	words := workload.Words(described)
	for _, name := range append(workload.SuiteNames(), workload.Words(peer.Names)...) {
		if !slices.Contains(words, name) {
			t.Errorf("-help does not describe %s", name)
		}
	}
}

func TestTheExamplesInHelpAreValid(t *testing.T) {
	examples := regexp.MustCompile(`(?m)^  fftbench(.*?)  `).FindAllStringSubmatch(succeed(t, "-h"), -1)
	if len(examples) < 3 {
		t.Fatalf("-h has the examples %q", examples)
	}
	for _, example := range examples {
		args := strings.Replace(example[1], "mkl,fftw", "gonum", 1) // which needs no installing
		if _, err := parseOptions(strings.Fields(args), io.Discard); err != nil {
			t.Errorf("%s: %v", example[0], err)
		}
	}
}

func TestVersionIsTheLibrarys(t *testing.T) {
	header, err := os.ReadFile("../libdlfft/dlfft.h")
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`#define DLFFT_VERSION "(.*)"`).FindSubmatch(header)[1]
	if got := succeed(t, "--version"); !strings.Contains(got, "dlfft "+string(want)) || strings.Count(got, "\n") != 1 {
		t.Errorf("got %q, and dlfft.h has %s", got, want)
	}
}

func TestAWrongResultGetsStatus1(t *testing.T) {
	for name, spoil := range map[string]func(data []complex64) error{
		"one element": func(data []complex64) error { data[len(data)-1] += 0.01; return nil },
		"NaN":         func(data []complex64) error { data[0] = complex(float32(math.NaN()), 0); return nil },
		"swapped":     func(data []complex64) error { data[1], data[2] = data[2], data[1]; return nil },
		"failure":     func([]complex64) error { return errors.New("broken") },
	} {
		o, err := parseOptions([]string{"-sizes", "2x8x8", "-iters", "1"}, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		plan := o.entrants[0].Plan
		o.entrants[0].Plan = func(b *workload.Buffer) (peer.Transform, error) {
			transform, err := plan(b)
			right := transform.Run
			transform.Run = func() error { return errors.Join(right(), spoil(workload.Elements[complex64](b.Signal))) }
			return transform, err
		}
		var stdout, stderr strings.Builder
		status := o.run(&stdout, &stderr)
		if status != 1 || !strings.Contains(stderr.String(), "dlfft on 2x8x8") || strings.Contains(stdout.String(), "complex64") {
			t.Errorf("%s: status %d, stdout %q, stderr %q", name, status, stdout.String(), stderr.String())
		}
	}
}

func TestJSONHoldsConsistentFigures(t *testing.T) {
	r := succeedAsJSON(t, "-sizes 4x16x16,32 -iters 200 -workers 2 -peers gonum,dlfft-1,gonum -measure -floor -explain")
	near := func(what string, got, want float64) {
		if !(math.Abs(got-want) <= 1e-9*want && want > 0) {
			t.Errorf("%s is %g, want %g", what, got, want)
		}
	}
	first := r.Results[0]
	near("gflops", first.GFLOPS, 5*4*256*8/first.Seconds/1e9)
	near("gb_per_second", first.GBPerSecond, 2*4*256*8/first.Seconds/1e9)
	near("distance", first.Floor.Distance, first.Seconds/max(first.Floor.ArithmeticSeconds, first.Floor.MemorySeconds))
	var names []string
	for i, p := range r.Peers {
		names = append(names, p.Name+" "+first.Peers[i].DType)
		a, b := first.Peers[i].Ratio, r.Results[1].Peers[i].Ratio
		near("geometric_mean_ratio", p.GeometricMean, math.Sqrt(a*b))
		near("lowest_ratio", p.Lowest, min(a, b))
	}
	if want := []string{"measured complex64", "gonum complex128", "dlfft-1 complex64"}; !slices.Equal(names, want) {
		t.Errorf("peers are %q, want %q", names, want)
	}
	if first.Recipe == "" || first.Peers[0].Recipe == "" || first.Error <= 0 || r.Workers != 2 || !strings.Contains(r.Command, "fftbench -sizes") {
		t.Errorf("incomplete report: %+v", r)
	}
}

func TestTableShowsWhatWasAskedFor(t *testing.T) {
	plain := succeed(t, "-sizes", "8", "-time", "1ms")
	full := succeed(t, "-sizes", "8", "-time", "1ms", "-peers", "GoDSP", "-explain", "-floor")
	for _, always := range []string{"command: ", "cpu: ", "simd " + simd.Best().String(), "GFLOP/s", "GB/s", "error", "1x8x8 "} {
		if !strings.Contains(plain, always) {
			t.Errorf("no %q in\n%s", always, plain)
		}
	}
	for _, extra := range []string{"go-dsp", "complex128 only", "ratio", "geometric mean", "planned in", "distance", "are scratch"} {
		if !strings.Contains(full, extra) || strings.Contains(plain, extra) {
			t.Errorf("%q should be in\n%s\nand not in\n%s", extra, full, plain)
		}
	}
}

func TestBenchFormatHasALineForEachRound(t *testing.T) {
	got := succeed(t, "-sizes", "8", "-iters", "6", "-format", "bench", "-peers", "gonum")
	for _, library := range []string{"dlfft", "gonum"} {
		line := regexp.MustCompile(`(?m)^BenchmarkForward/size=1x8x8/dtype=complex64/lib=` + library + `\t1\t[\d.]+ ns/op\t[\d.]+ MB/s\t[\d.]+ GFLOP/s$`)
		if len(line.FindAllString(got, -1)) != 6 {
			t.Errorf("want 6 lines for %s in\n%s", library, got)
		}
	}
}

func TestPlotFollowsTheExtension(t *testing.T) {
	draw := func(name string) string {
		file := filepath.Join(t.TempDir(), name)
		succeed(t, "-sizes", "8", "-iters", "1", "-peers", "gonum", "-plot", file)
		picture, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		return string(picture)
	}
	if _, err := png.Decode(strings.NewReader(draw("chart.PNG"))); err != nil {
		t.Error(err)
	}
	svg := draw("chart.svg")
	for _, want := range []string{"<svg", "1x8x8 complex64", "gonum, always in complex128", "fftbench -sizes 8"} {
		if !strings.Contains(svg, want) {
			t.Errorf("the SVG lacks %q", want)
		}
	}
}

func TestAProfileSharesOutTheTimeAmongTheLeaves(t *testing.T) {
	const args = "-op real-filter -sizes 3x48x64 -iters 3"
	total, leaves := 0.0, succeedAsJSON(t, args+" -profile").Results[0].Profile
	table := succeed(t, strings.Fields(args+" -profile")...)
	for _, leaf := range leaves {
		if total += leaf.Share; leaf.Runs < 1 || leaf.Seconds <= 0 || leaf.GBPerSecond <= 0 || !strings.Contains(table, leaf.Name) {
			t.Errorf("%+v, and the table\n%s", leaf, table)
		}
	}
	if !strings.Contains(table, "are scratch") {
		t.Errorf("the buffers are not explained in\n%s", table)
	}
	isFused := func(leaf report.Leaf) bool {
		return strings.Contains(leaf.Name, "filtered columns 48") && leaf.GFLOPS > 0
	}
	if math.Abs(total-1) > 1e-9 || !slices.ContainsFunc(leaves, isFused) {
		t.Errorf("the shares add up to %g in %+v", total, leaves)
	}
	if unasked := succeedAsJSON(t, args).Results[0].Profile; unasked != nil {
		t.Errorf("without -profile: %+v", unasked)
	}
}
