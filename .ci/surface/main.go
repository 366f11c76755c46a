// Surface describes what a user's program can see of dlfft, for .ci/compatibility.
//
//	surface go DIR            writes the current module's public packages to DIR, as stubs,
//	                          without the packages, names and methods on standard input
//	surface c HEADER          lists a header's functions, constants and layouts
//	surface fftbench PROGRAM  lists the benchmark's flags and JSON fields
//
// A list has one fact a line, worded so that a compatible change only adds lines.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
)

func main() {
	log.SetFlags(0)
	parts := map[string]func(string) error{"go": writeStubs, "c": listHeader, "fftbench": listBenchmark}
	if len(os.Args) != 3 || parts[os.Args[1]] == nil {
		log.Fatal("usage: surface go DIR | c HEADER | fftbench PROGRAM")
	}
	if err := parts[os.Args[1]](os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// run gives a command's output.
func run(input string, command ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	return string(output), nil
}
