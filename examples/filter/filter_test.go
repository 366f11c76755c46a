package main

import (
	"image"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

func TestBlurAndSharpenMatchDirectSums(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, test := range []struct {
		size           image.Point
		sigma, sharpen float64
	}{
		{image.Pt(1, 1), 2, 0}, {image.Pt(9, 1), 1, 0}, {image.Pt(5, 4), 3, 0},
		{image.Pt(23, 17), 0.1, 0}, {image.Pt(23, 17), 1.5, 0}, {image.Pt(16, 21), 1, 1.5},
	} {
		original := picture.Draw(test.size.X, test.size.Y, func(_, _, _ int) float64 { return 255 * random.Float64() })
		k, err := newKernel(test.sigma, test.sharpen)
		if err != nil {
			t.Fatal(err)
		}
		got, err := k.apply(original)
		if err != nil || got.Bounds() != original.Bounds() {
			t.Fatalf("%+v: the result has other bounds, or the error %v", test, err)
		}
		for i := range picture.Colours * test.size.X * test.size.Y {
			c, x, y := i%picture.Colours, i/picture.Colours%test.size.X, i/picture.Colours/test.size.X
			at := original.PixOffset(x, y) + c
			want := directBlur(original, c, x, y, test.sigma)
			if level := float64(original.Pix[at]); test.sharpen > 0 {
				want = min(max(level+test.sharpen*(level-want), 0), 255)
			}
			if math.Abs(float64(got.Pix[at])-want) > 0.55 {
				t.Fatalf("%+v: colour %d at (%d, %d) is %d, want %.2f", test, c, x, y, got.Pix[at], want)
			}
		}
	}
}

// directBlur reaches further than the kernel does, so it also checks where that is cut off.
func directBlur(original *image.RGBA, c, x, y int, sigma float64) float64 {
	last, far := original.Bounds().Max.Sub(image.Pt(1, 1)), int(6*sigma)+1
	var sum, total float64
	for dy := -far; dy <= far; dy++ {
		for dx := -far; dx <= far; dx++ {
			weight := math.Exp(-float64(dx*dx+dy*dy) / (2 * sigma * sigma))
			sum += weight * float64(original.Pix[original.PixOffset(min(max(x+dx, 0), last.X), min(max(y+dy, 0), last.Y))+c])
			total += weight
		}
	}
	return sum / total
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, test := range []struct {
		sigma, sharpen float64
		mention        string
	}{
		{0, 0, "-sigma"}, {-1, 0, "-sigma"}, {1e9, 0, "-sigma"}, {math.NaN(), 0, "-sigma"},
		{1, -1, "-sharpen"}, {1, math.Inf(1), "-sharpen"}, {1, math.NaN(), "-sharpen"},
	} {
		if err := run("in.png", "out.png", test.sigma, test.sharpen); err == nil || !strings.Contains(err.Error(), test.mention) {
			t.Errorf("%+v: got error %v", test, err)
		}
	}
}

func TestAMarginThatDwarfsTheImageIsRefused(t *testing.T) {
	k, err := newKernel(50, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := k.apply(image.NewGray(image.Rect(0, 0, 1<<20, 1))); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got error %v", err)
	}
}
