// Package callrules lends package fft's rules for options and memory to the packages that are built on it. Package fft sets its functions.
package callrules

import (
	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/simd"
)

// Settings is the options that every call takes, with their defaults filled in.
type Settings struct {
	Workers int
	Level   simd.Level
	Limit   int64
}

var (
	// Resolve takes a []fft.Option, and refuses those that only some calls take.
	Resolve func(options any) (Settings, error)
	// CheckAddress requires aligned numbers in CPU memory.
	CheckAddress func(v dlpack.View, role string) error
	// CheckDestination requires writable, distinct elements, which are apart from the source.
	CheckDestination func(dst, src dlpack.View) error
)
