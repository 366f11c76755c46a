// Align finds how far the content of one PNG or JPEG image has moved in another
// of the same size, by phase correlation.
//
//	go run ./examples/align first.png second.png
//
// It prints the move in whole pixels, right and down, and the height of the
// correlation peak: 1 for identical images, and near 0 for unrelated ones. The move
// must be under half the size of the images. Rotation and scaling are not found.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: align FIRST SECOND\n\n"+
			"Prints how far the content of one PNG or JPEG has moved in another.")
	}
	if flag.Parse(); flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(os.Stdout, flag.Arg(0), flag.Arg(1)); err != nil {
		fmt.Fprintln(os.Stderr, "align:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, firstPath, secondPath string) error {
	first, err := picture.Read(firstPath)
	if err != nil {
		return err
	}
	second, err := picture.Read(secondPath)
	if err != nil {
		return err
	}
	move, peak, err := align(first, second)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "right %d, down %d (peak %.2f)\n", move.X, move.Y, peak)
	return err
}
