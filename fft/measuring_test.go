package fft_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/internal/tuning"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// saved gives a file of what the process knows, and its entries.
func saved(t *testing.T) (string, []*measurements.Entry) {
	path := filepath.Join(t.TempDir(), "measurements.txt")
	must(t, fft.SaveMeasurements(path))
	entries, err := measurements.Read(path)
	must(t, err)
	return path, entries
}

func TestEveryOperationCanBeMeasured(t *testing.T) {
	t.Cleanup(tuning.ForgetMeasurements)
	shape, option := []int{12, 20}, fft.WithMeasuring(20*time.Millisecond)
	x := randomData[complex64](newRandom(t), 240)
	want := reference.Forward(widened(x), shape, []int{0, 1})
	_, realErr := fft.NewRealPlan[float32, complex64](shape, nil, option)
	_, bankErr := fft.NewFilter(x, []int{6, 20}, fft.WithBank(2), option)
	_, filterErr := fft.NewRealFilter(make([]float64, 240), shape, option)
	must(t, errors.Join(realErr, bankErr, filterErr, fft.WarmCache[complex128](shape, nil, fft.WithCentered(), option)))
	must(t, fft.WarmCache[float32]([]int{0, 8}, []int{1}, option))
	must(t, newPlan[complex64](t, shape, nil, option).Forward(x, x))
	if e := reference.RelativeError(x, want, 1); !(e < 6e-7) {
		t.Errorf("error %.3g", e)
	}

	path, entries := saved(t)
	var operations []string
	for _, e := range entries {
		operations = append(operations, e.Problem.Operation)
	}
	loaded, skipped, err := fft.LoadMeasurements(path)
	if got := strings.Join(operations, " "); got != "centered complex filter real real-filter real-inverse" || loaded != 6 || skipped != 0 || err != nil {
		t.Errorf("saved %s; loaded %d and skipped %d: %v", got, loaded, skipped, err)
	}
}

func TestCosinesConvolversAndChainsCanBeMeasured(t *testing.T) {
	t.Cleanup(tuning.ForgetMeasurements)
	shape, option := []int{12, 20}, fft.WithMeasuring(10*time.Millisecond)
	x := randomParts[float32](newRandom(t), 240)
	before := slices.Clone(x)
	tensor := dense(t, x, shape...)
	chain := fft.NewChain(nil).RFFT().Map("x / abs(x) * w").IRFFT(20)
	_, planErr := fft.NewTrigPlan[float32](shape, nil, []fft.Kind{fft.DCT2}, option)
	_, convolverErr := fft.NewConvolver(x[:6], []int{2, 3}, shape, fft.ModeSame, option)
	_, explainErr := chain.Explain(tensor, tensor, fft.Operands{"w": dense(t, make([]float32, 11), 11)}, option)
	_, _, slicesErr := fft.RunSlices[float32](chain, nil, x, shape, fft.Values{"w": 2}, option)
	must(t, errors.Join(planErr, convolverErr, explainErr, slicesErr))
	if !slices.Equal(x, before) {
		t.Error("measuring has written to the caller's array")
	}
	must(t, fft.InverseTrig(tensor, tensor, nil, []fft.Kind{fft.DST4}, option))

	_, entries := saved(t)
	text := string(measurements.Format(entries))
	for words, want := range map[string]int{"Family: dct, Type: 2": 2, "Family: dct, Type: 3": 2, "Family: dst": 2, "DirectSum": 1, "x / abs(x) * in1": 2, "in-place": 1} {
		if strings.Count(text, words) != want {
			t.Errorf("%q is not there %d times:\n%s", words, want, text)
		}
	}
}

// A file may bring any mixture of options, so each must give the right values.
func TestRandomChainsAreRightUnderRandomChoices(t *testing.T) {
	t.Cleanup(tuning.ForgetMeasurements)
	bothPrecisions(t, testRandomChoices[float32], testRandomChoices[float64])
}

var choiceCases = flag.Int("choices", 40, "how many random chains to run under random choices, in each precision")

