package fft

// The short-time Fourier transform and its inverse. Both keep the ends of a signal apart from its
// middle, which therefore needs no padded copy and no sweep to divide by the window's envelope.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Framing says how [STFT] and [ISTFT] cut a signal. With only a Length, it is torch.stft's with a Hann window.
type Framing struct {
	Length  int       // of a frame, which has Length/2+1 bins
	Hop     int       // from one frame to the next; 0 means Length/4
	Window  []float64 // nil means a periodic Hann; one that is shorter than a frame is centred in it
	Padding Padding
}

// Padding says how a signal is extended by half a frame at both ends, which centres frame f on sample f·Hop.
type Padding int

// The paddings, as in PyTorch, shown around the samples abcd.
const (
	PadReflect   Padding = iota // dcb abcd cba
	PadConstant                 // 000 abcd 000
	PadReplicate                // aaa abcd ddd
	PadCircular                 // bcd abcd abc
	PadNone                     // frame f starts at sample f·Hop
)

// STFT returns the spectra of the windowed frames of x, unscaled, one after another in a new slice. As for
// [RFFT], name the result's type: STFT[complex64](x, f) for float32. The options are workers, level and memory limit.
//
// To go from frames to anything else, or for several channels at once, start a chain with [Chain.Frames].
func STFT[C Complex, F Float](x []F, f Framing, opts ...Option) ([]C, error) {
	f, err := f.completed(opts)
	err = cmp.Or(checkPair[F, C](), err)
	if err != nil {
		return nil, err
	}
	n, pad, bins := len(x), f.pad(), f.Length/2+1
	if n == 0 || n+2*pad < f.Length {
		return nil, fmt.Errorf("%w: a signal of %d is shorter than a frame of %d", ErrShape, n, f.Length)
	}
	if f.Padding == PadReflect && pad >= n || f.Padding == PadCircular && pad > n {
		return nil, fmt.Errorf("%w: a signal of %d is too short for its padding of %d", ErrShape, n, pad)
	}
	count := (n+2*pad-f.Length)/f.Hop + 1
	if !addressable(count, bins, sizeOf[C]()) {
		return nil, fmt.Errorf("%w: %d frames of %d bins cannot be addressed", ErrTooLarge, count, bins)
	}
	spectra, err := newResult[C]([]int{count, bins}, opts)
	if err != nil {
		return nil, err
	}
	chain := NewChain(nil).Frames(f.Length, f.Hop).Multiply("window").RFFT()
	window := Values{"window": inPrecision[F](f.Window)}

	// Frames from the second cut up to the third lie wholly within the signal.
	cuts := []int{0, count}
	if pad > 0 && n >= f.Length {
		cuts = []int{0, min((pad-1)/f.Hop+1, count), (n+pad-f.Length)/f.Hop + 1, count}
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
	}
	for i, end := range cuts[1:] {
		first := cuts[i]
		samples := extended(x, first*f.Hop-pad, (end-1)*f.Hop-pad+f.Length, f.Padding)
		if _, _, err := RunSlices(chain, spectra[first*bins:end*bins], samples, nil, window, opts...); err != nil {
			return nil, err
		}
	}
	return spectra, nil
}

// ISTFT is the inverse of [STFT], called as ISTFT[float32](spectra, n, f). It returns the signal whose spectra are nearest
// to those given, cut to n samples or padded with zeros. An n of 0 means all but the padding.
//
// It is an [ErrOption] if the window and the hop leave one of those samples with no weight.
func ISTFT[F Float, C Complex](spectra []C, n int, f Framing, opts ...Option) ([]F, error) {
	f, err := f.completed(opts)
	err = cmp.Or(checkPair[F, C](), err)
	if err != nil {
		return nil, err
	}
	pad, bins := f.pad(), f.Length/2+1
	count := len(spectra) / bins
	if count == 0 || len(spectra)%bins != 0 {
		return nil, fmt.Errorf("%w: %d bins are not some frames of %d", ErrShape, len(spectra), bins)
	}
	if !addressable(count, f.Hop, elementRoom) || !addressable(1, n, elementRoom) {
		return nil, fmt.Errorf("%w: %d frames with a hop of %d, to %d samples, cannot be addressed", ErrTooLarge, count, f.Hop, n)
	}
	covered := (count-1)*f.Hop + f.Length
	n = cmp.Or(n, covered-2*pad)
	if err := checkPositiveLen(n); err != nil {
		return nil, err
	}
	weights, corrections, err := f.synthesisWeights(count, min(pad+n, covered))
	if err != nil {
		return nil, err
	}
	chain := NewChain([]int{-1}).IRFFT(f.Length).Multiply("window").OverlapAdd(f.Hop)
	chain = chain.Resize([]int{n + 2*pad}, AnchorStart).Resize([]int{n}, AnchorCenter)
	x, _, err := RunSlices[F](chain, nil, spectra, []int{count, bins}, Values{"window": inPrecision[F](weights)}, opts...)
	if err != nil {
		return nil, err
	}
	for _, c := range corrections {
		x[c.sample-pad] *= F(c.factor)
	}
	return x, nil
}

