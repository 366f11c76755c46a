//go:build (!amd64 && !arm64) || purego

package gridkernel

import "github.com/dlfft/dlfft/simd"

var assemblySets = map[simd.Level]precisions{}
