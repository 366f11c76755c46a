//go:build cgo && linux

package main

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// testFFTW builds libdlfft_fftw3 in the folder that has libdlfft, and compares it with the system's FFTW.
func testFFTW(t *testing.T, compile []string, dir string) {
	if exec.Command("pkg-config", "--exists", "fftw3", "fftw3f").Run() != nil {
		missing(t, "the FFTW tests need pkg-config and FFTW (apt install libfftw3-dev)")
	}
	glob(t, "fftw/*") // so that go test's cache sees a change there
	library := filepath.Join(dir, "libdlfft_fftw3.so.0")
	run(t, "make", "-C", "../..", "BUILDDIR="+dir, "CFLAGS=-Wall -Wextra -pedantic -Werror", library)

	t.Run("exports", func(t *testing.T) { compareExports(t, compile, library) })
	t.Run("header", func(t *testing.T) {
		sameOutput(t, "testdata/headers/fftw3.c", compile, append(compile, "-I", "fftw"))
		run(t, slices.Concat(compile, []string{"-I", "fftw", "-fsyntax-only"}, glob(t, "testdata/fftw/*.c"))...)
	})
	// The program has FFTW's own header, as one that is already compiled would.
	runC(t, slices.Concat(compile, glob(t, "testdata/fftw/*.c"), []string{"testdata/runner.c"}), library, "-Wl,-rpath,"+dir, "-ldl")
}

func exportsOf(t *testing.T, path string) map[string]bool {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			names[s.Name] = true
		}
	}
	return names
}

// FFTW exports its insides too. A program can name only what the header declares, and the Fortran subroutines.
func compareExports(t *testing.T, compile []string, library string) {
	declared := regexp.MustCompile(`\w+`).FindAllString(run(t, append(compile, "-E", "-P", "testdata/headers/fftw3.c")...), -1)
	folder := strings.TrimSpace(run(t, "pkg-config", "--variable=libdir", "fftw3"))
	want := map[string]bool{"fftw_copy_plan": true, "fftwf_copy_plan": true} // from FFTW 3.3.11 on
	for _, stem := range []string{"fftw3", "fftw3f", "fftw3_threads", "fftw3f_threads"} {
		for name := range exportsOf(t, filepath.Join(folder, "lib"+stem+".so.3")) {
			if strings.HasPrefix(name, "dfftw_") || strings.HasPrefix(name, "sfftw_") || slices.Contains(declared, name) {
				want[name] = true
			}
		}
	}
	got := exportsOf(t, library)
	for name := range want {
		if !got[name] {
			t.Errorf("%s is left to FFTW", name)
		}
	}
	for name := range got {
		if !want[name] {
			t.Errorf("%s is exported, and is not part of FFTW's interface", name)
		}
	}
	t.Logf("%d names", len(got))
}
