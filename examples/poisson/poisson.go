package main

import (
	"math"

	"github.com/dlfft/dlfft/fft"
)

// A plate is a grid of cells. Its left edge is insulated, and the other three are held at zero.
type plate struct{ height, width int }

// solve gives the temperatures u for which −∇²u = heat, with the five-point Laplacian.
//
// The basis of each axis has that axis's boundary conditions, half a cell past its ends: a DST2 is odd
// about both, and a DCT4 is even about the first and odd about the last. There the Laplacian is diagonal.
func (p plate) solve(heat []float64) ([]float64, error) {
	plan, err := fft.NewTrigPlan[float64]([]int{p.height, p.width}, nil, []fft.Kind{fft.DST2, fft.DCT4})
	if err != nil {
		return nil, err
	}
	u := make([]float64, len(heat))
	if err := plan.Forward(u, heat); err != nil {
		return nil, err
	}
	eigenvalue := func(halfWaves float64, n int) float64 { return math.Pow(2*math.Sin(math.Pi/2*halfWaves/float64(n)), 2) }
	for i := range u {
		u[i] /= eigenvalue(float64(i/p.width)+1, p.height) + eigenvalue(float64(i%p.width)+0.5, p.width)
	}
	return u, plan.Inverse(u, u)
}

// residual is the largest miss of the equation in any cell.
func (p plate) residual(u, heat []float64) (worst float64) {
	for i, centre := range u {
		y, x := i/p.width, i%p.width
		neighbour := func(y, x int) float64 {
			switch {
			case x < 0:
				return centre
			case x == p.width, y < 0, y == p.height:
				return -centre
			}
			return u[y*p.width+x]
		}
		laplacian := neighbour(y-1, x) + neighbour(y+1, x) + neighbour(y, x-1) + neighbour(y, x+1) - 4*centre
		worst = max(worst, math.Abs(laplacian+heat[i]))
	}
	return worst
}

// discs heats the plate in one place and cools it in another.
func (p plate) discs() []float64 {
	heat, h, w := make([]float64, p.height*p.width), float64(p.height), float64(p.width)
	for i := range heat {
		switch y, x := float64(i/p.width), float64(i%p.width); {
		case math.Hypot(y-0.35*h, x-0.2*w) < 0.1*h:
			heat[i] = 1
		case math.Hypot(y-0.6*h, x-0.7*w) < 0.12*h:
			heat[i] = -1
		}
	}
	return heat
}
