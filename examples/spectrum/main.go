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
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	_ "image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// maxPixels keeps a small file that claims a vast image from exhausting
// memory. A pixel takes about 40 bytes.
const maxPixels = min(1<<26, math.MaxInt>>7)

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
	if err := run(flag.Arg(0), output); err != nil {
		fmt.Fprintln(os.Stderr, "spectrum:", err)
		os.Exit(1)
	}
	fmt.Println("wrote", output)
}

func run(input, output string) error {
	if !strings.EqualFold(filepath.Ext(output), ".png") {
		return fmt.Errorf("the output %q must be named *.png", output)
	}
	if sameFile(input, output) {
		return fmt.Errorf("the output %q would overwrite the input", output)
	}
	picture, err := readImage(input)
	if err != nil {
		return err
	}
	result, err := spectrum(picture)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, result); err != nil {
		return err
	}
	return os.WriteFile(output, encoded.Bytes(), 0o666)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func readImage(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	picture, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q as a PNG or JPEG: %w", path, err)
	}
	return picture, nil
}

// decode checks the size in the header before anything is allocated for it.
func decode(r io.Reader) (image.Image, error) {
	var header bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(r, &header))
	if err != nil {
		return nil, err
	}
	switch pixels := int64(config.Width) * int64(config.Height); {
	case pixels == 0:
		return nil, errors.New("it has no pixels")
	case pixels > maxPixels:
		return nil, fmt.Errorf("%d×%d is over the limit of %d pixels", config.Width, config.Height, maxPixels)
	}
	picture, _, err := image.Decode(io.MultiReader(&header, r))
	return picture, err
}
