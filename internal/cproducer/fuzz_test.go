//go:build cgo && unix

package cproducer_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/cproducer"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/reference"
)

const (
	bufferBytes = 32 << 10
	maxElements = 2048 // keeps the brute force quick
	maxSteps    = 8
)

// The steps of a script. Each is followed by its arguments.
const (
	stepSlice   = iota // axis, start, stop, step
	stepPermute        // count, axes...
	stepReshape        // count, lengths...
	stepAsComplex
	stepAsReal
	stepAsReadOnly
	stepReimport  // legacy?
	stepTransform // in place?, count, axes...
	stepKinds
)

// The bits of a case's placement.
const (
	misalignment = 15
	atEnd        = 16
	legacy       = 32
	nullData     = 64
)

// FuzzTensorDescription imports a handle whose elements touch a guard page,
// and runs a script of views and transforms on it. After each step the tensor's
// export and its copy must agree with a model that lists every element.
func FuzzTensorDescription(f *testing.F) {
	addSeeds(f)
	buffers := [2][]byte{guard.Slice[byte](f, bufferBytes, guard.Start), guard.Slice[byte](f, bufferBytes, guard.End)}
	f.Fuzz(func(t *testing.T, shape, strides []byte, offset uint64, code, bits uint8, lanes uint16,
		flags uint64, major uint32, device int8, placement uint8, steps []byte,
	) {
		s := spec{
			Shape: lengths(shape, len(shape)), ByteOffset: offset, Major: cmp.Or(major, 1), Minor: uint32(offset),
			DType:  cmp.Or(dlpack.DType{Code: dlpack.TypeCode(code), Bits: bits, Lanes: lanes}, dlpack.DTypeOf[complex64]()),
			Device: dlpack.Device{Type: dlpack.DeviceType(device), ID: 1}, Flags: flags, Legacy: placement&legacy != 0,
		}
		if len(strides) > 0 {
			s.Strides = lengths(strides, len(shape))
		}
		if s.Legacy {
			s.Major, s.Flags = 1, 0
		}
		c := fuzzCase{T: t, script: steps, device: s.Device, buffer: buffers[placement/atEnd%2]}
		c.run(s, placement)
		if made, deleted := cproducer.Counts(); made != deleted {
			t.Fatalf("%d handles, but %d calls of their deleters", made, deleted)
		}
	})
}

// lengths reads n small signed numbers. The top byte values stand for huge ones.
func lengths(encoded []byte, n int) []int64 {
	huge := []int64{1 << 31, 1 << 32, 1 << 52, -1 << 52, 1 << 56, 1 << 62, math.MinInt64, math.MaxInt64}
	values := make([]int64, n)
	for i, b := range encoded[:min(n, len(encoded))] {
		values[i] = int64(int8(b))
		if values[i] >= 120 {
			values[i] = huge[values[i]-120]
		}
	}
	return values
}

type fuzzCase struct {
	*testing.T
	script []byte
	device dlpack.Device
	buffer []byte
	origin int    // where in buffer the first handle's element zero is
	offset uint64 // that handle's byte offset
	tensor *dlpack.Tensor
	model  model
}

func (c *fuzzCase) run(s spec, placement uint8) {
	c.offset = s.ByteOffset
	below, above, count := extent(s)
	empty := slices.Contains(s.Shape, 0)
	fits := count >= 0 && count <= maxElements && below+above <= bufferBytes-misalignment-1
	if fits {
		c.model = newModel(s, 0)
		c.origin = int(below) + int(placement&misalignment)
		if placement&atEnd != 0 {
			c.origin = bufferBytes - max(int(above), 1) - int(placement&misalignment)
		}
		c.fill(c.buffer[c.origin-int(below):][:below+above])
	}
	if placement&nullData == 0 {
		s.Address = c.address() - uintptr(s.ByteOffset)
	}
	handle, _ := cproducer.Malloc(s)
	tensor, err := handle.Import()
	defer func() { _ = c.tensor.Close() }()
	c.tensor = tensor

	switch {
	case s.Major != 1:
		c.wantError(err, dlpack.ErrVersion)
	case forbidden(s.DType), len(s.Shape) > 64, count < 0, count > 1<<56, !empty && (s.Address == 0 || below+above > 1<<56):
		c.wantError(err, dlpack.ErrMalformed)
	case !fits || s.ByteOffset >= uint64(c.address()):
		// A producer that overstates its memory cannot be caught, so that memory is left alone.
		if err != nil {
			c.wantError(err, dlpack.ErrMalformed)
		}
	case err != nil:
		c.Fatalf("%+v is refused: %v", s, err)
	default:
		c.compare()
		for i := 0; i < maxSteps && len(c.script) > 0; i++ {
			c.step()
			c.compare()
		}
	}
}

func (c *fuzzCase) address() uintptr { return uintptr(unsafe.Pointer(&c.buffer[c.origin])) }

