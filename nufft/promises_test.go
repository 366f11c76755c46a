package nufft_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/nufft"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// countTeams counts the times that work is shared from now on.
func countTeams(t *testing.T) *int {
	teams, usual := new(int), engine.RunOnLentThreads
	engine.RunOnLentThreads = func(*engine.Team, int) bool {
		*teams++
		return false
	}
	t.Cleanup(func() { engine.RunOnLentThreads = usual })
	return teams
}

func TestBitsDoNotDependOnTheWorkersOrTheBatch(t *testing.T) {
	const count, items = 15_000, 3
	r, teams := rand.New(rand.NewPCG(1, 1)), countTeams(t)
	for _, shape := range [][]int{{3000}, {70, 90}, {20, 24, 17}} {
		c, size := nufft.Config{Modes: shape, Tolerance: 1e-5}, product(shape)
		points, modes, values := radial(r, shape, count), random[complex64](r, size), random[complex64](r, count)
		*teams = 0
		wantOfModes, wantOfValues := both(t, newPlan[complex64](t, c, points, fft.WithWorkers(1)), modes, values)
		if *teams > 0 {
			t.Errorf("%v: one worker shared its work", shape)
		}
		for _, workers := range []int{2, 5} {
			p := newPlan[complex64](t, c, points, fft.WithWorkers(workers))
			inPlanning := *teams
			ofModes, ofValues := both(t, p, slices.Repeat(modes, items), slices.Repeat(values, items))
			if !slices.Equal(ofModes, slices.Repeat(wantOfModes, items)) || !slices.Equal(ofValues, slices.Repeat(wantOfValues, items)) {
				t.Errorf("%v: %d workers give other bits", p, workers)
			}
			if inPlanning == 0 || *teams == inPlanning {
				t.Errorf("%v: %d workers made %d teams to plan, and %d to run", p, workers, inPlanning, *teams-inPlanning)
			}
			*teams = 0
		}
	}
}

func TestTensorsOfAnyStridesGiveTheValuesOfSlices(t *testing.T) {
	const count = 50
	r := rand.New(rand.NewPCG(2, 2))
	c := nufft.Config{Modes: []int{6, 7}}
	points := uniform(r, c.Modes, count)
	modes, values := random[complex64](r, 2*3*42), random[complex64](r, 2*3*count)
	wantOfModes, wantOfValues := both(t, newPlan[complex64](t, c, points), modes, values)

	interleaved := guard.Slice[float64](t, 2*count, guard.End)
	for j := range count {
		interleaved[2*j], interleaved[2*j+1] = points[0][j], points[1][j]
	}
	column := func(axis int) *dlpack.Tensor {
		return must(dlpack.FromStrided(interleaved, axis, []int{count}, []int{2}))
	}
	p := must(nufft.NewTensorPlan[complex64](c, []*dlpack.Tensor{column(0), column(1)}))
	clear(interleaved)

	for _, side := range []guard.Side{guard.Start, guard.End} {
		// The batch is innermost, and the points run backwards.
		newValues := func() *dlpack.Tensor {
			return must(dlpack.FromStrided(guard.Slice[complex64](t, len(values), side), 6*(count-1), []int{2, 3, count}, []int{1, 2, -6}))
		}
		newModes := func() *dlpack.Tensor {
			return must(dlpack.FromStrided(guard.Slice[complex64](t, len(modes), side), 0, []int{2, 3, 6, 7}, []int{3, 1, 6, 36}))
		}
		ofModes, ofValues := newValues(), newModes()
		if err := errors.Join(p.ForwardTensor(ofModes, holding(newModes(), modes)), p.AdjointTensor(ofValues, holding(newValues(), values))); err != nil {
			t.Fatal(err)
		}
		// Other strides may have another FFT, which rounds in its own way.
		const roundings = 32 * 0x1p-24
		if !(distance(elementsOf(ofModes), wantOfModes) < roundings*norm(wantOfModes) && distance(elementsOf(ofValues), wantOfValues) < roundings*norm(wantOfValues)) {
			t.Error("the results differ")
		}
	}
}

