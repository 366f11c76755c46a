package regular

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// A draft is the new content of a file, in the same folder, until it takes that file's place.
type draft struct {
	*os.File
	path string // empty while the file has no name, so that it goes with the process
}

func newDraft(target string) (*draft, error) {
	folder, _ := filepath.Split(target)
	if file, err := createUnnamed(cmp.Or(folder, ".")); err == nil {
		return &draft{File: file}, nil
	}
	// Not os.CreateTemp, whose files no other user can read.
	path := hiddenBeside(target)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &draft{file, path}, nil
}

func hiddenBeside(target string) string {
	folder, _ := filepath.Split(target)
	return fmt.Sprintf("%s.dlfft-%016x", folder, rand.Uint64())
}

// replace puts the draft in the target's place, once it is on the disk.
func (d *draft) replace(target string) error {
	if err := d.Sync(); err != nil {
		return err
	}
	if d.path == "" {
		if giveName(d.File, target) == nil { // which is refused if the target exists
			return d.Close()
		}
		path := hiddenBeside(target)
		if err := giveName(d.File, path); err != nil {
			return err
		}
		d.path = path
	}
	if err := d.Close(); err != nil {
		return err
	}
	return os.Rename(d.path, target)
}

func (d *draft) discard() {
	_ = d.Close()
	if d.path != "" {
		_ = os.Remove(d.path)
	}
}
