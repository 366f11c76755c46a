package main

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/examples/internal/picture"
	"github.com/dlfft/dlfft/fft"
)

const (
	minSigma, maxSigma = 0.1, 250.0
	maxSharpen         = 100.0
	// A Gaussian is cut off this many deviations out, where the rest weighs too little to change a level.
	reach = 4
	// maxExtendedPixels matters for a long, thin image, which a wide kernel makes many times larger.
	maxExtendedPixels = min(1<<27, math.MaxInt>>6)
)

// A kernel is a square of weights that sum to 1, radius pixels to each side of its centre.
type kernel struct {
	radius  int
	weights []float32
}

// newKernel makes a Gaussian g or, to sharpen by s, the unsharp mask δ + s·(δ − g).
func newKernel(sigma, sharpen float64) (kernel, error) {
	switch {
	case math.IsNaN(sigma) || sigma < minSigma || sigma > maxSigma:
		return kernel{}, fmt.Errorf("-sigma must be from %g to %g, not %g", minSigma, maxSigma, sigma)
	case math.IsNaN(sharpen) || sharpen < 0 || sharpen > maxSharpen:
		return kernel{}, fmt.Errorf("-sharpen must be from 0 to %g, not %g", maxSharpen, sharpen)
	}
	k := kernel{radius: int(math.Ceil(reach * sigma))}
	bell, sum := make([]float64, k.side()), 0.0
	for i := range bell {
		deviations := float64(i-k.radius) / sigma
		bell[i] = math.Exp(-deviations * deviations / 2)
		sum += bell[i]
	}
	gain, centre := 1.0, 0.0
	if sharpen > 0 {
		gain, centre = -sharpen, 1+sharpen
	}
	for _, down := range bell {
		for _, across := range bell {
			k.weights = append(k.weights, float32(gain*down*across/(sum*sum)))
		}
	}
	k.weights[len(k.weights)/2] += float32(centre)
	return k, nil
}

func (k kernel) side() int { return 2*k.radius + 1 }

func (k kernel) apply(original image.Image) (*image.RGBA, error) {
	width, height := original.Bounds().Dx(), original.Bounds().Dy()
	wide, tall := width+2*k.radius, height+2*k.radius
	if int64(wide)*int64(tall) > maxExtendedPixels {
		return nil, fmt.Errorf("with the kernel's margin the image is %d×%d, over the limit of %d pixels", wide, tall, maxExtendedPixels)
	}
	planes := picture.Planes(original)
	src, errSrc := dlpack.FromSlice(extend(planes, width, height, k.radius), picture.Colours, tall, wide)
	dst, errDst := dlpack.FromSlice(planes, picture.Colours, height, width)
	weights, errWeights := dlpack.FromSlice(k.weights, k.side(), k.side())
	if err := errors.Join(errSrc, errDst, errWeights); err != nil {
		return nil, err
	}
	// The valid part of the extended image is just the original's pixels.
	if err := fft.Convolve(dst, src, weights, fft.ModeValid); err != nil {
		return nil, err
	}
	return picture.Draw(width, height, func(c, y, x int) float64 { return float64(planes[(c*height+y)*width+x]) }), nil
}

// extend repeats the edges of each plane for margin pixels on every side.
func extend(planes []float32, width, height, margin int) []float32 {
	extended := make([]float32, 0, picture.Colours*(height+2*margin)*(width+2*margin))
	for c := range picture.Colours {
		for y := -margin; y < height+margin; y++ {
			row := planes[(c*height+min(max(y, 0), height-1))*width:]
			for x := -margin; x < width+margin; x++ {
				extended = append(extended, row[min(max(x, 0), width-1)])
			}
		}
	}
	return extended
}
