package measurements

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

// ErrFile is wrapped, beside any error of the system's, when a file cannot be read or written, or is damaged.
var ErrFile = errors.New("unusable file of measurements")

// Read gives the entries of a file.
func Read(path string) (entries []*Entry, err error) {
	defer nameFile(&err, path)
	if _, err := statRegular(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// ReadText is Read for a file's text.
func ReadText(text []byte) ([]*Entry, error) {
	entries, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFile, err)
	}
	return entries, nil
}

// Write replaces a file in one step, so that a reader finds either the old text or the new.
func Write(path string, s Set) (err error) {
	defer nameFile(&err, path)
	text := Format(s.Sorted())
	if len(text) > MaxBytes {
		return fmt.Errorf("%d entries would pass the limit of %d bytes", len(s), MaxBytes)
	}
	old, err := statRegular(path)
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
	_, err = file.Write(text)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// statRegular refuses a pipe, which could block, and a device, which must not be replaced.
func statRegular(path string) (fs.FileInfo, error) {
	if path == "" {
		return nil, errors.New("the path is empty")
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return info, err
}

func nameFile(err *error, path string) {
	if system, ok := errors.AsType[*fs.PathError](*err); ok {
		*err = system.Err // its path is this one again, or the draft's
	}
	if *err != nil {
		*err = fmt.Errorf("%w: %q: %w", ErrFile, path, *err)
	}
}
