package fft_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"github.com/dlfft/dlfft/fft"
)

// tone gives n samples of a cosine, with a frequency in cycles per sample.
func tone(n int, amplitude, frequency float64) []float64 {
	x := make([]float64, n)
	for j := range x {
		x[j] = amplitude * math.Cos(2*math.Pi*frequency*float64(j))
	}
	return x
}

// Welch's estimate of the power spectral density, with the defaults of scipy.signal.welch.
func ExampleChain_Frames_welch() {
	const rate, length, hop = 8000.0, 256, 128
	x := tone(8000, 2, 1000/rate)

	window, energy := make([]float64, length), 0.0
	for j := range window {
		window[j] = math.Pow(math.Sin(math.Pi*float64(j)/length), 2)
		energy += window[j] * window[j]
	}
	frames := float64((len(x)-length)/hop + 1)
	scale := slices.Repeat([]float64{2 / (rate * energy * frames)}, length/2+1)
	scale[0] /= 2 // these two bins have no negative twin
	scale[length/2] /= 2

	welch := fft.NewChain(nil).Frames(length, hop).
		Keep("frame").SumAxes([]int{-1}, true).Map("(frame - x / n) * window"). // less each frame's mean
		RFFT().Abs2().Sum(0).Multiply("scale")
	density, _, err := fft.RunSlices[float64](welch, nil, x, nil, fft.Values{"n": length, "window": window, "scale": scale})
	if err != nil {
		log.Fatal(err)
	}

	power := 0.0
	for _, d := range density {
		power += d * rate / length
	}
	fmt.Printf("power %.6f, peak at %v Hz\n", power, float64(slices.Index(density, slices.Max(density)))*rate/length)
	// Output: power 2.000000, peak at 1000 Hz
}

// The analytic signal, as from scipy.signal.hilbert. Its modulus is the envelope.
func ExampleChain_analyticSignal() {
	const n = 64
	x := tone(n, 1, 0.25)
	for j, swell := range tone(n, 0.5, 1.0/n) {
		x[j] *= 1 + swell
	}

	// Each positive frequency takes the share of its negative twin, if it has one.
	gain := make([]float64, n)
	for k := range n/2 + 1 {
		gain[k] = 2
		if k == 0 || 2*k == n {
			gain[k] = 1
		}
	}
	hilbert := fft.NewChain(nil).FFT().Multiply("gain").IFFT()
	z, _, err := fft.RunSlices[complex128](hilbert, nil, x, nil, fft.Values{"gain": gain})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f %.4f %.4f\n", cmplx.Abs(z[0]), imag(z[1]), cmplx.Abs(z[n/2]))
	// Output: 1.5000 1.4976 0.5000
}

func ExampleSTFT() {
	// Take a hum out from under a note.
	x := tone(4096, 1, 0.125)
	for j, hum := range tone(len(x), 3, 1.0/64) {
		x[j] += hum
	}
	framing := fft.Framing{Length: 256}
	spectra, err := fft.STFT[complex128](x, framing)
	if err != nil {
		log.Fatal(err)
	}
	for bins := range slices.Chunk(spectra, framing.Length/2+1) {
		clear(bins[:16])
	}
	note, err := fft.ISTFT[float64](spectra, len(x), framing)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f %.3f\n", note[2048], note[2049], note[2052])
	// Output: 1.000 0.707 -1.000
}
