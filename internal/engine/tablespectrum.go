package engine

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// A tableSpectrum is the transform of a line that a table is made from. It is in complex128 for either precision.
type tableSpectrum struct {
	n      int
	signal func(line []complex128) // writes the line, which is zeros at first
	bins   []complex128            // only while compute's caller uses them
}

const complex128Bytes = 16

// workingBytes is for the line, as much scratch, and their small tables.
func (s *tableSpectrum) workingBytes() int64 { return 5 * complex128Bytes * int64(s.n) / 2 }

// response gives the bins divided by their number. Between two unscaled transforms, they convolve with the signal.
func (s *tableSpectrum) response(name string) entries {
	n := float64(s.n)
	write := func(row int, to []complex128) {
		for i, z := range s.bins[row*usualRow:][:len(to)] {
			to[i] = complex(real(z)/n, imag(z)/n)
		}
	}
	return entries{name: name, n: s.n, width: usualRow, write: write, spectrum: s}
}

// compute calls use while bins has the spectrum.
func (s *tableSpectrum) compute(level simd.Level, use func()) error {
	const shortLine = 2048 // up to which planning for vectors takes longer than they save in one call
	if s.n <= shortLine {
		level = simd.Portable
	}
	transform, isKept, err := lineTransform(lineKey{s.n, level})
	if err != nil {
		return err
	}
	if !isKept {
		defer transform.tables.Free()
	}
	lineBytes := complex128Bytes * s.n
	w, err := takeWorkspace(lineBytes + transform.scratchBytes)
	if err != nil {
		return err
	}
	if isKept {
		defer w.release()
	} else {
		defer w.block.Free() // being larger than the scratch that the table's own transform will need
	}
	line := unsafe.Add(w.scratch, transform.scratchBytes)
	s.bins = unsafe.Slice((*complex128)(line), s.n)
	clear(s.bins)
	s.signal(s.bins)
	w.walk(transform, &Call{Dst: line, Src: line, Scale: 1, Workers: 1})
	use()
	s.bins = nil
	runtime.KeepAlive(transform) // for its tables
	return nil
}

type lineKey struct {
	n     int
	level simd.Level
}

// keptLines has the short transforms that made recent spectra, since neighbouring lengths are padded to the same one.
var keptLines struct {
	sync.Mutex
	transforms map[lineKey]*Transform
	bytes      int64
}

const (
	keptLinesBytes = 4 << 20 // beyond which all are dropped
	keptLineBytes  = keptLinesBytes / 4
)

// lineTransform gives the transform of one line in complex128, and says whether others may be using it too.
func lineTransform(key lineKey) (t *Transform, isKept bool, err error) {
	keptLines.Lock()
	t = keptLines.transforms[key]
	keptLines.Unlock()
	if t != nil {
		return t, true, nil
	}
	problem := &plan.Problem{Chain: plan.ComplexChain, Double: true, Item: []plan.Axis{{Len: key.n, Src: 1, Dst: 1}}}
	host, _ := cpu.Host(key.level)
	r, _ := plan.New(problem, host, nil)
	r.OneWay = true
	t, err = Compile(r, host, noLimit)
	if err != nil || max(t.heldBytes, complex128Bytes*int64(key.n)) > keptLineBytes {
		return t, false, err
	}
	keptLines.Lock()
	defer keptLines.Unlock()
	if keptLines.transforms == nil || keptLines.bytes+t.heldBytes > keptLinesBytes {
		keptLines.transforms, keptLines.bytes = map[lineKey]*Transform{}, 0
	}
	keptLines.transforms[key] = t
	keptLines.bytes += t.heldBytes
	return t, true, nil
}

func dropKeptLines() {
	keptLines.Lock()
	defer keptLines.Unlock()
	keptLines.transforms, keptLines.bytes = nil, 0
}
