package npy

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/regular"
)

const (
	// maxReadBytes is the limit of dlpack.New, which a stream should not have to reach to be refused.
	maxReadBytes int64 = 1 << 40
	// trustedBytes is the most that is allocated on a header's word alone.
	trustedBytes = 1 << 20
	// growth is the memory allocated for each byte that a stream has delivered.
	// More would copy less of an honest stream, and waste more on a truncated one.
	growth = 8
)

// Load reads the first array of a regular file into a new tensor, as [Read]
// does. It checks the file's size before it allocates: too few bytes are an
// [ErrFormat], and so are too many, unless another array follows.
func Load(path string) (t *dlpack.Tensor, err error) {
	defer nameFile(&err, "load", path)
	file, h, err := open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer closeFile(file)
	return h.read(file, h.size)
}

// Read reads one array into a new, writable tensor, in the machine's byte order.
// It stops at the array's last byte, so calling it again gives the stream's
// next array. The error is [io.EOF] itself if there is none.
//
// Memory is taken as the data arrives, so a header that promises more than the
// stream has costs little. The limits are those of [dlpack.New].
func Read(r io.Reader) (*dlpack.Tensor, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	return h.read(r, trustedBytes)
}

// open gives a file that is at its elements, and has all of them.
func open(path string, flag int) (*os.File, header, error) {
	file, err := regular.Open(path, flag)
	if err != nil {
		return nil, header{}, err
	}
	h, err := readFileHeader(file)
	if err != nil {
		closeFile(file)
		return nil, header{}, err
	}
	return file, h, nil
}

func readFileHeader(file *os.File) (header, error) {
	h, err := readHeader(file)
	if err == io.EOF {
		return h, fmt.Errorf("%w: %w: it is empty", ErrFormat, io.ErrUnexpectedEOF)
	} else if err != nil {
		return h, err
	}
	info, err := file.Stat()
	if err != nil {
		return h, err
	}
	switch have := info.Size() - int64(h.offset); {
	case have < int64(h.size):
		return h, h.holdsOnly(have)
	case have > int64(h.size):
		return h, h.checkExcess(file, have)
	}
	return h, nil
}

// checkExcess allows another array, which saving twice to an open file leaves.
// Anything else suggests that the header's shape or dtype is wrong.
func (h header) checkExcess(file *os.File, have int64) error {
	next := make([]byte, len(magic))
	if _, err := file.ReadAt(next, int64(h.offset)+int64(h.size)); err != nil && err != io.EOF {
		return err
	}
	if string(next) != magic {
		return malformed("it has %d bytes of data, but %v%v takes %d, and the rest is not another array", have, h.dtype, h.shape, h.size)
	}
	return nil
}

// closeFile is for a file that has had no Write, so that there is no error to lose.
func closeFile(file *os.File) { _ = file.Close() }

// read reads the array, and allocates at most trusted bytes before any of it has come.
func (h header) read(r io.Reader, trusted int) (*dlpack.Tensor, error) {
	if int64(h.size) > maxReadBytes {
		return nil, fmt.Errorf("%w: %v%v has %d bytes, and the limit is 1 TiB unless it is mapped", errTooLarge, h.dtype, h.shape, h.size)
	}
	flat, err := h.readFirst(r, h.count(), trusted)
	if err != nil {
		return nil, err
	}
	defer release(flat)
	if err := withBytes(flat, h.convert); err != nil {
		return nil, err
	}
	return h.view(flat)
}

// readFirst reads the first count elements. If they are many, it reads a fraction of them before it allocates.
func (h header) readFirst(r io.Reader, count, trusted int) (flat *dlpack.Tensor, err error) {
	var start *dlpack.Tensor
	if count*sizeOf(h.dtype) > trusted {
		if start, err = h.readFirst(r, count/growth, trusted); err != nil {
			return nil, err
		}
		defer release(start)
	}
	if flat, err = dlpack.New(h.dtype, count); err != nil {
		return nil, err
	}
	err = withBytes(flat, func(data []byte) error {
		have := start.ByteSize()
		if have > 0 {
			if err := withBytes(start, func(known []byte) error { copy(data, known); return nil }); err != nil {
				return err
			}
		}
		n, err := io.ReadFull(r, data[have:])
		if endedEarly(err) {
			return h.holdsOnly(int64(have + n))
		}
		return err
	})
	if err != nil {
		release(flat)
		return nil, err
	}
	return flat, nil
}

// convert makes Go's values of the file's.
func (h header) convert(data []byte) error {
	switch {
	case h.order != nativeOrder:
		swapBytes(data, h.dtype)
	case h.dtype.Code == dlpack.Bool:
		normalizeBools(data)
	}
	return nil
}
