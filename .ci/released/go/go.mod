module github.com/dlfft/dlfft

go 1.26.0
