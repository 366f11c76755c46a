package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

var oddBounds = image.Rect(0, 0, 21, 13)

func encodeJPEG(w io.Writer, picture image.Image) error { return jpeg.Encode(w, picture, nil) }

func whiteFile(t *testing.T, canvas draw.Image, encode func(io.Writer, image.Image) error) []byte {
	t.Helper()
	draw.Draw(canvas, canvas.Bounds(), image.White, image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := encode(&file, canvas); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// inNewDirectory moves to a directory that holds only in.png.
func inNewDirectory(t *testing.T, content []byte) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in.png", content, 0o666); err != nil {
		t.Fatal(err)
	}
}

func redraw(original image.Image) (*image.RGBA, error) {
	size, planes := original.Bounds().Size(), Planes(original)
	return Draw(size.X, size.Y, func(c, y, x int) float64 { return float64(planes[(c*size.Y+y)*size.X+x]) }), nil
}

func TestLevelsAreRoundedAndClipped(t *testing.T) {
	got := Draw(1, 1, func(c, _, _ int) float64 { return [Colours]float64{-3, 99.6, 300}[c] })
	if want := []uint8{0, 100, 255, 255}; !bytes.Equal(got.Pix, want) {
		t.Errorf("got %v, want %v", got.Pix, want)
	}
}

func TestEveryPixelFormatGivesTheSameLevels(t *testing.T) {
	for name, content := range map[string][]byte{
		"colour PNG":  whiteFile(t, image.NewRGBA(oddBounds), png.Encode),
		"16-bit PNG":  whiteFile(t, image.NewRGBA64(oddBounds), png.Encode),
		"grey PNG":    whiteFile(t, image.NewGray(oddBounds), png.Encode),
		"palette PNG": whiteFile(t, image.NewPaletted(oddBounds, palette.WebSafe), png.Encode),
		"colour JPEG": whiteFile(t, image.NewRGBA(oddBounds), encodeJPEG),
		"grey JPEG":   whiteFile(t, image.NewGray(oddBounds), encodeJPEG),
	} {
		t.Run(name, func(t *testing.T) {
			inNewDirectory(t, content)
			if err := Convert("in.png", "my copy.PNG", redraw); err != nil {
				t.Fatal(err)
			}
			got, err := Read("my copy.PNG")
			if err != nil {
				t.Fatal(err)
			}
			if got.Bounds() != oddBounds {
				t.Fatalf("the result is %v, want %v", got.Bounds(), oddBounds)
			}
			if darkest := slices.Min(Planes(got)); darkest != 255 {
				t.Errorf("a white image came back with a level of %v", darkest)
			}
		})
	}
}

func pngClaiming(file []byte, width, height uint32) []byte {
	file = bytes.Clone(file)
	header := file[bytes.Index(file, []byte("IHDR")):]
	binary.BigEndian.PutUint32(header[4:], width)
	binary.BigEndian.PutUint32(header[8:], height)
	binary.BigEndian.PutUint32(header[17:], crc32.ChecksumIEEE(header[:17]))
	return file
}

func jpegClaiming(file []byte, width, height uint16) []byte {
	file = bytes.Clone(file)
	frame := file[bytes.Index(file, []byte{0xff, 0xc0}):]
	binary.BigEndian.PutUint16(frame[5:], height)
	binary.BigEndian.PutUint16(frame[7:], width)
	return file
}

func TestBadInputIsNamedAndNothingIsWritten(t *testing.T) {
	soundPNG := whiteFile(t, image.NewGray(oddBounds), png.Encode)
	soundJPEG := whiteFile(t, image.NewGray(oddBounds), encodeJPEG)
	for name, test := range map[string]struct {
		content                []byte
		input, output, mention string
	}{
		"missing input":     {soundPNG, "absent.png", "out.png", "absent.png"},
		"empty file":        {nil, "in.png", "out.png", "as a PNG or JPEG"},
		"another format":    {[]byte("GIF89a and so on"), "in.png", "out.png", "as a PNG or JPEG"},
		"truncated":         {soundPNG[:len(soundPNG)-8], "in.png", "out.png", "unexpected EOF"},
		"vast PNG":          {pngClaiming(soundPNG, 16000, 15000), "in.png", "out.png", "16000×15000 is over the limit"},
		"vast JPEG":         {jpegClaiming(soundJPEG, 65535, 65535), "in.png", "out.png", "65535×65535 is over the limit"},
		"JPEG of no height": {jpegClaiming(soundJPEG, 8, 0), "in.png", "out.png", "no pixels"},
		"output not a PNG":  {soundPNG, "in.png", "out.jpg", "*.png"},
		"output is input":   {soundPNG, "in.png", "./in.png", "overwrite the input"},
		"missing directory": {soundPNG, "in.png", "absent/out.png", "absent/out.png"},
	} {
		t.Run(name, func(t *testing.T) {
			inNewDirectory(t, test.content)
			if err := Convert(test.input, test.output, redraw); err == nil || !strings.Contains(err.Error(), test.mention) {
				t.Errorf("got error %v, want one mentioning %q", err, test.mention)
			}
			if files, err := os.ReadDir("."); err != nil || len(files) != 1 {
				t.Errorf("the directory holds %v (%v)", files, err)
			}
			if content, err := os.ReadFile("in.png"); err != nil || !bytes.Equal(content, test.content) {
				t.Errorf("the input changed (%v)", err)
			}
		})
	}
}
