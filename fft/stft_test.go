package fft_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

func TestSTFTPadsAsPyTorchDoes(t *testing.T) {
	for padding, want := range map[fft.Padding][]float64{
		fft.PadReflect:   {4, 3, 2, 1, 2, 3, 4, 3, 2, 1},
		fft.PadConstant:  {0, 0, 0, 1, 2, 3, 4, 0, 0, 0},
		fft.PadReplicate: {1, 1, 1, 1, 2, 3, 4, 4, 4, 4},
		fft.PadCircular:  {2, 3, 4, 1, 2, 3, 4, 1, 2, 3},
	} {
		f := fft.Framing{Length: 6, Hop: 1, Window: slices.Repeat([]float64{1}, 6), Padding: padding}
		got, err := fft.STFT[complex128]([]float64{1, 2, 3, 4}, f)
		must(t, err)
		frames := model{shape: []int{10}, axes: []int{0}, values: joinParts(want, 1)}.framed(6, 1)
		checkMigrated(t, "the spectra", got, frames.rfft(fft.NormBackward).values)
	}
}

func TestValuesOfShortTimeTransforms(t *testing.T) {
	random := newRandom(t)
	for range repeats(40, 300) {
		f := fft.Framing{Length: 2 + random.IntN(40), Padding: []fft.Padding{fft.PadConstant, fft.PadNone}[random.IntN(2)]}
		f.Hop = 1 + random.IntN(f.Length)
		for range f.Length {
			f.Window = append(f.Window, 3+random.Float64())
		}
		window := model{shape: []int{f.Length}, values: joinParts(f.Window, 1)}
		times := func(z, w complex128) complex128 { return z * w }
		pad := map[fft.Padding]int{fft.PadConstant: f.Length / 2}[f.Padding]
		check := func(got, want []complex128) {
			if len(got) != len(want) || !(reference.RelativeError(got, want, 1) <= 3e-15) {
				t.Fatalf("%+v gives %v, want %v", f, got, want)
			}
		}

		x := randomParts[float64](random, f.Length-pad+random.IntN(200))
		spectra, err := fft.STFT[complex128](x, f)
		must(t, err)
		padded := model{shape: []int{len(x)}, axes: []int{0}, values: joinParts(x, 1)}.resized(0, len(x)+2*pad, fft.AnchorCenter)
		want := padded.framed(f.Length, f.Hop).combined(window, true, times).rfft(fft.NormBackward)
		check(spectra, want.values)

		// These are the spectra of no signal, so the inverse has to weigh the frames.
		want.values = randomData[complex128](random, len(spectra))
		n := f.Length + random.IntN(len(x)+f.Length)
		back, err := fft.ISTFT[float64](want.values, n, f)
		must(t, err)
		frames := want.irfft(f.Length, fft.NormBackward)
		envelope := frames.combined(window, true, func(_, w complex128) complex128 { return w * w }).overlapAdded(f.Hop)
		signal := frames.combined(window, true, times).overlapAdded(f.Hop).combined(envelope, true, func(z, w complex128) complex128 { return z / w })
		check(joinParts(back, 1), signal.moved(0, n, func(i int) int { return i + pad }).values)
	}
}

func TestISTFTUndoesSTFTByDefault(t *testing.T) {
	type sample float32
	x := make([]sample, 20*128)
	for i := range x {
		x[i] = sample(math.Sin(float64(i * i)))
	}
	for _, f := range []fft.Framing{{Length: 512}, {Length: 512, Window: slices.Repeat([]float64{1}, 301)}} {
		spectra, err := fft.STFT[complex64](x, f)
		must(t, err)
		back, err := fft.ISTFT[sample](spectra, 0, f)
		must(t, err)
		if len(spectra) != 21*257 || !slices.EqualFunc(x, back, func(a, b sample) bool { return max(a-b, b-a) < 1e-6 }) {
			t.Errorf("%d bins give %v", len(spectra), back)
		}
	}
}

func TestShortTimeTransformsNameTheirMistakes(t *testing.T) {
	there := func(n int, f fft.Framing) error {
		_, err := fft.STFT[complex64](make([]float32, n), f)
		return err
	}
	back := func(bins, n int, f fft.Framing) error {
		_, err := fft.ISTFT[float32](make([]complex64, bins), n, f)
		return err
	}
	ones := slices.Repeat([]float64{1}, 16)
	for text, tc := range map[string]struct{ got, want error }{
		"a signal of 9 is shorter than a frame":            {there(9, fft.Framing{Length: 16, Padding: fft.PadNone}), fft.ErrShape},
		"too short for its padding of 8":                   {there(8, fft.Framing{Length: 16}), fft.ErrShape},
		"a length must be at least 1, not 0":               {there(8, fft.Framing{}), fft.ErrShape},
		"more than the limit":                              {there(8, fft.Framing{Length: math.MaxInt}), fft.ErrTooLarge},
		"has 16 weights, and needs 1 to 8":                 {there(8, fft.Framing{Length: 8, Window: ones}), fft.ErrShape},
		"7 is not a padding":                               {there(8, fft.Framing{Length: 8, Padding: 7}), fft.ErrOption},
		"44 bins are not some frames of 9":                 {back(44, 0, fft.Framing{Length: 16}), fft.ErrShape},
		"a length must be at least 1, not -1":              {back(45, -1, fft.Framing{Length: 16}), fft.ErrShape},
		"hop of 16: no frame gives any weight to sample 8": {back(45, 0, fft.Framing{Length: 16, Hop: 16}), fft.ErrOption},
		"hop of 4: no frame gives any weight to sample 0":  {back(45, 0, fft.Framing{Length: 16, Padding: fft.PadNone}), fft.ErrOption},
		"hop of 17: no frame gives any weight to sample 8": {back(45, 0, fft.Framing{Length: 16, Hop: 17, Window: ones}), fft.ErrOption},
		"all zeros, or is not finite, cannot be inverted":  {back(45, 0, fft.Framing{Length: 16, Window: []float64{math.NaN()}}), fft.ErrOption},
	} {
		if !errors.Is(tc.got, tc.want) || !strings.Contains(tc.got.Error(), text) {
			t.Errorf("got %v, want %q", tc.got, text)
		}
	}
}
