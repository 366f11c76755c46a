//go:build (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package peer

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

type mklPrecision struct {
	create1D func(descriptor *uintptr, domain int32, length cLong) cLong
	createND func(descriptor *uintptr, domain int32, rank cLong, lengths *cLong) cLong
	multiply uintptr
}

type mkl struct {
	single, double    mklPrecision
	setNumber         func(descriptor uintptr, parameter int32, value cLong) cLong
	setList           func(descriptor uintptr, parameter int32, values *cLong) cLong
	commit            func(descriptor uintptr) cLong
	free              func(descriptor *uintptr) cLong
	errorMessage      func(status cLong) string
	setThreads        func(threads int32)
	getVersion        func(text *byte, size int32)
	forward, backward uintptr
	errorClass        uintptr

	vectorProduct Product
}

func openMKL(threads int, vectorProduct Product) (Library, error) {
	// OpenMP threads spin for 200 ms by default, which would slow the next
	// contender. This still keeps them awake from one call to the next.
	if err := os.Setenv("KMP_BLOCKTIME", strconv.FormatInt(SpinTime.Milliseconds(), 10)); err != nil {
		return Library{}, err
	}
	m, err := loadMKL()
	if err != nil {
		return Library{}, fmt.Errorf("peer mkl: %w; install it (conda install -c conda-forge mkl) and set DLFFT_MKL to libmkl_rt or its folder", err)
	}
	m.setThreads(int32(threads))
	m.vectorProduct = vectorProduct
	return Library{Name: "mkl", Version: m.version(), Ops: mklOps, OwnThread: threads > 1, Plan: Stepwise(m.newPlanner)}, nil
}

func loadMKL() (*mkl, error) {
	library, err := load(os.Getenv("DLFFT_MKL"), "mkl_rt", ".3", ".2")
	if err != nil {
		return nil, err
	}
	m := &mkl{errorClass: library.symbol("DftiErrorClass")}
	m.forward, m.backward = library.symbol("DftiComputeForward"), library.symbol("DftiComputeBackward")
	m.single.multiply, m.double.multiply = library.symbol("vmcMul"), library.symbol("vmzMul")
	library.bind(&m.single.create1D, "DftiCreateDescriptor_s_1d")
	library.bind(&m.single.createND, "DftiCreateDescriptor_s_md")
	library.bind(&m.double.create1D, "DftiCreateDescriptor_d_1d")
	library.bind(&m.double.createND, "DftiCreateDescriptor_d_md")
	library.bind(&m.setNumber, "DftiSetValue")
	library.bind(&m.setList, "DftiSetValue")
	library.bind(&m.commit, "DftiCommitDescriptor")
	library.bind(&m.free, "DftiFreeDescriptor")
	library.bind(&m.errorMessage, "DftiErrorMessage")
	library.bind(&m.setThreads, "MKL_Set_Num_Threads")
	library.bind(&m.getVersion, "MKL_Get_Version_String")
	return m, library.missing
}

func (m *mkl) version() string {
	text := make([]byte, 256)
	m.getVersion(&text[0], int32(len(text)-1))
	text, _, _ = bytes.Cut(text, []byte{0})
	return strings.TrimSpace(string(text)) + m.codePath()
}

var mklCodeFile = regexp.MustCompile(`libmkl_(def|mc3|avx\w*)\.so`)

// codePath names the kernels that MKL chose, which only Linux shows. On other
// makers' CPUs it takes generic ones, and then a ratio flatters dlfft.
func (m *mkl) codePath() string {
	var descriptor uintptr
	if m.single.create1D(&descriptor, dftiComplex, 2) == 0 { // makes MKL choose
		m.free(&descriptor)
	}
	mapped, _ := os.ReadFile("/proc/self/maps")
	switch match := mklCodeFile.FindSubmatch(mapped); {
	case match == nil:
		return ""
	case string(match[1]) == "def":
		return ", GENERIC kernels (slow; see docs/fftbench.md)"
	default:
		return ", " + string(match[1]) + " kernels"
	}
}
