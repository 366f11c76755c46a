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
// The variable DLFFT_TEST_PROBLEMS sets how many random plans are compared.
func testFFTW(t *testing.T, compile []string, dir string) {
	if exec.Command("pkg-config", "--exists", "fftw3", "fftw3f").Run() != nil {
		missing(t, "the FFTW tests need pkg-config and FFTW (apt install libfftw3-dev)")
	}
	glob(t, "fftw/*") // so that go test's cache sees a change there
	library := filepath.Join(dir, "libdlfft_fftw3.so.0")
	run(t, "make", "-C", "../..", "BUILDDIR="+dir, "CFLAGS=-Wall -Wextra -pedantic -Werror", library)

	t.Run("exports", func(t *testing.T) { compareExports(t, compile, library) })
	t.Run("header", func(t *testing.T) { testFFTWHeader(t, compile) })
	// The programs have FFTW's own header, as those that are already compiled would.
	t.Run("linked", func(t *testing.T) {
		runC(t, slices.Concat(compile, glob(t, "testdata/fftw/*.c"), []string{"testdata/runner.c"}), library, "-Wl,-rpath,"+dir, "-ldl")
	})
	t.Run("preloaded", func(t *testing.T) { testPreloaded(t, compile, library) })
}

// flagsOf gives the compiler's flags for a library that pkg-config knows.
func flagsOf(t *testing.T, name, debianPackage string) (headers, libraries []string) {
	t.Helper()
	if exec.Command("pkg-config", "--exists", name).Run() != nil {
		missing(t, "this test needs "+name+" (apt install "+debianPackage+")")
	}
	includes := strings.ReplaceAll(run(t, "pkg-config", "--cflags-only-I", name), "-I", "-isystem ")
	return strings.Fields(includes), strings.Fields(run(t, "pkg-config", "--libs", name))
}

// testPreloaded runs programs that are built for FFTW. Each test must pass on FFTW alone, and with the library preloaded.
func testPreloaded(t *testing.T, compile []string, library string) {
	build := func(t *testing.T, arguments ...string) string {
		program := filepath.Join(t.TempDir(), "check")
		common := []string{"testdata/runner.c", "testdata/fftw/support.c", "-o", program}
		run(t, slices.Concat(compile, common, arguments, []string{"-ldl", "-lm"})...)
		return program
	}
	bothWays := func(t *testing.T, program string, launcher ...string) {
		names := strings.Fields(run(t, program))
		if len(names) == 0 {
			t.Fatal("the program lists no tests")
		}
		for _, name := range names {
			for way, preload := range map[string]string{"fftw": "", "dlfft": library} {
				t.Run(name+"/"+way, func(t *testing.T) {
					run(t, slices.Concat(launcher, []string{"env", "LD_PRELOAD=" + preload, program, name})...)
				})
			}
		}
	}
	const folder = "testdata/fftw/"
	glob(t, folder+"preloaded/*") // so that go test's cache sees a change there

	t.Run("linked", func(t *testing.T) {
		bothWays(t, build(t, folder+"fftws_wisdom.c", folder+"preloaded/speed.c", folder+"preloaded/limits.c",
			"-lfftw3_threads", "-lfftw3", "-lfftw3f"))
	})
	t.Run("opened", func(t *testing.T) { bothWays(t, build(t, folder+"preloaded/opened.c")) })
	t.Run("mpi", func(t *testing.T) {
		headers, libraries := flagsOf(t, "ompi-c", "libfftw3-mpi-dev libopenmpi-dev")
		sources := []string{folder + "preloaded/mpi.c", "-lfftw3_mpi", "-lfftw3_threads", "-lfftw3"}
		run(t, slices.Concat(compile, headers, []string{"-I", "fftw", "-fsyntax-only", sources[0]})...)
		bothWays(t, build(t, slices.Concat(headers, sources, libraries)...), twoLocalRanks...)
	})
	t.Run("linked_with_both", func(t *testing.T) {
		program := build(t, folder+"preloaded/limits.c", library, "-Wl,--no-as-needed,-rpath,"+filepath.Dir(library), "-lfftw3")
		run(t, program, "under_a_limit_on_address_space")
	})
	// FFTW alone crashes on some of these layouts.
	t.Run("agreement", func(t *testing.T) {
		program := build(t, folder+"agreement.c", folder+"problem.c", folder+"solve.c",
			"-lfftw3_threads", "-lfftw3f_threads", "-lfftw3", "-lfftw3f")
		log := run(t, "env", "LD_PRELOAD="+library, "DLFFT_FFTW_LOG=1", program, "random_plans_agree_with_fftw")
		for _, outcome := range []string{": planned in ", ": left to FFTW: "} {
			if count := strings.Count(log, outcome); count < 100 {
				t.Errorf("only %d plans were logged with %q", count, outcome)
			}
		}
	})
}

// The ranks use shared memory and the loopback interface, however few cores there are.
var twoLocalRanks = strings.Fields(`mpirun.openmpi -n 2 --allow-run-as-root --oversubscribe --bind-to none --mca plm isolated
	--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1`)

func testFFTWHeader(t *testing.T, compile []string) {
	const facts = "testdata/headers/fftw3.c"
	ours := slices.Concat(compile, []string{"-I", "fftw"})
	sameOutput(t, facts, compile, ours)
	run(t, slices.Concat(ours, []string{"-fsyntax-only"}, glob(t, "testdata/fftw/*.c"))...)

	names := func(compile []string) []string {
		text := run(t, slices.Concat(compile, []string{"-E", "-P", "-dN", facts})...)
		return regexp.MustCompile(`\b(FFTW|fftw[flq]?)_\w+`).FindAllString(text, -1)
	}
	declared := names(ours)
	for _, name := range names(compile) {
		if name != "FFTW_DEFINE_API" && !slices.Contains(declared, name) { // with which FFTW's header writes itself
			t.Errorf("our header lacks %s", name)
		}
	}

	t.Run("eigen", func(t *testing.T) {
		headers, _ := flagsOf(t, "eigen3", "libeigen3-dev")
		run(t, slices.Concat(compiler(t, "CXX", "c++"), headers, []string{"-I", "fftw", "-fsyntax-only", "testdata/fftw/eigen.cpp"})...)
	})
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
