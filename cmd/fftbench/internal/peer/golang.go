package peer

import (
	"runtime/debug"
	"sync"

	dsp "github.com/mjibson/go-dsp/fft"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// lineFFT transforms a line, and may overwrite it. One goroutine uses it.
type lineFFT func(line []complex128) []complex128

func openGonum(threads int) Library {
	return lineLibrary("gonum", "gonum.org/v1/gonum", threads, func(length int) lineFFT {
		transform := fourier.NewCmplxFFT(length)
		return func(line []complex128) []complex128 { return transform.Coefficients(line, line) }
	})
}

func openGoDSP(threads int) Library {
	// Sharing out whole lines is faster than go-dsp's threads within a line.
	dsp.SetWorkerPoolSize(1)
	return lineLibrary("go-dsp", "github.com/mjibson/go-dsp", threads, func(length int) lineFFT {
		dsp.FFT(make([]complex128, length)) // fills its cache of twiddles, off the clock
		return dsp.FFT
	})
}

// lineLibrary makes a peer of a 1D transform, by applying it along each axis in turn.
func lineLibrary(name, module string, threads int, plan func(length int) lineFFT) Library {
	return Library{
		Name:    name,
		Version: moduleVersion(module) + ", complex128 only",
		Ops:     []workload.Op{workload.Complex},
		Slow:    true,
		Recast: func(c workload.Case) workload.Case {
			c.Double, c.Offset = true, c.Offset&^7
			return c
		},
		Plan: func(b *workload.Buffer) (Transform, error) {
			var passes [][]func()
			for axis := len(b.Sides); axis > 0; axis-- {
				passes = append(passes, shareLines(b, axis, threads, plan))
			}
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

// shareLines splits the lines along one axis into a job for each thread.
func shareLines(b *workload.Buffer, axis, threads int, plan func(length int) lineFFT) []func() {
	data := workload.Elements[complex128](b.Signal)
	length, step := b.Shape()[axis], b.Signal.Strides[axis]
	starts := lineStarts(b.Shape(), b.Signal.Strides, axis)
	var shares []func()
	for left := min(threads, len(starts)); left > 0; left-- {
		mine := starts[:len(starts)/left]
		starts = starts[len(mine):]
		transform, gathered := plan(length), make([]complex128, length)
		shares = append(shares, func() {
			for _, start := range mine {
				if step == 1 {
					line := data[start : start+length]
					copy(line, transform(line))
					continue
				}
				for i := range gathered {
					gathered[i] = data[start+i*step]
				}
				for i, value := range transform(gathered) {
					data[start+i*step] = value
				}
			}
		})
	}
	return shares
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
