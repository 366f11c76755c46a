//go:build !purego

package gridkernel

import "github.com/dlfft/dlfft/simd"

var assemblySets = map[simd.Level]precisions{
	simd.AVX2:   {&avx2Single, &avx2Double},
	simd.AVX512: {&avx512Single, &avx512Double},
}
