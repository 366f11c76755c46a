// Mmap transforms the planes of a .npy file in place, through a memory mapping.
//
//	python -c 'import numpy as np; np.save("planes.npy", np.ones((8, 256, 256), np.complex64))'
//	go run ./examples/mmap [-inverse] planes.npy
//
// The array is complex64 or complex128, and its last two axes are transformed.
// It may be larger than memory. A run that is interrupted leaves it partly
// transformed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/npy"
)

func main() {
	inverse := flag.Bool("inverse", false, "undo the forward transform")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: mmap [flags] FILE.npy\n\n"+
			"Overwrites each plane of a complex array with its 2D transform.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *inverse); err != nil {
		fmt.Fprintln(os.Stderr, "mmap:", err)
		os.Exit(1)
	}
	fmt.Println("transformed", flag.Arg(0))
}

func run(path string, inverse bool) error {
	transform := fft.Forward2D
	if inverse {
		transform = fft.Inverse2D
	}
	planes, err := npy.MapWritable(path)
	if err != nil {
		return err
	}
	if err := errors.Join(transform(planes), planes.Close()); err != nil {
		return fmt.Errorf("%s holds %v%v: %w", path, planes.DType(), planes.Shape(), err)
	}
	return waitForDisk(path)
}

// waitForDisk reports a failure to store the results, which unmapping does not.
func waitForDisk(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