// completed checks a framing, and gives it a hop and a window as long as a frame.
func (f Framing) completed(opts []Option) (Framing, error) {
	f.Hop = cmp.Or(f.Hop, max(f.Length/4, 1))
	if err := cmp.Or(checkPositiveLen(f.Length), checkHop(f.Hop)); err != nil {
		return f, err
	}
	if f.Padding < PadReflect || f.Padding > PadNone {
		return f, fmt.Errorf("%w: %d is not a padding", ErrOption, f.Padding)
	}
	if f.Window != nil && (len(f.Window) == 0 || len(f.Window) > f.Length) {
		return f, fmt.Errorf("%w: the window has %d weights, and needs 1 to %d", ErrShape, len(f.Window), f.Length)
	}
	window, err := newResult[float64]([]int{f.Length}, opts)
	switch {
	case err != nil:
		return f, err
	case f.Window != nil:
		copy(window[(f.Length-len(f.Window))/2:], f.Window)
	case f.Length == 1:
		window[0] = 1
	default:
		for j := range window {
			sin := math.Sin(math.Pi * float64(j) / float64(f.Length))
			window[j] = sin * sin
		}
	}
	f.Window = window
	return f, nil
}

func (f Framing) pad() int {
	if f.Padding == PadNone {
		return 0
	}
	return f.Length / 2
}

// inPrecision gives weights as an entry of [Values], for a chain that works on F.
func inPrecision[F Float](weights []float64) any {
	converted := make([]F, len(weights))
	for j, w := range weights {
		converted[j] = F(w)
	}
	return Shaped(converted, len(converted))
}

// extended gives the samples from start up to end, which are a part of x if that has them all.
func extended[F Float](x []F, start, end int, padding Padding) []F {
	n := len(x)
	if start >= 0 && end <= n {
		return x[start:end]
	}
	samples := make([]F, end-start)
	for i := range samples {
		switch t := start + i; {
		case 0 <= t && t < n:
			samples[i] = x[t]
		case padding == PadReflect:
			samples[i] = x[n-1-abs(n-1-abs(t))]
		case padding == PadReplicate:
			samples[i] = x[max(0, min(t, n-1))]
		case padding == PadCircular:
			samples[i] = x[(t+n)%n]
		}
	}
	return samples
}

// A correction is a factor for one sample, counted from the start of the first frame.
type correction struct {
	sample int
	factor float64
}

// synthesisWeights gives the window over its envelope, which is the overlap-add of its squares. That repeats with each
// hop, but for the two ends, where frames are missing. So the samples there, after the padding and before end, need corrections.
func (f Framing) synthesisWeights(count, end int) (weights []float64, corrections []correction, err error) {
	const leastEnvelope = 1e-11 // beside the window's largest square; any less counts as zero
	largest := max(slices.Max(f.Window), -slices.Min(f.Window))
	if !(0 < largest && largest <= math.MaxFloat64) {
		return nil, nil, fmt.Errorf("%w: a window that is all zeros, or is not finite, cannot be inverted", ErrOption)
	}
	// envelope adds the squares of every hop-th weight, from the first up to the last.
	envelope := func(first, last int) (sum float64) {
		for j := first; j <= min(last, f.Length-1); j += f.Hop {
			w := f.Window[j] / largest
			sum += w * w
		}
		return sum
	}
	period := make([]float64, min(f.Hop, f.Length))
	for j := range period {
		period[j] = envelope(j, f.Length)
		if period[j] < leastEnvelope {
			period[j] = 1 // the samples there are not wanted, or else are an error below
		}
	}
	middleStart, middleEnd := max(f.Length-f.Hop, f.pad()), count*f.Hop
	for t := f.pad(); t < end; t++ {
		if t == middleStart+f.Hop && t < middleEnd {
			t = middleEnd - 1 // one hop of the middle stands for all of it
			continue
		}
		own := envelope(max(t%f.Hop, t-(count-1)*f.Hop), t)
		if own < leastEnvelope {
			const format = "%w: this window cannot be inverted with a hop of %d: no frame gives any weight to sample %d"
			return nil, nil, fmt.Errorf(format, ErrOption, f.Hop, t-f.pad())
		}
		if own != period[t%f.Hop] {
			corrections = append(corrections, correction{t, period[t%f.Hop] / own})
		}
	}
	for j, w := range f.Window {
		weights = append(weights, w/largest/largest/period[j%f.Hop])
	}
	return weights, corrections, nil
}
