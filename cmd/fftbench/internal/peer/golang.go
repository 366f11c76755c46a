package peer

import (
	"math/cmplx"
	"runtime/debug"
	"slices"
	"sync"

	dsp "github.com/mjibson/go-dsp/fft"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// lineFFT transforms src, unscaled, and returns the result in dst or in a new
// slice. The two may start at one address. One goroutine uses it.
type lineFFT[Dst, Src workload.Element] func(dst []Dst, src []Src) []Dst

// linePlans makes a library's 1D transforms for signals of length n.
type linePlans struct {
	forward, backward func(n int) lineFFT[complex128, complex128]
	fromReal          func(n int) lineFFT[complex128, float64]
	toReal            func(n int) lineFFT[float64, complex128]
	trig              map[workload.Op]func(n int) lineFFT[float64, float64]
}

func openGonum(threads int) Library {
	return lineLibrary("gonum", "gonum.org/v1/gonum", threads, linePlans{
		forward:  func(n int) lineFFT[complex128, complex128] { return fourier.NewCmplxFFT(n).Coefficients },
		backward: func(n int) lineFFT[complex128, complex128] { return fourier.NewCmplxFFT(n).Sequence },
		fromReal: func(n int) lineFFT[complex128, float64] { return fourier.NewFFT(n).Coefficients },
		toReal: func(n int) lineFFT[float64, complex128] {
			transform, apart := fourier.NewFFT(n), make([]float64, n) // Sequence cannot work in place
			return func(_ []float64, src []complex128) []float64 { return transform.Sequence(apart, src) }
		},
		trig: map[workload.Op]func(n int) lineFFT[float64, float64]{
			workload.DCT1: func(n int) lineFFT[float64, float64] { return fourier.NewDCT(n).Transform },
			workload.DCT2: func(n int) lineFFT[float64, float64] { return halved(fourier.NewQuarterWaveFFT(n).CosSequence) },
			workload.DCT3: func(n int) lineFFT[float64, float64] { return fourier.NewQuarterWaveFFT(n).CosCoefficients },
			workload.DST1: func(n int) lineFFT[float64, float64] { return fourier.NewDST(n).Transform },
			workload.DST2: func(n int) lineFFT[float64, float64] { return halved(fourier.NewQuarterWaveFFT(n).SinSequence) },
			workload.DST3: func(n int) lineFFT[float64, float64] { return fourier.NewQuarterWaveFFT(n).SinCoefficients },
		},
	})
}

// halved gives FFTW's scale to gonum's transforms of type 2.
func halved(transform lineFFT[float64, float64]) lineFFT[float64, float64] {
	return func(dst, src []float64) []float64 {
		dst = transform(dst, src)
		floats.Scale(0.5, dst)
		return dst
	}
}

func openGoDSP(threads int) Library {
	// Sharing out whole lines is faster than go-dsp's threads within a line.
	dsp.SetWorkerPoolSize(1)
	return lineLibrary("go-dsp", "github.com/mjibson/go-dsp", threads, linePlans{dspForward, dspBackward, dspFromReal, dspToReal, nil})
}

func dspForward(n int) lineFFT[complex128, complex128] {
	dsp.FFT(make([]complex128, n)) // fills its cache of twiddles, off the clock
	return func(_, src []complex128) []complex128 { return dsp.FFT(src) }
}

// dspBackward reverses a forward transform's order, as go-dsp's IFFT does, but does not scale.
func dspBackward(n int) lineFFT[complex128, complex128] {
	forward := dspForward(n)
	return func(dst, src []complex128) []complex128 {
		dst = forward(dst, src)
		slices.Reverse(dst[1:])
		return dst
	}
}

func dspFromReal(n int) lineFFT[complex128, float64] {
	dspForward(n)
	return func(dst []complex128, src []float64) []complex128 { return dsp.FFTReal(src)[:len(dst)] }
}

// dspToReal completes the spectrum, since go-dsp has no transform of half of one.
func dspToReal(n int) lineFFT[float64, complex128] {
	backward, whole := dspBackward(n), make([]complex128, n)
	return func(dst []float64, src []complex128) []float64 {
		for k := copy(whole, src); k < n; k++ {
			whole[k] = cmplx.Conj(src[n-k])
		}
		for j, value := range backward(whole, whole) {
			dst[j] = real(value)
		}
		return dst
	}
}

// lineLibrary makes a peer of 1D transforms, by applying one along each axis in turn.
func lineLibrary(name, module string, threads int, plans linePlans) Library {
	return Library{
		Name:    name,
		Version: moduleVersion(module) + ", float64 and complex128 only",
		Ops:     slices.DeleteFunc(workload.Ops(), plans.lacks),
		Slow:    true,
		Recast: func(c workload.Case) workload.Case {
			c.Double, c.Offset = true, c.Offset&^7
			return c
		},
		Plan: func(b *workload.Buffer) (Transform, error) {
			passes := plans.passes(b, threads)
			run := func() error {
				for _, shares := range passes {
					var others sync.WaitGroup
					for _, share := range shares[1:] {
						others.Go(share)
					}
					shares[0]()
					others.Wait()
				}
				return nil
			}
			return Transform{Step: Step{Run: run}, Close: func() {}}, nil
		},
	}
}

func (p linePlans) lacks(op workload.Op) bool {
	return op.IsFilter() || op == workload.Centered || op.IsTrig() && p.trig[op] == nil
}

// passes gives the jobs of each axis. The rows lead from the signal to the spectrum, where
// the other axes work in place. An inverse takes the same way back.
func (p linePlans) passes(b *workload.Buffer, threads int) [][]func() {
	src, dst := b.Ends()
	last, plan := len(b.Sides), p.forward
	if b.Op.IsInverse() {
		plan = p.backward
	}
	along := func(axis int, dst, src workload.Array) []func() {
		if b.Op.IsTrig() {
			return shareLines(dst, src, axis, threads, p.trig[b.Op])
		}
		return shareLines(dst, src, axis, threads, plan)
	}
	var rows []func()
	switch {
	case !b.Op.IsHalved():
		rows = along(last, dst, src)
	case src.Real:
		rows = shareLines(dst, src, last, threads, p.fromReal)
	default:
		rows = shareLines(dst, src, last, threads, p.toReal)
	}
	passes := [][]func(){rows}
	for axis := last - 1; axis > 0; axis-- {
		passes = append(passes, along(axis, b.Spectrum, b.Spectrum))
	}
	if b.Op.IsInverse() {
		slices.Reverse(passes)
	}
	return passes
}

// shareLines splits the lines along one axis into a job for each thread.
func shareLines[Dst, Src workload.Element](dst, src workload.Array, axis, threads int, plan func(n int) lineFFT[Dst, Src]) []func() {
	to, from := linesOf[Dst](dst, axis), linesOf[Src](src, axis)
	count := len(from.starts)
	var shares []func()
	for left, next := min(threads, count), 0; left > 0; left-- {
		first, end := next, next+(count-next)/left
		next = end
		transform := plan(max(to.length, from.length))
		result, gathered := make([]Dst, to.length), make([]Src, from.length)
		shares = append(shares, func() {
			for i := first; i < end; i++ {
				to.store(i, transform(to.room(i, result), from.load(i, gathered)))
			}
		})
	}
	return shares
}

// lines is an array, seen along one axis.
type lines[T workload.Element] struct {
	data         []T
	starts       []int
	length, step int
}

func linesOf[T workload.Element](a workload.Array, axis int) lines[T] {
	return lines[T]{workload.Elements[T](a), lineStarts(a.Shape, a.Strides, axis), a.Shape[axis], a.Strides[axis]}
}

// room is line i itself if it is contiguous, and otherwise spare.
func (l *lines[T]) room(i int, spare []T) []T {
	if l.step == 1 {
		return l.data[l.starts[i]:][:l.length]
	}
	return spare
}

func (l *lines[T]) load(i int, spare []T) []T {
	if data, step := l.data[l.starts[i]:], l.step; step != 1 {
		for j := range spare {
			spare[j] = data[j*step]
		}
	}
	return l.room(i, spare)
}

func (l *lines[T]) store(i int, values []T) {
	data, step := l.data[l.starts[i]:], l.step
	if step == 1 {
		copy(data, values)
		return
	}
	for j, value := range values {
		data[j*step] = value
	}
}

func lineStarts(shape, strides []int, along int) []int {
	starts := []int{0}
	for axis, length := range shape {
		if axis == along {
			continue
		}
		outer := starts
		starts = make([]int, 0, len(outer)*length)
		for _, start := range outer {
			for i := range length {
				starts = append(starts, start+i*strides[axis])
			}
		}
	}
	return starts
}

func moduleVersion(path string) string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == path {
				return path + " " + module.Version
			}
		}
	}
	return path
}
