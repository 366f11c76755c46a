//go:build cgo

package check

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The packages that a Go block may use.
var packages = []string{
	"errors", "fmt", "math", "math/cmplx", "math/rand", "slices", "time", "unsafe", "gonum.org/v1/gonum/mat",
	"github.com/dlfft/dlfft/dlpack", "github.com/dlfft/dlfft/fft", "github.com/dlfft/dlfft/npy",
	"github.com/dlfft/dlfft/nufft", "github.com/dlfft/dlfft/simd",
}

const goProgramFormat = `package main

import "os"
%s
func main() { pages[os.Args[1]]() }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var pages = map[string]func(){
%s}
`

// goProgram holds every page's Go blocks, so that there is only one binary to link. Its argument names a page.
// Line directives make the compiler's errors and a panic's trace point into the page.
func goProgram(pages []page) string {
	var functions, imports strings.Builder
	for _, p := range pages {
		blocks := p.fragments("go")
		fmt.Fprintf(&functions, "%q: func() {\n", p.path)
		for _, b := range blocks {
			fmt.Fprintf(&functions, "{\n//line %s:%d\n%s", p.path, b.line, b.code)
		}
		fmt.Fprintf(&functions, "%s},\n", strings.Repeat("}", len(blocks)))
	}
	code := regexp.MustCompile(`//.*`).ReplaceAllString(functions.String(), "")
	for _, name := range packages {
		if regexp.MustCompile(`\b` + path.Base(name) + `\.[A-Z]`).MatchString(code) {
			fmt.Fprintf(&imports, "import %q\n", name)
		}
	}
	return fmt.Sprintf(goProgramFormat, &imports, &functions)
}

func TestGoExamples(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	// Reading the source folders lets go test's cache see a change in the library.
	if _, err := filepath.Glob(root + "/[a-z]*/*/*.go"); err != nil {
		t.Fatal(err)
	}
	pages, dir := manual(t), t.TempDir()
	source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "examples.exe")
	if err := os.WriteFile(source, []byte(goProgram(pages)), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, exec.Command("go", "build", "-ldflags=-w", "-o", program, source))
	for _, p := range pages {
		blocks := p.fragments("go")
		if len(blocks) == 0 {
			continue
		}
		t.Run(path.Base(p.path), func(t *testing.T) {
			command := exec.Command(program, p.path)
			command.Dir = t.TempDir()
			run(t, command, blocks...)
		})
	}
}
