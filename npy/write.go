package npy

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/regular"
)

// pieceBytes is the most that is gathered at once from a tensor with gaps: enough for an efficient write, and still in cache.
const pieceBytes = 256 << 10

// Save writes a tensor to a file, as [Write] does, and waits for the disk. The
// file is replaced in one step: a reader finds the old array or all of the new,
// and an error leaves the old one. No ".npy" is added to the path.
//
// Symbolic links are followed. On Linux's local file systems, a save that is killed leaves nothing
// behind, unless in the instant of its final rename. Elsewhere, as on NFS, a file cannot be written
// without a name, so a hidden .dlfft-* may stay.
func Save(path string, t *dlpack.Tensor) (err error) {
	defer nameFile(&err, "save", path)
	return regular.Replace(path, func(w io.Writer) error { return Write(w, t) })
}

// Write writes a tensor in host memory as numpy.save would: in format version
// 1.0 and the machine's byte order, in Fortran order if the tensor is
// column-major, and otherwise in C order. It makes no copy of the whole tensor,
// and writes nothing if it refuses one.
//
// A tensor on another device is a dlpack.ErrDevice, and a type that NumPy lacks, such as bfloat16,
// a dlpack.ErrDType.
func Write(w io.Writer, t *dlpack.Tensor) error {
	if w == nil {
		return errors.New("the writer is nil")
	}
	stored, fortran, err := inFileOrder(t)
	if err != nil {
		return err
	}
	defer release(stored)
	if !t.Device().IsHost() {
		return fmt.Errorf("%w: the tensor is on %v, not in host memory", errDevice, t.Device())
	}
	descr, err := formatDescr(t.DType())
	if err != nil {
		return err
	}
	if _, err := w.Write(frame(formatDictionary(descr, fortran, t.Shape()))); err != nil {
		return err
	}
	return writeRowMajor(w, stored)
}

// inFileOrder gives a view whose row-major order is the file's. It outlasts a Close of t.
func inFileOrder(t *dlpack.Tensor) (stored *dlpack.Tensor, fortran bool, err error) {
	transposed, err := transpose(t)
	if err != nil {
		return nil, false, err
	}
	if transposed.Contiguous() && !t.Contiguous() {
		return transposed, true, nil
	}
	defer release(transposed)
	stored, err = transpose(transposed)
	return stored, false, err
}

// writeRowMajor halves a tensor until each piece is contiguous or small.
func writeRowMajor(w io.Writer, t *dlpack.Tensor) error {
	if t.Contiguous() {
		return withBytes(t, func(data []byte) error {
			_, err := w.Write(data)
			return err
		})
	}
	if t.ByteSize() <= pieceBytes {
		gathered, err := t.Copy()
		if err != nil {
			return err
		}
		defer release(gathered)
		return writeRowMajor(w, gathered)
	}
	shape := t.Shape()
	axis := slices.IndexFunc(shape, func(length int) bool { return length > 1 })
	if err := writeSlice(w, t, axis, 0, shape[axis]/2); err != nil {
		return err
	}
	return writeSlice(w, t, axis, shape[axis]/2, shape[axis])
}

func writeSlice(w io.Writer, t *dlpack.Tensor, axis, start, stop int) error {
	part, err := t.Slice(axis, start, stop, 1)
	if err != nil {
		return err
	}
	defer release(part)
	return writeRowMajor(w, part)
}
