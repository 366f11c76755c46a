package picture

import (
	"image"
	"math"
)

// Colours is the number of planes: red, green and blue.
const Colours = 3

// Planes returns a Colours×height×width array of levels from 0 to 255.
// Transparency counts as black.
func Planes(picture image.Image) []float32 {
	bounds := picture.Bounds()
	width, height := bounds.Dx(), bounds.Dy()
	planes := make([]float32, Colours*height*width)
	for y := range height {
		for x := range width {
			r, g, b, _ := picture.At(bounds.Min.X+x, bounds.Min.Y+y).RGBA()
			for c, value := range [Colours]uint32{r, g, b} {
				planes[(c*height+y)*width+x] = float32(value) / 0x101
			}
		}
	}
	return planes
}

// Draw makes an opaque image from the level of each colour at each pixel,
// rounded and clipped to between 0 and 255.
func Draw(width, height int, level func(colour, y, x int) float64) *image.RGBA {
	result := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			pixel := result.Pix[result.PixOffset(x, y):]
			for c := range Colours {
				pixel[c] = uint8(min(max(math.Round(level(c, y, x)), 0), 255))
			}
			pixel[Colours] = 255
		}
	}
	return result
}
