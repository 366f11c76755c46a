// Package regular opens and replaces regular files. It refuses a pipe, which
// could block, and a device, which must not be replaced.
package regular

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Open opens a file that exists, with the flag of [os.OpenFile].
func Open(path string, flag int) (*os.File, error) {
	if _, err := stat(path); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flag, 0)
}

// Replace makes or replaces a file in one step, so that a reader finds either the
// old content or all of the new. It follows a link, and keeps the file's permissions.
func Replace(path string, write func(io.Writer) error) error {
	old, err := stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// Not os.CreateTemp, whose files no other user can read.
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".dlfft-%016x", rand.Uint64()))
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// WithoutPath is for a caller that names the file itself. The path in the
// system's error would be that one again, or a draft's.
func WithoutPath(err error) error {
	if system, ok := errors.AsType[*fs.PathError](err); ok {
		return system.Err
	}
	return err
}

func stat(path string) (fs.FileInfo, error) {
	if path == "" {
		return nil, errors.New("the path is empty")
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return info, err
}
