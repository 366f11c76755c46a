//go:build cgo && linux

package main

import (
	"path/filepath"
	"slices"
	"testing"
)

// testSignalsUnderFFTW runs testdata/signals.c through FFTW's interface. The folder has both of our libraries.
func testSignalsUnderFFTW(t *testing.T, compile []string, dir string) {
	compile = slices.Concat(compile, []string{"testdata/signals.c", "testdata/peer/subject.c", "testdata/runner.c"})
	standIn, runPath := filepath.Join(dir, "libdlfft_fftw3.so.0"), "-Wl,-rpath,"+dir
	t.Run("FFTW itself", func(t *testing.T) { runC(t, compile, "-lfftw3") })
	t.Run("in its place", func(t *testing.T) { runC(t, compile, standIn, runPath) })
	t.Run("ahead of it", func(t *testing.T) { runC(t, compile, standIn, runPath, "-Wl,--no-as-needed", "-lfftw3") })
}
