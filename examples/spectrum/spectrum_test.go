package main

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

func TestSpectrumMatchesADirectTransformAtAnySize(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, size := range []image.Point{{1, 1}, {1, 7}, {6, 1}, {2, 3}, {16, 8}, {15, 9}, {17, 22}} {
		original := image.NewRGBA(image.Rectangle{Max: size}.Add(image.Pt(3, -2)))
		for i := range original.Pix {
			original.Pix[i] = uint8(random.Uint32())
		}
		got, err := spectrum(original)
		if err != nil {
			t.Fatal(err)
		}
		if got.Bounds().Size() != size || !got.Opaque() {
			t.Fatalf("%v: the result is %v, or not opaque", size, got.Bounds().Size())
		}
		peak := max(directLevel(original, 0, 0, 0), directLevel(original, 1, 0, 0), directLevel(original, 2, 0, 0))
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			for c := range picture.Colours {
				want := 255 * directLevel(original, c, x-size.X/2, y-size.Y/2) / peak
				if level := got.Pix[4*i+c]; math.Abs(float64(level)-want) > 0.51 {
					t.Fatalf("%v: colour %d at (%d, %d) is %d, want %.2f", size, c, x, y, level, want)
				}
			}
		}
	}
}

// directLevel is log(1 + |X|) for the orthonormal coefficient X of colour c at frequency (u, v).
func directLevel(original *image.RGBA, c, u, v int) float64 {
	width, height := original.Bounds().Dx(), original.Bounds().Dy()
	var sum complex128
	for i := range width * height {
		turns := float64(u*(i%width))/float64(width) + float64(v*(i/width))/float64(height)
		sum += cmplx.Rect(float64(original.Pix[4*i+c]), -2*math.Pi*turns)
	}
	return math.Log1p(cmplx.Abs(sum) / math.Sqrt(float64(width*height)))
}

func TestFlatImageLightsOnlyTheCentre(t *testing.T) {
	for fill, centre := range map[color.Color]color.Color{
		color.White: color.White, color.Black: color.Black, color.Transparent: color.Black,
	} {
		original := image.NewNRGBA(image.Rect(0, 0, 21, 13))
		draw.Draw(original, original.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)
		got, err := spectrum(original)
		if err != nil {
			t.Fatal(err)
		}
		wantOnlyCentreLit(t, got, centre)
	}
}

func wantOnlyCentreLit(t *testing.T, got image.Image, centre color.Color) {
	t.Helper()
	size := got.Bounds().Size()
	for i := range size.X * size.Y {
		at, want := image.Pt(i%size.X, i/size.X), color.Color(color.Black)
		if at == size.Div(2) {
			want = centre
		}
		if pixel := got.At(at.X, at.Y); color.RGBAModel.Convert(pixel) != color.RGBAModel.Convert(want) {
			t.Fatalf("pixel %v is %v, want %v", at, pixel, want)
		}
	}
}
