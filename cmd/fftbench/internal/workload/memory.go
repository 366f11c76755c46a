package workload

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"github.com/dlfft/dlfft/internal/pages"
)

// hugePageFolder is where Linux describes its transparent huge pages.
const hugePageFolder = "/sys/kernel/mm/transparent_hugepage"

// onHeap gives zeroed memory that starts on a cache line.
func onHeap(size int) []byte { return unsafe.Slice((*byte)(pages.FromHeap(size)), size) }

// onHugePages gives zeroed memory that starts on a huge page, and the block that owns it.
// The system grants only whole, aligned huge pages, so the block has a spare one at either end.
func onHugePages(size int) ([]byte, *pages.Block, error) {
	page, err := hugePageBytes(os.DirFS(hugePageFolder))
	if err != nil {
		return nil, nil, err
	}
	block, err := pages.Allocate(size + 2*page)
	if err != nil {
		return nil, nil, err
	}
	start := unsafe.Add(block.Data, -uintptr(block.Data)%uintptr(page))
	return unsafe.Slice((*byte)(start), size), block, nil
}

// CheckHugePages says why the system would ignore a request for transparent huge pages, if it would.
func CheckHugePages() error {
	_, err := hugePageBytes(os.DirFS(hugePageFolder))
	return err
}

func hugePageBytes(folder fs.FS) (int, error) {
	mode, modeErr := fs.ReadFile(folder, "enabled")
	size, sizeErr := fs.ReadFile(folder, "hpage_pmd_size")
	switch {
	case modeErr != nil || sizeErr != nil:
		return 0, errors.New("this system has no transparent huge pages; they need Linux, and its " + hugePageFolder)
	case strings.Contains(string(mode), "[never]"):
		return 0, fmt.Errorf("transparent huge pages are turned off; set %s/enabled to madvise", hugePageFolder)
	}
	return strconv.Atoi(strings.TrimSpace(string(size)))
}