// extent returns how many bytes lie before element zero and from it on, and
// the number of elements, or -1 for a negative length. Empty axes count as
// length 1, and results stop at 2^60.
func extent(s spec) (below, above, count int64) {
	bits := big.NewInt(max(model{dtype: s.DType, flags: s.Flags}.bits(), 1))
	low, high, elements := new(big.Int), big.NewInt(1), big.NewInt(1)
	for axis, length := range slices.Backward(s.Shape) {
		if length < 0 {
			return 0, 0, -1
		}
		reach := new(big.Int).Set(elements)
		if s.Strides != nil {
			reach.SetInt64(s.Strides[axis])
		}
		if reach.Mul(reach, big.NewInt(max(length-1, 0))).Sign() < 0 {
			low.Sub(low, reach)
		} else {
			high.Add(high, reach)
		}
		elements.Mul(elements, big.NewInt(max(length, 1)))
	}
	clamp := func(n *big.Int) int64 {
		if n.BitLen() > 60 {
			return 1 << 60
		}
		return n.Int64()
	}
	toBytes := func(n *big.Int) int64 { return clamp(n.Rsh(n.Add(n.Mul(n, bits), big.NewInt(7)), 3)) }
	return toBytes(low), toBytes(high), clamp(elements)
}

// fill writes random floats, which serve other types as random bits.
func (c *fuzzCase) fill(memory []byte) {
	random := rand.New(rand.NewPCG(uint64(len(memory)), 0))
	double := c.model.is(dlpack.Float, 64) || c.model.is(dlpack.Complex, 128)
	var word [8]byte
	for chunk := range slices.Chunk(memory, len(word)) {
		if double {
			binary.NativeEndian.PutUint64(word[:], math.Float64bits(2*random.Float64()-1))
		} else {
			binary.NativeEndian.PutUint32(word[:], math.Float32bits(2*random.Float32()-1))
			binary.NativeEndian.PutUint32(word[4:], math.Float32bits(2*random.Float32()-1))
		}
		copy(chunk, word[:])
	}
}

func (c *fuzzCase) wantError(err error, sentinels ...error) {
	c.Helper()
	if !slices.ContainsFunc(sentinels, func(sentinel error) bool { return errors.Is(err, sentinel) }) {
		c.Fatalf("%v: got error %v, want one of %q", c.tensor, err, sentinels)
	}
}

func (c *fuzzCase) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatalf("%v: %v", c.tensor, err)
	}
}

func (c *fuzzCase) next() int {
	if len(c.script) == 0 {
		return 0
	}
	value := int8(c.script[0])
	c.script = c.script[1:]
	return int(value)
}

func (c *fuzzCase) nextList() []int {
	list := make([]int, uint8(c.next())%6)
	for i := range list {
		list[i] = c.next()
	}
	return list
}

func (c *fuzzCase) step() {
	var view *dlpack.Tensor
	var err error
	want, possible := c.model, true
	switch uint8(c.next()) % stepKinds {
	case stepSlice:
		axis, start, stop, step := c.next(), c.next(), c.next(), c.next()
		view, err = c.tensor.Slice(axis, start, stop, step)
		want, possible = c.model.slice(axis, start, stop, step)
		// A token's byte offset cannot go below zero.
		if possible && len(want.at) > 0 && c.isToken() && int64(c.offset)+want.at[0]/8 < 0 {
			possible = false
		}
	case stepPermute:
		axes := c.nextList()
		view, err = c.tensor.Permute(axes...)
		want, possible = c.model.permute(axes)
	case stepReshape:
		shape := c.nextList()
		view, err = c.tensor.Reshape(shape...)
		want, possible = c.model.reshape(shape)
	case stepAsComplex:
		view, err = c.tensor.AsComplex()
		want, possible = c.model.asComplex()
	case stepAsReal:
		view, err = c.tensor.AsReal()
		want, possible = c.model.asReal()
	case stepAsReadOnly:
		view, err = c.tensor.AsReadOnly()
		want.flags |= cproducer.ReadOnly
	case stepReimport:
		var handle cproducer.Managed
		if handle, err = cproducer.Export(c.tensor, c.next()%2 != 0); err == nil {
			view, err = handle.Import()
		}
		if handle.Legacy {
			possible = want.flags&cproducer.ReadOnly == 0 && (want.flags&cproducer.Padded == 0 || want.dtype.Bits%8 == 0)
			want.flags = 0
		}
	case stepTransform:
		c.transform(c.next()%2 != 0, c.nextList())
		return
	}
	c.adopt(view, err, want, possible && want.expressible())
}

func (c *fuzzCase) isToken() bool {
	return !c.device.IsHost() && !slices.Contains([]dlpack.DeviceType{dlpack.CUDA, dlpack.CUDAManaged, dlpack.ROCm}, c.device.Type)
}

func (c *fuzzCase) adopt(view *dlpack.Tensor, err error, want model, possible bool) {
	if err == nil {
		c.must(c.tensor.Close())
		c.tensor, c.model = view, want
	} else {
		c.wantError(err, dlpack.ErrLayout, dlpack.ErrDType, dlpack.ErrMalformed, dlpack.ErrReadOnly)
	}
	// Elements of no size all coincide, so the model cannot tell what their strides allow.
	if (err == nil) != possible && (err == nil || want.bits() > 0) {
		c.Fatalf("%v: the model says that the step is possible: %v, but the error is %v", c.tensor, possible, err)
	}
}

