package main

import (
	"image"
	"math"
	"math/cmplx"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

const colours = 3

// spectrum returns log(1 + |DFT|) of each colour, with zero frequency in the
// centre and the strongest coefficient at full brightness.
func spectrum(picture image.Image) (*image.RGBA, error) {
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	planes := colourPlanes(picture)

	tensor, err := dlpack.FromSlice(planes, colours, height, width)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tensor.Close() }()
	// With this norm, noise is equally bright in images of every size.
	if err := fft.Forward2D(tensor, fft.WithNorm(fft.NormOrtho)); err != nil {
		return nil, err
	}
	return drawCentred(planes, width, height), nil
}

// colourPlanes returns a colours×height×width array of values from 0 to 255.
func colourPlanes(picture image.Image) []complex64 {
	bounds := picture.Bounds()
	width, height := bounds.Dx(), bounds.Dy()
	planes := make([]complex64, colours*height*width)
	for y := range height {
		for x := range width {
			r, g, b, _ := picture.At(bounds.Min.X+x, bounds.Min.Y+y).RGBA()
			for c, value := range [colours]uint32{r, g, b} {
				planes[(c*height+y)*width+x] = complex(float32(value)/0x101, 0)
			}
		}
	}
	return planes
}

func drawCentred(planes []complex64, width, height int) *image.RGBA {
	// No pixel is negative, so each plane peaks at zero frequency.
	peak := math.SmallestNonzeroFloat64
	for c := range colours {
		peak = max(peak, logMagnitude(planes[c*height*width]))
	}
	result := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			pixel := result.Pix[result.PixOffset((x+width/2)%width, (y+height/2)%height):]
			for c := range colours {
				pixel[c] = uint8(math.Round(255 * logMagnitude(planes[(c*height+y)*width+x]) / peak))
			}
			pixel[colours] = 255 // opaque
		}
	}
	return result
}

func logMagnitude(z complex64) float64 {
	return math.Log1p(cmplx.Abs(complex128(z)))
}
