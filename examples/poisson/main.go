// Poisson finds the steady temperature of a plate with mixed boundaries, checks it, and draws it to poisson.png.
//
//	go run ./examples/poisson
//
// Warm is red and cold is blue. The bands are isotherms, which meet the insulated left edge at right angles.
package main

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"os"
	"slices"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

const tolerance = 1e-9

func main() {
	if err := run("poisson.png"); err != nil {
		fmt.Fprintln(os.Stderr, "poisson:", err)
		os.Exit(1)
	}
}

func run(output string) error {
	const bands = 12
	p := plate{360, 540}
	heat := p.discs()
	u, err := p.solve(heat)
	if err != nil {
		return err
	}
	residual := p.residual(u, heat)
	if !(residual <= tolerance) {
		return fmt.Errorf("the residual %.1e is above %g", residual, tolerance)
	}
	peak := max(slices.Max(u), -slices.Min(u))
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture.Draw(p.width, p.height, func(colour, y, x int) float64 {
		level := math.Round(bands*u[y*p.width+x]/peak) / bands
		return 255 * (1 - [picture.Colours]float64{max(-level, 0), 0.8 * math.Abs(level), max(level, 0)}[colour])
	})); err != nil {
		return err
	}
	if err := os.WriteFile(output, encoded.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Printf("wrote %s; the largest residual is %.1e\n", output, residual)
	return nil
}