// holding fills a tensor in row-major order, and returns it read-only.
func holding(tensor *dlpack.Tensor, numbers []complex64) *dlpack.Tensor {
	must(0, dlpack.Write(tensor, func(e *dlpack.Elements[complex64]) error {
		for i, x := range e.All() {
			*x = numbers[i]
		}
		return nil
	}))
	return must(tensor.AsReadOnly())
}

func elementsOf(tensor *dlpack.Tensor) (numbers []complex64) {
	must(0, dlpack.Read(tensor, func(e *dlpack.Elements[complex64]) error {
		for _, x := range e.All() {
			numbers = append(numbers, *x)
		}
		return nil
	}))
	return numbers
}

func TestGoroutinesShareAPlanUntilItIsClosed(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	c := nufft.Config{Modes: []int{12, 15}}
	p := newPlan[complex128](t, c, uniform(r, c.Modes, 200))
	modes, values := random[complex128](r, 180), random[complex128](r, 200)
	_, want := both(t, p, modes, values)

	var started, all sync.WaitGroup
	for range 6 {
		started.Add(1)
		all.Go(func() {
			got := make([]complex128, len(want))
			for round := range 40 {
				err := p.Adjoint(got, values)
				if round == 5 {
					started.Done()
				}
				mayBeClosed := round > 5 && errors.Is(err, dlpack.ErrClosed)
				if err != nil && !mayBeClosed || !slices.Equal(got, want) {
					t.Errorf("round %d: other bits, or the error %v", round, err)
				}
			}
		})
	}
	started.Wait()
	if err := errors.Join(p.Close(), p.Close()); err != nil {
		t.Error(err)
	}
	all.Wait()
	if err := p.Forward(values, modes); !errors.Is(err, dlpack.ErrClosed) {
		t.Errorf("a closed plan gives %v", err)
	}
}

func TestNoPointsGiveZeroModes(t *testing.T) {
	p := newPlan[complex64](t, nufft.Config{Modes: []int{3, 4}}, [][]float64{nil, nil})
	_, modes := both(t, p, filled(24, complex64(1)), nil)
	if !slices.Equal(modes, make([]complex64, 24)) {
		t.Errorf("the modes are %v", modes)
	}
}

func TestAnEmptyBatchIsValid(t *testing.T) {
	p := newPlan[complex64](t, nufft.Config{Modes: []int{4}}, [][]float64{{1, 2}})
	if err := errors.Join(p.Forward(nil, nil), p.Adjoint(nil, nil)); err != nil {
		t.Error(err)
	}
}

func TestACallReleasesItsTensors(t *testing.T) {
	p := newPlan[complex64](t, nufft.Config{Modes: []int{4}}, [][]float64{{1, 2}})
	released := 0
	modes := must(dlpack.Wrap(make([]byte, 3*2*4*8), dlpack.DTypeOf[complex64](), 0, []int{3, 2, 4}, nil, func() { released++ }))
	values := must(dlpack.New(dlpack.DTypeOf[complex64](), 3, 2, 2))
	if err := errors.Join(p.ForwardTensor(values, modes), p.AdjointTensor(modes, values)); err != nil || released != 0 {
		t.Fatalf("released %d times, with the error %v", released, err)
	}
	if err := modes.Close(); err != nil || released != 1 {
		t.Errorf("released %d times, with the error %v", released, err)
	}
}

func TestOneOffTransformsUseTheirMemoryAgain(t *testing.T) {
	const count = 40_000
	r := rand.New(rand.NewPCG(4, 4))
	c := nufft.Config{Modes: []int{300, 300}, Tolerance: 1e-2}
	points, modes, values := uniform(r, c.Modes, count), make([]complex64, 300*300), make([]complex64, count)
	var mapped []int64
	for range 5 {
		p := newPlan[complex64](t, c, points, fft.WithWorkers(1))
		if err := errors.Join(p.Adjoint(modes, values), p.Close()); err != nil {
			t.Fatal(err)
		}
		_, total := pages.Mapped()
		mapped = append(mapped, total)
	}
	if mapped[4] != mapped[2] {
		t.Errorf("the system has been asked for %v bytes", mapped)
	}
}
