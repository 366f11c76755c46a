// Libdlfft is dlfft as a C library. Build it with make, or with
//
//	go build -buildmode=c-shared -o libdlfft.so ./cmd/libdlfft
//
// dlfft.h declares its functions. They are defined in entry.c, which makes sure
// that a Go runtime is running before it calls the Go function behind each.
// Without cgo, or off Unix, the package is empty.
package main

func main() {}