// compare checks the tensor's description, its export and its copy against the model.
func (c *fuzzCase) compare() {
	handle, err := cproducer.Export(c.tensor, false)
	c.must(err)
	s := handle.Spec()
	handle.Delete()
	got, want := newModel(s, 8*int64(s.Address+uintptr(s.ByteOffset)-c.address())), c.model
	if !slices.Equal(got.shape, want.shape) || !slices.Equal(got.at, want.at) || got.dtype != want.dtype ||
		got.flags != want.flags&(cproducer.ReadOnly|cproducer.Padded) || s.Device != c.device {
		c.Fatalf("%v is exported as %+v, want %+v", c.tensor, got, want)
	}
	size := (int64(len(want.at))*want.bits() + 7) / 8
	if c.tensor.Count() != len(want.at) || int64(c.tensor.ByteSize()) != size ||
		want.bits() > 0 && c.tensor.Contiguous() != want.adjacent(len(want.at)) {
		c.Fatalf("%v has the wrong count, size or contiguity for %+v", c.tensor, want)
	}
	if size <= bufferBytes {
		c.compareCopy()
	}
}

func (c *fuzzCase) compareCopy() {
	duplicate, err := c.tensor.Copy()
	if !c.device.IsHost() || c.model.bits() == 0 {
		c.wantError(err, dlpack.ErrDevice, dlpack.ErrDType)
		return
	}
	c.must(err)
	c.must(duplicate.Borrow(func(v dlpack.View) error {
		if got := unsafe.Slice((*byte)(v.Data()), duplicate.ByteSize()); !bytes.Equal(got, c.gather()) {
			return errors.New("the copy has the wrong bits")
		}
		return duplicate.Close()
	}))
}

// gather reads the model's elements bit by bit.
func (c *fuzzCase) gather() []byte {
	bits := c.model.bits()
	packed := make([]byte, (int64(len(c.model.at))*bits+7)/8)
	for i, at := range c.model.at {
		for bit := range bits {
			from, to := 8*int64(c.origin)+at+bit, int64(i)*bits+bit
			packed[to/8] |= c.buffer[from/8] >> (from % 8) & 1 << (to % 8)
		}
	}
	return packed
}

// transform checks that a transform is right or refused, and writes only its destination's elements.
func (c *fuzzCase) transform(inPlace bool, axes []int) {
	complexOnHost := c.model.is(dlpack.Complex, 64, 128) && c.device.IsHost()
	dst, before := c.tensor, slices.Clone(c.buffer)
	var input []complex128
	if complexOnHost {
		input = c.values(c.tensor)
		if !inPlace {
			var err error
			dst, err = dlpack.New(c.model.dtype, c.model.shape...)
			c.must(err)
		}
	}
	err := fft.Forward(dst, c.tensor, axes, fft.WithNorm(fft.NormOrtho))
	switch {
	case err != nil:
		c.wantError(err, fft.ErrAxes, fft.ErrShape, fft.ErrDType, fft.ErrDevice, fft.ErrAlignment, fft.ErrReadOnly, fft.ErrOverlap)
	case !complexOnHost || inPlace && c.model.flags&cproducer.ReadOnly != 0:
		c.Fatalf("%v was transformed", c.tensor)
	case len(input) > 0:
		c.compareSpectrum(c.values(dst), input, axes)
	}
	if err == nil && inPlace {
		for _, at := range c.model.at {
			first := c.origin + int(at/8)
			copy(before[first:], c.buffer[first:][:c.model.bits()/8])
		}
	}
	if !bytes.Equal(c.buffer, before) {
		c.Fatalf("%v: a transform with error %v wrote outside its destination", c.tensor, err)
	}
}

func (c *fuzzCase) compareSpectrum(got, input []complex128, axes []int) {
	length := 1
	for i := range axes {
		axes[i], _ = c.model.axis(axes[i])
		length *= c.model.shape[axes[i]]
	}
	promised := map[uint8]float64{64: 6e-7, 128: 1.2e-15}[c.model.dtype.Bits] // for any length
	want := reference.Forward(input, c.model.shape, axes)
	if relative := reference.RelativeError(got, want, math.Sqrt(float64(length))); relative > promised {
		c.Fatalf("%v over axes %v: relative error %g", c.tensor, axes, relative)
	}
}

// values reads complex elements through a copy, which compare has checked.
func (c *fuzzCase) values(t *dlpack.Tensor) []complex128 {
	duplicate, err := t.Copy()
	c.must(err)
	read := widen[complex64]
	if t.DType().Bits == 128 {
		read = widen[complex128]
	}
	values, err := read(duplicate)
	c.must(err)
	return values
}

func widen[T complex64 | complex128](t *dlpack.Tensor) (values []complex128, err error) {
	err = dlpack.Read(t, func(e *dlpack.Elements[T]) error {
		for _, element := range e.All() {
			values = append(values, complex128(*element))
		}
		return nil
	})
	return values, err
}
