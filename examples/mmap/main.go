// Mmap transforms a file of planes in place, through a memory mapping.
//
//	go run ./examples/mmap [-inverse] [-double] planes.bin ROWS COLUMNS
//
// The file holds any number of row-major complex64 planes in the machine's
// byte order and nothing else, as NumPy's tofile writes them. It may be larger
// than memory. A run that is interrupted leaves it partly transformed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/edsrzf/mmap-go"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

func main() {
	inverse := flag.Bool("inverse", false, "undo the forward transform")
	double := flag.Bool("double", false, "the file holds complex128, not complex64")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: mmap [flags] FILE ROWS COLUMNS\n\n"+
			"Overwrites each complex plane of a raw file with its 2D transform.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 3 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), flag.Arg(1), flag.Arg(2), *inverse, *double); err != nil {
		fmt.Fprintln(os.Stderr, "mmap:", err)
		os.Exit(1)
	}
	fmt.Println("transformed", flag.Arg(0))
}

func run(path, rowsText, columnsText string, inverse, double bool) error {
	rows, rowsErr := strconv.Atoi(rowsText)
	columns, columnsErr := strconv.Atoi(columnsText)
	if rowsErr != nil || columnsErr != nil || rows < 1 || columns < 1 {
		return fmt.Errorf("rows and columns must be positive whole numbers, not %q and %q", rowsText, columnsText)
	}
	dtype, transform := dlpack.DTypeOf[complex64](), fft.Forward2D
	if double {
		dtype = dlpack.DTypeOf[complex128]()
	}
	if inverse {
		transform = fft.Inverse2D
	}

	memory, err := mapFile(path)
	if err != nil {
		return err
	}
	rowCount := len(memory) / int(dtype.Bits/8) / columns
	if rowCount/rows*rows*columns*int(dtype.Bits/8) != len(memory) {
		err := fmt.Errorf("%s has %d bytes, which is no whole number of %d×%d %v planes", path, len(memory), rows, columns, dtype)
		return errors.Join(err, memory.Unmap())
	}
	// From here the tensor owns the mapping, and would keep it for any view or export.
	planes, err := dlpack.Wrap(memory, dtype, 0, []int{rowCount / rows, rows, columns}, nil, func() { _ = memory.Unmap() })
	if err != nil {
		return err
	}
	return errors.Join(transform(planes), memory.Flush(), planes.Close())
}

func mapFile(path string) (mmap.MMap, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // the mapping outlives it
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 || info.Size() > math.MaxInt {
		return nil, fmt.Errorf("cannot map %s, which has %d bytes", path, info.Size())
	}
	return mmap.Map(file, mmap.RDWR, 0)
}