func testRandomChoices[F part](t *testing.T) {
	random := newRandom(t)
	cases, changed := repeats(6, *choiceCases), 0
	for i := range cases {
		t.Run("", func(t *testing.T) {
			c := randomChainCase[F](t, random, randomChainProblem(random, i), 1+random.IntN(7))
			c.beforeRun = func(dst, src *dlpack.Tensor, level simd.Level) {
				if c.loadRandomChoices(dst, src, level) {
					changed++
				}
			}
			c.check()
		})
	}
	if changed < cases/6 {
		t.Errorf("the choices changed only %d recipes, for %d chains", changed, cases)
	}
}

// loadRandomChoices plants them in a measurement of the call, unless that has one, and reports whether they change its recipe.
func (c *chainCase[F]) loadRandomChoices(dst, src *dlpack.Tensor, level simd.Level) bool {
	t := c.t
	p, err := c.chain.Problem(dst, src, c.operands)
	must(t, err)
	if tuning.IsMeasured(p, level, 0) {
		return false
	}
	usual, entry, err := tuning.Measure(p, level, tuning.Effort{Workers: 1, Limit: math.MaxInt})
	must(t, err)
	host, _ := cpu.Host(level)
	for range 3 { // each round meets the decisions that the one before has opened
		_, decisions := plan.New(p, host, entry.Choices)
		for _, d := range decisions {
			if _, isChosen := entry.Choices[d.Name]; !isChosen {
				entry.Choices[d.Name] = d.Options[c.random.IntN(len(d.Options))]
			}
		}
	}
	file := measurements.Format([]*measurements.Entry{entry})
	t.Logf("%s", file)
	_, _, err = tuning.ImportMeasurements(file)
	must(t, err)
	want, _ := plan.New(p, host, entry.Choices)
	got, err := c.chain.Explain(dst, src, c.operands, fft.WithSIMD(level))
	if err != nil || got != want.String() {
		t.Fatalf("%v, with\n%s\nand not\n%v", err, got, want)
	}
	return got != usual.String()
}

func TestBadRequestsToMeasureAreRefused(t *testing.T) {
	x, option := dense(t, make([]complex64, 4), 2, 2), fft.WithMeasuring(time.Second)
	_, planErr := fft.NewPlan[complex64]([]int{4}, nil, fft.WithMeasuring(0))
	_, realErr := fft.NewRealPlan[float32, complex64]([]int{4}, nil, option, fft.WithCentered())
	_, largeErr := fft.NewPlan[complex64]([]int{1009}, nil, option, fft.WithMemoryLimit(5000))
	_, _, missingErr := fft.LoadMeasurements(filepath.Join(t.TempDir(), "absent"))
	for _, c := range []struct {
		got, want error
		words     string
	}{
		{fft.Forward2D(x, option), fft.ErrOption, "WithMeasuring is for"},
		{planErr, fft.ErrOption, "positive"},
		{fft.WarmCache[float32]([]int{4}, nil, fft.WithMeasuring(-time.Second)), fft.ErrOption, "-1s"},
		{realErr, fft.ErrOption, "WithCentered"},
		{largeErr, fft.ErrTooLarge, "tables and scratch"},
		{missingErr, fs.ErrNotExist, "absent"},
		{fft.SaveMeasurements(t.TempDir()), fft.ErrFile, "regular"},
	} {
		if !errors.Is(c.got, c.want) || !strings.Contains(c.got.Error(), c.words) {
			t.Errorf("got %v, want %v with %q", c.got, c.want, c.words)
		}
	}
}

// plantedRecipe saves a measurement of a 256×256 plan, with choices that are not the planner's whatever timing found.
func plantedRecipe(t *testing.T) (path, recipe string) {
	t.Cleanup(tuning.ForgetMeasurements)
	usual := newPlan[complex64](t, []int{256, 256}, nil).String()
	newPlan[complex64](t, []int{256, 256}, nil, fft.WithMeasuring(time.Nanosecond))
	path, entries := saved(t)
	host, _ := cpu.Host(simd.Best())
	p := &plan.Problem{Chain: plan.ComplexChain, Item: []plan.Axis{{Len: 256, Src: 256, Dst: 256}, {Len: 256, Src: 1, Dst: 1}}}
	_, decisions := plan.New(p, host, plan.Choices{})
	for _, d := range decisions {
		entries[0].Choices, entries[0].Budget = map[string]string{d.Name: d.Options[len(d.Options)-1]}, measurements.Complete
		must(t, os.WriteFile(path, measurements.Format(entries), 0o600))
		_, _, err := fft.LoadMeasurements(path)
		must(t, err)
		if recipe = newPlan[complex64](t, []int{256, 256}, nil).String(); recipe != usual {
			return path, recipe
		}
	}
	t.Fatal("no choice changes the recipe")
	return "", ""
}

