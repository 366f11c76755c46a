package main

// Moving an image by d multiplies its spectrum by exp(−2πi·k·d/n). So with spectra
// A and B, the phases of B·conj(A) alone transform back to a spike at d.

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"

	"github.com/dlfft/dlfft/examples/internal/picture"
	"github.com/dlfft/dlfft/fft"
)

// align returns how far the content of first has moved in second, and the height of the spike.
func align(first, second image.Image) (move image.Point, peak float32, err error) {
	size := first.Bounds().Size()
	if other := second.Bounds().Size(); other != size {
		return move, 0, fmt.Errorf("the images differ in size: %d×%d and %d×%d", size.X, size.Y, other.X, other.Y)
	}
	surface, err := correlatePhases(slices.Concat(tapered(first), tapered(second)), size)
	if err != nil {
		return move, 0, err
	}
	if peak = slices.Max(surface); peak <= 0 {
		return move, 0, errors.New("an image is of one brightness throughout, so there is nothing to align")
	}
	at := slices.Index(surface, peak)
	return image.Pt(signed(at%size.X, size.X), signed(at/size.X, size.Y)), peak, nil
}

// correlatePhases takes two planes, and overwrites the first with the result.
func correlatePhases(planes []float32, size image.Point) ([]float32, error) {
	plan, err := fft.NewRealPlan[float32, complex64]([]int{size.Y, size.X}, nil)
	if err != nil {
		return nil, err
	}
	shape := plan.SpectrumShape()
	n := shape[0] * shape[1]
	spectra := make([]complex64, 2*n)
	if err := plan.Forward(spectra, planes); err != nil {
		return nil, err
	}
	phases := spectra[:n]
	for i, b := range spectra[n:] {
		product := complex128(b) * cmplx.Conj(complex128(spectra[i]))
		if product != 0 {
			product /= complex(cmplx.Abs(product), 0)
		}
		phases[i] = complex64(product)
	}
	surface := planes[:size.Y*size.X]
	return surface, plan.Inverse(surface, phases)
}

// tapered returns the brightness less its mean, faded out towards the edges. The
// transform joins opposite edges, and the seam would otherwise match itself at no move.
func tapered(original image.Image) []float32 {
	width, height := original.Bounds().Dx(), original.Bounds().Dy()
	planes := picture.Planes(original)
	brightness, sum := planes[:height*width], 0.0
	for i := range brightness {
		brightness[i] += planes[height*width+i] + planes[2*height*width+i]
		sum += float64(brightness[i])
	}
	mean, across, down := float32(sum/float64(len(brightness))), taper(width), taper(height)
	for i, level := range brightness {
		brightness[i] = (level - mean) * down[i/width] * across[i%width]
	}
	return brightness
}

// taper is a Tukey window. It is flat but for its ends, because images that have
// moved far share only what lies near their edges.
func taper(n int) []float32 {
	const fadedShare = 0.125 // at each end
	window := make([]float32, n)
	for i := range window {
		fromEdge := (float64(min(i, n-1-i)) + 0.5) / float64(n)
		window[i] = float32(1-math.Cos(math.Pi*min(fromEdge/fadedShare, 1))) / 2
	}
	return window
}

// signed reads the upper half of a circular axis as negative.
func signed(index, n int) int { return (index+n/2)%n - n/2 }
