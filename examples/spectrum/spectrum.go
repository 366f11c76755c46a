package main

import (
	"image"
	"math"
	"math/cmplx"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/examples/internal/picture"
	"github.com/dlfft/dlfft/fft"
)

// spectrum returns log(1 + |DFT|) of each colour, with zero frequency in the
// centre and the strongest coefficient at full brightness.
func spectrum(original image.Image) (*image.RGBA, error) {
	width, height := original.Bounds().Dx(), original.Bounds().Dy()
	planes := make([]complex64, picture.Colours*height*width)
	for i, level := range picture.Planes(original) {
		planes[i] = complex(level, 0)
	}

	tensor, err := dlpack.FromSlice(planes, picture.Colours, height, width)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tensor.Close() }()
	// With this norm, noise is equally bright in images of every size.
	if err := fft.Forward2D(tensor, fft.WithNorm(fft.NormOrtho)); err != nil {
		return nil, err
	}
	// No pixel is negative, so each plane peaks at zero frequency.
	peak := math.SmallestNonzeroFloat64
	for c := range picture.Colours {
		peak = max(peak, logMagnitude(planes[c*height*width]))
	}
	if err := fft.Shift(tensor, []int{-2, -1}); err != nil {
		return nil, err
	}
	return picture.Draw(width, height, func(c, y, x int) float64 {
		return 255 * logMagnitude(planes[(c*height+y)*width+x]) / peak
	}), nil
}

func logMagnitude(z complex64) float64 {
	return math.Log1p(cmplx.Abs(complex128(z)))
}
