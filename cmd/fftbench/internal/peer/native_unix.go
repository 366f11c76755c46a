//go:build (linux || darwin) && (amd64 || arm64) && !android && !ios

package peer

import "github.com/ebitengine/purego"

type cLong = int64

// MKL exports FFTW's names too, so no library's symbols may become global.
func openShared(file string) (uintptr, error) {
	return purego.Dlopen(file, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func findSymbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }
