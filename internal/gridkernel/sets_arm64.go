//go:build !purego

package gridkernel

import "github.com/dlfft/dlfft/simd"

var assemblySets = map[simd.Level]precisions{simd.NEON: {&neonSingle, &neonDouble}}
