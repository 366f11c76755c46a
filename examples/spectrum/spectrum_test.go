package main

import (
	"image"
	"image/color"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func TestSpectrumMatchesADirectTransformAtAnySize(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, size := range []image.Point{{1, 1}, {1, 7}, {6, 1}, {2, 3}, {16, 8}, {15, 9}, {17, 22}} {
		picture := image.NewRGBA(image.Rectangle{Max: size}.Add(image.Pt(3, -2)))
		for i := range picture.Pix {
			picture.Pix[i] = uint8(random.Uint32())
		}
		got, err := spectrum(picture)
		if err != nil {
			t.Fatal(err)
		}
		if got.Bounds().Size() != size || !got.Opaque() {
			t.Fatalf("%v: the result is %v, or not opaque", size, got.Bounds().Size())
		}
		peak := max(directLevel(picture, 0, 0, 0), directLevel(picture, 1, 0, 0), directLevel(picture, 2, 0, 0))
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			for c := range colours {
				want := 255 * directLevel(picture, c, x-size.X/2, y-size.Y/2) / peak
				if level := got.Pix[4*i+c]; math.Abs(float64(level)-want) > 0.51 {
					t.Fatalf("%v: colour %d at (%d, %d) is %d, want %.2f", size, c, x, y, level, want)
				}
			}
		}
	}
}

// directLevel is log(1 + |X|) for the orthonormal coefficient X of colour c at frequency (u, v).
func directLevel(picture *image.RGBA, c, u, v int) float64 {
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	var sum complex128
	for i := range width * height {
		turns := float64(u*(i%width))/float64(width) + float64(v*(i/width))/float64(height)
		sum += cmplx.Rect(float64(picture.Pix[4*i+c]), -2*math.Pi*turns)
	}
	return math.Log1p(cmplx.Abs(sum) / math.Sqrt(float64(width*height)))
}

func TestBlackOrTransparentImageHasABlackSpectrum(t *testing.T) {
	bounds := image.Rect(0, 0, 5, 4)
	for _, picture := range []image.Image{image.NewGray(bounds), image.NewNRGBA(bounds)} {
		got, err := spectrum(picture)
		if err != nil {
			t.Fatal(err)
		}
		wantOnlyCentreLit(t, got, color.Black)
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
