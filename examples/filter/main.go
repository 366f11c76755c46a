// Filter blurs or sharpens a PNG or JPEG image.
//
//	go run ./examples/filter -sigma 4 photo.jpg blurred.png
//	go run ./examples/filter -sigma 2 -sharpen 1.5 photo.jpg sharp.png
//
// The red, green and blue planes are convolved with one kernel, as one batch.
// The image is first extended by repeating its edges, so that they neither darken
// nor wrap round. Transparency counts as black.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

func main() {
	sigma := flag.Float64("sigma", 3, "the standard deviation of the blur, in `pixels`")
	sharpen := flag.Float64("sharpen", 0, "if above 0, add this `multiple` of the detail that the blur would remove")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: filter [flags] IMAGE OUTPUT.png\n\nBlurs or sharpens a PNG or JPEG.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), flag.Arg(1), *sigma, *sharpen); err != nil {
		fmt.Fprintln(os.Stderr, "filter:", err)
		os.Exit(1)
	}
	fmt.Println("wrote", flag.Arg(1))
}

func run(input, output string, sigma, sharpen float64) error {
	k, err := newKernel(sigma, sharpen)
	if err != nil {
		return err
	}
	return picture.Convert(input, output, k.apply)
}
