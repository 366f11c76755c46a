package main

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

func TestAnyHeatOnAnyPlateIsSolved(t *testing.T) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	for range 30 {
		p := plate{1 + random.IntN(50), 1 + random.IntN(50)}
		heat := make([]float64, p.height*p.width)
		for i := range heat {
			heat[i] = random.NormFloat64()
		}
		u, err := p.solve(heat)
		if err != nil || p.residual(u, heat) > tolerance {
			t.Fatalf("seed %d, %v: %v, residual %g", seed, p, err, p.residual(u, heat))
		}
		if u[0] += 1e-6; p.residual(u, heat) <= tolerance {
			t.Fatalf("seed %d, %v: a wrong solution passes", seed, p)
		}
	}
}

func TestTheWarmDiscIsRedAndTheColdOneBlue(t *testing.T) {
	output := filepath.Join(t.TempDir(), "poisson.png")
	if err := run(output); err != nil {
		t.Fatal(err)
	}
	drawn, err := picture.Read(output)
	if err != nil {
		t.Fatal(err)
	}
	warmRed, _, warmBlue, _ := drawn.At(108, 126).RGBA()
	coldRed, _, coldBlue, _ := drawn.At(378, 216).RGBA()
	if warmRed <= 2*warmBlue || coldBlue <= 2*coldRed {
		t.Errorf("the discs are %v and %v", drawn.At(108, 126), drawn.At(378, 216))
	}
}
