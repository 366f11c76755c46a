package measurements

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dlfft/dlfft/internal/regular"
)

// ErrFile is wrapped, beside any error of the system's, when a file cannot be read or written, or is damaged.
var ErrFile = errors.New("unusable file of measurements")

// Read gives the entries of a file.
func Read(path string) (entries []*Entry, err error) {
	defer nameFile(&err, path)
	file, err := regular.Open(path, os.O_RDONLY)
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
	return regular.Replace(path, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

func nameFile(err *error, path string) {
	if *err != nil {
		*err = fmt.Errorf("%w: %q: %w", ErrFile, path, regular.WithoutPath(*err))
	}
}
