package npy

import (
	"errors"
	"fmt"
	"math"
	"os"
	"syscall"

	"github.com/edsrzf/mmap-go"

	"github.com/dlfft/dlfft/dlpack"
)

// Map makes a read-only tensor of the first array of a regular file, with no
// copy. The file may be larger than memory. It is unmapped once, when the tensor
// and all of its views and exports are closed and no call is using them.
//
// The file is checked as for [Load]. Data that is not in the machine's byte order
// is a [dlpack.ErrDType], and a system that cannot map files gives
// [errors.ErrUnsupported]. As with any mapping, the process may crash if the file
// is shortened meanwhile.
func Map(path string) (*dlpack.Tensor, error) {
	t, err := mapFile(path, os.O_RDONLY, mmap.RDONLY)
	if err != nil {
		return nil, err
	}
	defer release(t)
	return t.AsReadOnly()
}

// MapWritable is like [Map], but writing to the tensor changes the file.
// Closing the tensor need not wait for the disk; [os.File.Sync] on the file then does.
func MapWritable(path string) (*dlpack.Tensor, error) { return mapFile(path, os.O_RDWR, mmap.RDWR) }

func mapFile(path string, flag, protection int) (t *dlpack.Tensor, err error) {
	defer nameFile(&err, "map", path)
	file, h, err := open(path, flag)
	if err != nil {
		return nil, err
	}
	memory, err := h.mapArray(file, protection)
	if err != nil {
		closeFile(file)
		return nil, err
	}
	// On Windows, mmap-go cannot unmap writable memory once its file is closed.
	if protection == mmap.RDONLY {
		closeFile(file)
	}
	flat, err := dlpack.Wrap(memory, h.dtype, h.offset, []int{h.count()}, nil, func() {
		_ = memory.Unmap()
		if protection != mmap.RDONLY {
			closeFile(file)
		}
	})
	if err != nil {
		return nil, err
	}
	defer release(flat)
	return h.view(flat)
}

// mapArray maps the header too, since a mapping starts on a page and cannot be empty.
func (h header) mapArray(file *os.File, protection int) (mmap.MMap, error) {
	switch {
	case h.order != nativeOrder:
		return nil, fmt.Errorf("%w: the data is %s %v, which this machine cannot use in place; loading converts it", errDType, orderNames[h.order], h.dtype)
	case h.size > math.MaxInt-h.offset:
		return nil, fmt.Errorf("%w: %v%v cannot be addressed", errTooLarge, h.dtype, h.shape)
	}
	memory, err := mmap.MapRegion(file, h.offset+h.size, protection, 0, 0)
	if errors.Is(err, syscall.ENOMEM) {
		return nil, fmt.Errorf("%w: the system refuses %d bytes of address space: %w", errTooLarge, h.size, err)
	}
	return memory, err
}
