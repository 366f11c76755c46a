package fft

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/engine"
)

func TestWorkersComeFromTheOptionOrElseTheEnvironment(t *testing.T) {
	defer func(cached func() (int, error)) { engine.EnvironmentWorkers = cached }(engine.EnvironmentWorkers)
	for _, c := range []struct {
		variable, want int
		err            error
	}{{0, runtime.GOMAXPROCS(0), nil}, {3, 3, nil}, {0, 0, ErrOption}} {
		engine.EnvironmentWorkers = func() (int, error) { return c.variable, c.err }
		if s, err := resolve(nil, commonOptions); s.workers != c.want || err != c.err {
			t.Errorf("%+v: got %d workers and error %v", c, s.workers, err)
		}
		if s, err := resolve([]Option{WithWorkers(5)}, commonOptions); s.workers != 5 || err != nil {
			t.Errorf("%+v, overridden by 5: got %d workers and error %v", c, s.workers, err)
		}
	}
}

func TestScaleOfAHugePlaneDoesNotOverflow(t *testing.T) {
	axes := []axis{{Len: 65536}, {Len: 65536}}
	if whole, half := NormBackward.scale(axes, inverse), NormOrtho.scale(axes, forward); whole != 0x1p-32 || half != 0x1p-16 {
		t.Errorf("the scales are %g and %g, want 2^-32 and 2^-16", whole, half)
	}
}

// randomRegion returns a small region near base, and the addresses of its elements.
func randomRegion(random *rand.Rand, base, part int) (region, []int) {
	r := region{start: uintptr(base + part*random.IntN(41)), elementSize: part << random.IntN(2)}
	addresses := []int{int(r.start)}
	for range random.IntN(4) {
		e := extent{2 + random.IntN(3), (random.IntN(41) - 20) * r.elementSize}
		r.axes = append(r.axes, e)
		for k := range len(addresses) * (e.len - 1) {
			addresses = append(addresses, addresses[k]+e.stride)
		}
	}
	return r, addresses
}

func TestOverlapCheckAgreesWithBruteForce(t *testing.T) {
	const seed, base = 1, 1 << 20
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	rounds := 50000
	if testing.Short() {
		rounds = 1000
	}
	for range rounds {
		part := 4 << random.IntN(2)
		a, inA := randomRegion(random, base, part)
		b, inB := randomRegion(random, base, part)
		shared := false
		for _, x := range inA {
			for _, y := range inB {
				shared = shared || x < y+b.elementSize && y < x+a.elementSize
			}
		}
		if meet, decided := overlap(a, b); meet != shared || !decided {
			t.Fatalf("%+v and %+v: sharing is %v, but the check says %v, decided %v", a, b, shared, meet, decided)
		}
	}
}

func TestOverlapCheckDecidesLargeViewsAndGivesUpOnPuzzles(t *testing.T) {
	const base, size, h, w = 1 << 20, 8, 4000, 4000
	// view takes an offset and pairs of length and stride, in elements.
	view := func(size, offset int, axes ...int) region {
		r := region{start: uintptr(base + offset*size), elementSize: size}
		for pair := range slices.Chunk(axes, 2) {
			r.axes = append(r.axes, extent{pair[0], pair[1] * size})
		}
		return r
	}
	shifted := func(offset int, axes ...int) [2]region {
		return [2]region{view(size, 0, axes...), view(size, offset, axes...)}
	}
	for name, pair := range map[string][2]region{
		"channels":                shifted(1, h, 3*w, w, 3),
		"channels of padded rows": shifted(2, 2, h*(3*w+1), h, 3*w+1, w, 3),
		"halves":                  shifted(w, h, 2*w, w, 1),
		"alternate rows":          shifted(4, 1<<22, 8, 4, 1),
		"transposed half":         {view(size, 0, h, 1, w, 2*w), view(size, w, h, 2*w, w, 1)},
		"reals beside spectra":    {view(size, 0, h, w+1, w/2+1, 1), view(size/2, w+2, h, 2*w+2, w, 1)},
		"reals between spectra":   {view(size, 0, h, 2*w, w/2+1, 2), view(size/2, 3, h, 4*w, w, 4)},
	} {
		if meet, decided := overlap(pair[0], pair[1]); meet || !decided {
			t.Errorf("%s: meet %v, decided %v", name, meet, decided)
		}
	}

	// Each stride is a little above a multiple of 1000, and no sum of the excesses reaches 500.
	data, shape := make([]complex64, 1<<21), slices.Repeat([]int{2}, 14)
	puzzle := func(offset, firstStride int) *dlpack.Tensor {
		strides := make([]int, len(shape))
		for i := range strides {
			strides[i] = firstStride + 1000*i
		}
		tensor, err := dlpack.FromStrided(data, offset, shape, strides)
		if err != nil {
			t.Fatal(err)
		}
		return tensor
	}
	err := borrowBoth(puzzle(0, 70002), puzzle(500, 50001), func(dst, src dlpack.View) error {
		return checkApart(dst, src, "source", sameViewRule)
	})
	if !errors.Is(err, ErrOverlap) || !strings.Contains(err.Error(), "prove") {
		t.Errorf("a subset-sum puzzle gave %v", err)
	}
}
