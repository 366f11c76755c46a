//go:build cgo && linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dlfft/dlfft/fft"
)

// run gives a command's output. The time limit only turns a hang into a failure.
func run(t *testing.T, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, out)
	}
	return string(out)
}

func missing(t *testing.T, need string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(need)
	}
	t.Skip(need)
}

// compiler gives the start of a strict command line that finds dlfft.h and the official dlpack.h.
func compiler(t *testing.T, variable, otherwise string) []string {
	t.Helper()
	if testing.Short() {
		t.Skip("runs a C compiler")
	}
	include := os.Getenv("DLPACK_INCLUDE")
	if include == "" {
		missing(t, "the C tests need DLPACK_INCLUDE, the directory that holds dlpack/dlpack.h")
	}
	command := strings.Fields(cmp.Or(os.Getenv(variable), otherwise))
	return append(command, "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", ".", "-I", include)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return files
}

// Both interfaces are tested on one build of the library, since that is the slow part.
func TestCProgram(t *testing.T) {
	compile, dir := compiler(t, "CC", "cc"), t.TempDir()
	compile = slices.Clip(append(compile, "-std=gnu11", "-fno-strict-aliasing", "-pthread"))
	library := filepath.Join(dir, "libdlfft.so.0")
	run(t, "go", "build", "-buildmode=c-shared", "-buildvcs=false", "-trimpath", "-o", library, ".")
	t.Run("freestanding", func(t *testing.T) { testFreestanding(t, library) })
	t.Run("dlfft", func(t *testing.T) { runC(t, append(compile, glob(t, "testdata/*.c")...), library) })
	t.Run("fftw", func(t *testing.T) {
		testFFTW(t, compile, dir)
		t.Run("signals", func(t *testing.T) { testSignalsUnderFFTW(t, compile, dir) })
	})
}

// runC builds a program around testdata/runner.c, and runs each of its tests.
func runC(t *testing.T, compile []string, libraries ...string) {
	program := filepath.Join(t.TempDir(), "check")
	run(t, slices.Concat(compile, libraries, []string{"-lm", "-o", program})...)
	names := strings.Fields(run(t, program))
	if len(names) == 0 {
		t.Fatal("the program lists no tests")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { run(t, program, name) })
	}
}

func TestHeaderCompilesWithOrWithoutDLPack(t *testing.T) {
	const (
		ours   = "#include <dlfft.h>\n"
		theirs = "#include <dlpack/dlpack.h>\n"
		alone  = "dlfft_options options = DLFFT_OPTIONS_INIT;\ndlfft_dtype dtype = DLFFT_COMPLEX64;\n"
		both   = `int use(DLManagedTensorVersioned *a, DLManagedTensor *b, dlfft_tensor t) {
			return dlfft_forward(dlfft_managed(a), dlfft_bare(&b->dl_tensor), NULL, 0, NULL) ||
				dlfft_tensor_export(&a, t) || dlfft_tensor_export_legacy(&b, t);
		}` + "\n"
	)
	sources := map[string]string{"alone": ours + ours + alone, "first": ours + theirs + both, "last": theirs + ours + both}
	languages := map[string][]string{
		"c":   append(compiler(t, "CC", "cc"), "-std=c99"),
		"cpp": append(compiler(t, "CXX", "c++"), "-std=c++11"),
	}
	for extension, compile := range languages {
		for order, source := range sources {
			t.Run(order+"."+extension, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "use."+extension)
				if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
					t.Fatal(err)
				}
				run(t, append(compile, "-fsyntax-only", path)...)
			})
		}
	}
}

// sameOutput builds a program in two ways, and compares what it prints.
func sameOutput(t *testing.T, source string, theirs, ours []string) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "facts")
	output := func(compile []string) string {
		run(t, slices.Concat(compile, []string{"-o", program, source})...)
		return run(t, program)
	}
	if got, want := output(ours), output(theirs); got != want || got == "" {
		t.Errorf("with our header:\n%s\nwith theirs:\n%s", got, want)
	}
}

func TestBuiltInDLPackTypesAreTheOfficialOnes(t *testing.T) {
	compile := compiler(t, "CC", "cc")
	withoutDLPack := compile[:len(compile)-2] // its -I comes last
	sameOutput(t, "testdata/headers/dlpack.c", append(slices.Clip(compile), "-DOFFICIAL"), withoutDLPack)
}

func TestForkTestCallsEveryFunction(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	functions := regexp.MustCompile(`(?m)^dlfft_status (\w+\()`).FindAllStringSubmatch(read("dlfft.h"), -1)
	if len(functions) == 0 {
		t.Fatal("dlfft.h declares no functions")
	}
	calls := read("testdata/fork.c")
	for _, function := range functions {
		if needsGo := function[1] != "dlfft_cpu_count("; needsGo && !strings.Contains(calls, "REFUSED("+function[1]) {
			t.Errorf("fork.c does not call %s)", function[1])
		}
	}
}

func TestPanicBecomesAStatus(t *testing.T) {
	want := enter(func() error { return fmt.Errorf("%w: reported", fft.ErrInternal) })
	if got := enter(func() error { panic("unreported") }); got != want || got == 0 {
		t.Errorf("got status %d, want %d", got, want)
	}
}
