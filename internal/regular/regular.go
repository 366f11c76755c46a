// Package regular opens and replaces regular files. It refuses a pipe, which
// could block, and a device, which must not be replaced.
package regular

import (
	"errors"
	"io"
	"io/fs"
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
	target := followLinks(path)
	draft, err := newDraft(target)
	if err != nil {
		return err
	}
	if old != nil {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err = write(draft.File); err == nil {
		err = draft.replace(target)
	}
	if err != nil {
		draft.discard()
	}
	return err
}

// followLinks gives the file that a path leads to, which need not exist, as it must for filepath.EvalSymlinks.
// It does not clean the path, since ".." after a link to a folder is that folder's parent.
func followLinks(path string) string {
	const mostLinks = 255 // more than any system follows
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
	return path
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
