//go:build (linux || darwin) && (amd64 || arm64) && !android && !ios

package peer

import (
	"runtime"

	"github.com/ebitengine/purego"
)

type cLong = int64

// MKL exports FFTW's names too, so no library's symbols may become global.
func openShared(file string) (uintptr, error) {
	if runtime.GOOS == "linux" {
		// Except libm's: MKL's threads call log, and count on the program to have linked it.
		if _, err := purego.Dlopen("libm.so.6", purego.RTLD_NOW|purego.RTLD_GLOBAL); err != nil {
			return 0, err
		}
	}
	return purego.Dlopen(file, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func findSymbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }
