package main

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

// scene is overlapping discs on a slope of brightness. As in a photograph, most of its
// energy is at low frequencies, and its opposite edges do not match.
func scene(t *testing.T, seed uint64) *image.RGBA {
	const side = 160
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	var discs [60]struct{ x, y, radius, level float64 }
	for i := range discs {
		d := &discs[i]
		d.x, d.y, d.radius, d.level = side*random.Float64(), side*random.Float64(), 3+15*random.Float64(), 20*random.NormFloat64()
	}
	return picture.Draw(side, side, func(_, y, x int) float64 {
		level := 50 + float64(x+y)/2
		for _, d := range discs {
			if math.Hypot(float64(x)-d.x, float64(y)-d.y) < d.radius {
				level += d.level
			}
		}
		return level
	})
}

var frame = image.Rect(35, 40, 132, 120)

func TestTheMoveBetweenTwoCropsIsFound(t *testing.T) {
	whole := scene(t, 1)
	for _, want := range []image.Point{{0, 0}, {1, 0}, {0, -1}, {7, 12}, {-20, 9}, {30, -25}} {
		got, peak, err := align(whole.SubImage(frame), whole.SubImage(frame.Sub(want)))
		if err != nil || got != want || peak < 0.2 || peak > 1.001 {
			t.Errorf("got %v with peak %v and error %v, want %v", got, peak, err, want)
		}
	}
}

// The photograph is by Lav Varshney (CC0): scikit-image's "camera", at half size.
func TestTheMoveOfANoisyPhotographIsFound(t *testing.T) {
	const side, margin, noise = 176, 40, 8
	photograph, err := picture.Read("testdata/camera.jpg")
	if err != nil {
		t.Fatal(err)
	}
	t.Log("seed", 1)
	random, levels, pitch := rand.New(rand.NewPCG(1, 0)), picture.Planes(photograph), photograph.Bounds().Dx()
	shot := func(move image.Point) image.Image {
		return picture.Draw(side, side, func(_, y, x int) float64 {
			return float64(levels[(margin+y-move.Y)*pitch+margin+x-move.X]) + noise*random.NormFloat64()
		})
	}
	for _, want := range []image.Point{{0, 0}, {1, -1}, {-13, 27}, {40, 33}, {-40, -40}} {
		if got, peak, err := align(shot(image.Point{}), shot(want)); err != nil || got != want {
			t.Errorf("got %v with peak %v and error %v, want %v", got, peak, err, want)
		}
	}
}

func TestUnrelatedImagesHaveALowPeak(t *testing.T) {
	if _, peak, err := align(scene(t, 1).SubImage(frame), scene(t, 2).SubImage(frame)); err != nil || peak > 0.1 {
		t.Errorf("got peak %v and error %v", peak, err)
	}
}

func TestFilesGiveAReportOrAnErrorThatNamesTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	whole := scene(t, 1)
	for name, content := range map[string]image.Image{
		"first.png": whole.SubImage(frame), "moved.png": whole.SubImage(frame.Sub(image.Pt(5, -3))), "whole.png": whole,
		"flat.png": picture.Draw(frame.Dx(), frame.Dy(), func(c, _, _ int) float64 { return float64(70 + c) }),
	} {
		var file bytes.Buffer
		if err := png.Encode(&file, content); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, file.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for second, want := range map[string]string{
		"first.png":  "right 0, down 0 (peak 1.00)",
		"moved.png":  "right 5, down -3 ",
		"whole.png":  "97×80 and 160×160",
		"flat.png":   "nothing to align",
		"absent.png": "absent.png",
	} {
		var said strings.Builder
		if err := run(&said, "first.png", second); err != nil {
			said.WriteString(err.Error())
		}
		if !strings.Contains(said.String(), want) {
			t.Errorf("%s: got %q, want %q in it", second, said.String(), want)
		}
	}
}
