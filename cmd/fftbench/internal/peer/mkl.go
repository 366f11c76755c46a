//go:build (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package peer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// Values of DFTI_CONFIG_PARAM and DFTI_CONFIG_VALUE. The defaults are in place and unscaled.
const (
	dftiNumberOfTransforms = 7
	dftiInputStrides       = 12
	dftiOutputStrides      = 13
	dftiInputDistance      = 14
	dftiOutputDistance     = 15
	dftiComplex            = 32
)

type mklPrecision struct {
	create1D func(descriptor *uintptr, domain int32, length cLong) cLong
	createND func(descriptor *uintptr, domain int32, rank cLong, lengths *cLong) cLong
}

type mkl struct {
	single, double mklPrecision
	setNumber      func(descriptor uintptr, parameter int32, value cLong) cLong
	setList        func(descriptor uintptr, parameter int32, values *cLong) cLong
	commit         func(descriptor uintptr) cLong
	free           func(descriptor *uintptr) cLong
	errorMessage   func(status cLong) string
	setThreads     func(threads int32)
	getVersion     func(text *byte, size int32)
	forward        uintptr
	errorClass     uintptr
}

func openMKL(threads int) (Library, error) {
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
	return Library{Name: "mkl", Version: m.version(), OwnThread: threads > 1, Plan: m.plan}, nil
}

func loadMKL() (*mkl, error) {
	library, err := load(os.Getenv("DLFFT_MKL"), "mkl_rt", ".3", ".2")
	if err != nil {
		return nil, err
	}
	m := &mkl{forward: library.symbol("DftiComputeForward"), errorClass: library.symbol("DftiErrorClass")}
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

func (m *mkl) plan(b *workload.Buffer) (Transform, error) {
	var descriptor uintptr
	if err := m.check(m.create(&descriptor, b.Case)); err != nil {
		return Transform{}, err
	}
	if err := m.check(m.configure(descriptor, b.Case)); err != nil {
		m.free(&descriptor)
		return Transform{}, err
	}
	var pinned runtime.Pinner
	pinned.Pin(b.Data())
	forward := caller(m.forward, descriptor, uintptr(b.Data()))
	return Transform{
		Run:      func() error { return m.check(cLong(forward())) },
		Overhead: crossingTime(caller(m.errorClass, 0, 0)),
		Close: func() {
			m.free(&descriptor)
			pinned.Unpin()
		},
	}, nil
}

func (m *mkl) create(descriptor *uintptr, c workload.Case) (status cLong) {
	precision := m.single
	if c.Double {
		precision = m.double
	}
	lengths := cLongs(c.Sides)
	if len(lengths) == 1 {
		return precision.create1D(descriptor, dftiComplex, lengths[0])
	}
	return precision.createND(descriptor, dftiComplex, cLong(len(lengths)), &lengths[0])
}

// configure leaves alone whatever it can, since any setting may cost MKL a fast path.
func (m *mkl) configure(descriptor uintptr, c workload.Case) (status cLong) {
	strides := cLongs(c.Strides())
	distance := strides[0]
	strides[0] = 0 // MKL's list starts with the first element's offset
	if c.Layout != workload.Dense {
		status = cmp.Or(
			m.setList(descriptor, dftiInputStrides, &strides[0]),
			m.setList(descriptor, dftiOutputStrides, &strides[0]))
	}
	if c.Batch > 1 {
		status = cmp.Or(status,
			m.setNumber(descriptor, dftiNumberOfTransforms, cLong(c.Batch)),
			m.setNumber(descriptor, dftiInputDistance, distance),
			m.setNumber(descriptor, dftiOutputDistance, distance))
	}
	return cmp.Or(status, m.commit(descriptor))
}

func (m *mkl) check(status cLong) error {
	if status != 0 {
		return errors.New(m.errorMessage(status))
	}
	return nil
}

func cLongs(values []int) []cLong {
	longs := make([]cLong, len(values))
	for i, value := range values {
		longs[i] = cLong(value)
	}
	return longs
}
