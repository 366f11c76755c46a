//go:build !((linux || darwin || windows) && (amd64 || arm64) && !android && !ios)

package peer

import (
	"errors"
	"fmt"
	"runtime"
)

func openMKL(int, Product) (Library, error)  { return Library{}, cannotLoad("mkl") }
func openFFTW(int, Product) (Library, error) { return Library{}, cannotLoad("fftw") }

func cannotLoad(name string) error {
	return fmt.Errorf("peer %s: %w on %s/%s; it needs Linux, macOS or Windows on amd64 or arm64",
		name, errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}
