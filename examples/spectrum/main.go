// Spectrum draws the centred log spectrum of a PNG or JPEG image.
//
//	go run ./examples/spectrum photo.jpg spectrum.png
//
// The red, green and blue planes are transformed in place, as one batch,
// through a DLPack tensor. The result has the size of the image, with zero
// frequency at (width/2, height/2). Transparency counts as black, and pixels
// are taken as stored: an EXIF rotation is not applied.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/dlfft/dlfft/examples/internal/picture"
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: spectrum IMAGE [OUTPUT.png]\n\n"+
			"Draws the centred log spectrum of a PNG or JPEG, by default to spectrum.png.")
	}
	flag.Parse()
	output := "spectrum.png"
	if flag.NArg() == 2 {
		output = flag.Arg(1)
	} else if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := picture.Convert(flag.Arg(0), output, spectrum); err != nil {
		fmt.Fprintln(os.Stderr, "spectrum:", err)
		os.Exit(1)
	}
	fmt.Println("wrote", output)
}
