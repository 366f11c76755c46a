package npy

// A file is the magic string, two bytes of version, the length of a dictionary,
// that dictionary, and then the elements. The length is little-endian, and has
// two bytes in version 1 and four in versions 2 and 3.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dlfft/dlfft/dlpack"
)

const (
	magic    = "\x93NUMPY"
	zipMagic = "PK\x03\x04"
	// maxDictionaryBytes is all that version 1 allows. Only a structured dtype needs more.
	maxDictionaryBytes = math.MaxUint16

	// These are the limits of a tensor's description.
	maxRank  = 64
	maxBytes = min(1<<56, math.MaxInt)
)

// header is a checked description of the array that follows it.
type header struct {
	dtype   dlpack.DType
	order   string // of bytes
	fortran bool
	shape   []int
	offset  int // of the elements, from the start of the header
	size    int // of the elements, in bytes
}

// readHeader reads no further than the header's end.
func readHeader(r io.Reader) (h header, err error) {
	lengthBytes, err := readVersion(r)
	if err != nil {
		return h, err
	}
	var field [4]byte
	if err := readPart(r, field[:lengthBytes], "the header's length"); err != nil {
		return h, err
	}
	length := binary.LittleEndian.Uint32(field[:])
	if length > maxDictionaryBytes {
		return h, malformed("the header claims %d bytes, and the limit is %d, which only a structured dtype passes", length, maxDictionaryBytes)
	}
	text := make([]byte, length)
	if err := readPart(r, text, "the header"); err != nil {
		return h, err
	}
	if h, err = parseDictionary(string(text)); err != nil {
		return h, err
	}
	h.offset = len(magic) + 2 + lengthBytes + len(text)
	h.size, err = byteSize(h.dtype, h.shape)
	return h, err
}

// readVersion gives the size of the field that follows, or io.EOF if r is empty.
func readVersion(r io.Reader) (lengthBytes int, err error) {
	start := make([]byte, len(magic)+2)
	n, err := io.ReadFull(r, start)
	switch seen := start[:min(n, len(magic))]; {
	case bytes.HasPrefix(seen, []byte(zipMagic)):
		return 0, malformed("it is a zip archive, such as an .npz, and not one array")
	case !bytes.HasPrefix([]byte(magic), seen):
		return 0, malformed("it starts with %q, not %q", seen, magic)
	case err == io.ErrUnexpectedEOF:
		return 0, truncated("the magic string and version", int64(n), int64(len(start)))
	case err != nil:
		return 0, err
	}
	major, minor := start[len(magic)], start[len(magic)+1]
	switch {
	case major < 1 || major > 3 || minor != 0:
		return 0, malformed("its format version is %d.%d, not 1.0, 2.0 or 3.0", major, minor)
	case major == 1:
		return 2, nil
	}
	return 4, nil
}

func readPart(r io.Reader, part []byte, name string) error {
	n, err := io.ReadFull(r, part)
	if endedEarly(err) {
		return truncated(name, int64(n), int64(len(part)))
	}
	return err
}

func endedEarly(err error) bool { return err == io.EOF || err == io.ErrUnexpectedEOF }

func byteSize(dtype dlpack.DType, shape []int) (int, error) {
	if len(shape) > maxRank {
		return 0, malformed("the shape has %d axes, and the limit is %d", len(shape), maxRank)
	}
	size := sizeOf(dtype)
	for axis, length := range shape {
		if length < 0 {
			return 0, malformed("axis %d has negative length %d", axis, length)
		}
		if length > maxBytes/size {
			return 0, fmt.Errorf("%w: %v%v cannot be addressed", errTooLarge, dtype, shape)
		}
		size *= max(length, 1) // so that an empty axis hides no overflow in the strides
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	return size, nil
}

// holdsOnly is the error for an input that has too few bytes after the header.
func (h header) holdsOnly(size int64) error {
	return truncated(fmt.Sprintf("%v%v", h.dtype, h.shape), size, int64(h.size))
}

// view gives the array that the header describes, on a row-major tensor of as many elements.
func (h header) view(flat *dlpack.Tensor) (*dlpack.Tensor, error) {
	if !h.fortran {
		return flat.Reshape(h.shape...)
	}
	backwards := slices.Clone(h.shape)
	slices.Reverse(backwards)
	stored, err := flat.Reshape(backwards...)
	if err != nil {
		return nil, err
	}
	defer release(stored)
	return transpose(stored)
}

func (h header) count() int { return h.size / sizeOf(h.dtype) }

// frame makes a version 1.0 header of a dictionary, padded so that the elements are aligned.
func frame(dictionary string) []byte {
	const start, alignment = magic + "\x01\x00", 64
	padding := alignment - (len(start)+2+len(dictionary)+1)%alignment
	framed := binary.LittleEndian.AppendUint16([]byte(start), uint16(len(dictionary)+padding+1))
	return fmt.Appendf(framed, "%s%*s\n", dictionary, padding, "")
}