func TestALargePlansMeasurementServesATensorCall(t *testing.T) {
	x := dense(t, make([]complex64, 256*256), 256, 256)
	before, err := fft.Explain(x, x, nil)
	must(t, err)
	plantedRecipe(t)
	if after, err := fft.Explain(x, x, nil); err != nil || after == before {
		t.Errorf("%v, and still\n%s", err, after)
	}
}

func TestASecondProcessGetsTheRecipeWithNoTiming(t *testing.T) {
	const marker = "DLFFT_TEST_MEASURED"
	if os.Getenv(marker) != "" {
		plan, err := fft.NewPlan[complex64]([]int{256, 256}, nil)
		// Timing would replace the planted choice, and so change the file.
		_, again := fft.NewPlan[complex64]([]int{256, 256}, nil, fft.WithMeasuring(time.Hour))
		fmt.Printf("%v\n%v %v\n", plan, errors.Is(err, fft.ErrOption), errors.Join(err, again, fft.SaveMeasurements(os.Getenv(marker))))
		return
	}
	if testing.Short() || runtime.GOARCH == "wasm" {
		t.Skip("starts a process, which emulators cannot")
	}
	path, recipe := plantedRecipe(t)
	expect := func(want string) {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), marker+"="+path+".again", "DLFFT_MEASUREMENTS="+path)
		if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("%v, with\n%s\nand not\n%s", err, output, want)
		}
	}
	expect(recipe + "\nfalse <nil>")
	first, firstErr := os.ReadFile(path)
	if second, err := os.ReadFile(path + ".again"); firstErr != nil || err != nil || string(first) != string(second) {
		t.Errorf("%v, %v; the file went from\n%s\nto\n%s", firstErr, err, first, second)
	}
	must(t, os.WriteFile(path, []byte("dlfft measurements 1\nrubbish\n"), 0o600))
	expect(fmt.Sprintf("true bad option: DLFFT_MEASUREMENTS: %v: %q: line 2", fft.ErrFile, path))
}

func TestNoMeasurementMakesAFilterFailUnderATightLimit(t *testing.T) {
	t.Cleanup(tuning.ForgetMeasurements)
	const rows, columns = 96, 16
	shape, kernel := []int{rows, columns}, make([]complex64, rows*columns)
	padded := strided(t, make([]complex64, rows*(columns+1)), 0, shape, []int{columns + 1, 1})
	works := func(limit int) bool {
		filter, err := fft.NewFilter(kernel, shape, fft.WithMemoryLimit(int64(limit)))
		return err == nil && filter.ApplyTensor(padded, padded) == nil
	}
	var limits []int
	for limit := 16 << 10; limit < 96<<10; limit += repeats(4096, 512) {
		if works(limit) {
			limits = append(limits, limit)
		}
	}
	_, err := fft.NewFilter(kernel, shape, fft.WithMeasuring(time.Nanosecond))
	must(t, err)
	path, entries := saved(t)
	host, _ := cpu.Host(simd.Best())
	item := []plan.Axis{{Len: rows, Src: columns, Dst: columns}, {Len: columns, Src: 1, Dst: 1}}
	_, decisions := plan.New(&plan.Problem{Chain: plan.FilterChain, Item: item, Prepared: true, Operands: []plan.Operand{{Strides: []int{columns, 1}}}}, host, plan.Choices{})
	for _, d := range decisions {
		for _, option := range d.Options[1:] {
			entries[0].Choices = map[string]string{d.Name: option}
			must(t, os.WriteFile(path, measurements.Format(entries), 0o600))
			_, _, err := fft.LoadMeasurements(path)
			must(t, err)
			if i := slices.IndexFunc(limits, func(limit int) bool { return !works(limit) }); i >= 0 {
				t.Errorf("%v fails within %d bytes", entries[0].Choices, limits[i])
			}
		}
	}
}
