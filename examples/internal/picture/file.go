// Package picture reads and writes the images of the example programs.
package picture

import (
	"bytes"
	"errors"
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

// Convert reads a PNG or JPEG, and writes what change makes of it to another
// file, as a PNG. It writes nothing if anything before that fails.
func Convert(input, output string, change func(image.Image) (*image.RGBA, error)) error {
	if !strings.EqualFold(filepath.Ext(output), ".png") {
		return fmt.Errorf("the output %q must be named *.png", output)
	}
	if sameFile(input, output) {
		return fmt.Errorf("the output %q would overwrite the input", output)
	}
	original, err := Read(input)
	if err != nil {
		return err
	}
	result, err := change(original)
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

// Read decodes a PNG or JPEG. Pixels are taken as stored: an EXIF rotation is not applied.
func Read(path string) (image.Image, error) {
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
