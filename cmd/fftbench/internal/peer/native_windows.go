//go:build amd64 || arm64

package peer

import "syscall"

type cLong = int32

func openShared(file string) (uintptr, error) {
	handle, err := syscall.LoadLibrary(file)
	return uintptr(handle), err
}

func findSymbol(handle uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(handle), name)
}
