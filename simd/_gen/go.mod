module github.com/dlfft/dlfft/simd/_gen

go 1.26.0
