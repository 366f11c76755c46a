//go:build cgo && unix

package cproducer_test

import (
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
)

// model is a tensor by brute force: it has no strides, and lists where every element is.
type model struct {
	shape []int
	at    []int64 // in row-major order, and in bits from the first handle's element zero
	dtype dlpack.DType
	flags uint64
}

func newModel(s spec, origin int64) model {
	m := model{dtype: s.DType, flags: s.Flags}
	for _, length := range s.Shape {
		m.shape = append(m.shape, int(length))
	}
	eachIndex(m.shape, func(index []int) {
		offset := int64(len(m.at))
		if s.Strides != nil {
			offset = 0
			for axis, i := range index {
				offset += int64(i) * s.Strides[axis]
			}
		}
		m.at = append(m.at, origin+offset*m.bits())
	})
	return m
}

// forbidden reports whether dlpack.h tells a consumer to stop importing.
func forbidden(dtype dlpack.DType) bool {
	bits, fixed := map[dlpack.TypeCode]uint8{15: 6, 16: 6, 17: 4}[dtype.Code]
	return fixed && dtype.Bits != bits
}

func eachIndex(shape []int, visit func(index []int)) {
	index := make([]int, len(shape))
	for position := range product(shape) {
		for axis := len(shape) - 1; axis >= 0; axis-- {
			index[axis], position = position%shape[axis], position/shape[axis]
		}
		visit(index)
	}
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func (m model) bits() int64 {
	bits := int64(m.dtype.Bits) * int64(m.dtype.Lanes)
	for m.flags&cproducer.Padded != 0 && bits%8 != 0 {
		bits++
	}
	return bits
}

// pick returns a model of the shape, whose elements are m's at the indices that source gives.
func (m model) pick(shape []int, source func(index []int) []int) model {
	picked := model{shape: shape, dtype: m.dtype, flags: m.flags}
	eachIndex(shape, func(index []int) {
		position := 0
		for axis, i := range source(slices.Clone(index)) {
			position = position*m.shape[axis] + i
		}
		picked.at = append(picked.at, m.at[position])
	})
	return picked
}

// expressible reports whether element zero starts a byte, and whole strides lead to the others.
func (m model) expressible() bool {
	if len(m.at) == 0 {
		return true
	}
	ok, position := m.at[0]%8 == 0, 0
	eachIndex(m.shape, func(index []int) {
		want := m.at[0]
		for axis, i := range index {
			if i > 0 {
				want += int64(i) * (m.at[product(m.shape[axis+1:])] - m.at[0])
			}
		}
		ok = ok && m.at[position] == want && (want-m.at[0])%max(m.bits(), 1) == 0
		position++
	})
	return ok
}

// adjacent reports whether each run of n elements has no gaps.
func (m model) adjacent(n int) bool {
	for i := range m.at {
		if i%n != 0 && m.at[i] != m.at[i-1]+m.bits() {
			return false
		}
	}
	return true
}

func (m model) axis(axis int) (int, bool) {
	if axis < 0 {
		axis += len(m.shape)
	}
	return axis, axis >= 0 && axis < len(m.shape)
}

func (m model) slice(axis, start, stop, step int) (model, bool) {
	axis, ok := m.axis(axis)
	low, high := start, stop
	if step < 0 {
		low, high = stop+1, start+1
	}
	if !ok || step == 0 || low < 0 || low > high || high > m.shape[axis] {
		return m, false
	}
	var kept []int
	for i := start; i >= low && i < high; i += step {
		kept = append(kept, i)
	}
	shape := slices.Clone(m.shape)
	shape[axis] = len(kept)
	return m.pick(shape, func(index []int) []int { index[axis] = kept[index[axis]]; return index }), true
}

func (m model) permute(axes []int) (model, bool) {
	var order, shape []int
	for _, axis := range axes {
		axis, ok := m.axis(axis)
		if !ok || slices.Contains(order, axis) {
			return m, false
		}
		order, shape = append(order, axis), append(shape, m.shape[axis])
	}
	if len(order) != len(m.shape) {
		return m, false
	}
	return m.pick(shape, func(index []int) []int {
		source := make([]int, len(index))
		for i, axis := range order {
			source[axis] = index[i]
		}
		return source
	}), true
}

func (m model) reshape(shape []int) (model, bool) {
	m.shape = slices.Clone(shape)
	if open := slices.Index(shape, -1); open >= 0 && product(shape) < 0 {
		m.shape[open] = len(m.at) / -product(shape)
	}
	return m, !slices.ContainsFunc(m.shape, func(n int) bool { return n < 0 }) && product(m.shape) == len(m.at)
}

func (m model) asComplex() (model, bool) {
	last, ok := m.axis(-1)
	if !ok || !m.is(dlpack.Float, 16, 32, 64) || m.shape[last]%2 != 0 || !m.adjacent(m.shape[last]) {
		return m, false
	}
	shape := append(slices.Clone(m.shape[:last]), m.shape[last]/2)
	m.dtype.Code, m.dtype.Bits = dlpack.Complex, 2*m.dtype.Bits
	return m.pick(shape, func(index []int) []int { index[last] *= 2; return index }), true
}

func (m model) asReal() (model, bool) {
	last, ok := m.axis(-1)
	if !ok || !m.is(dlpack.Complex, 32, 64, 128) || !m.adjacent(m.shape[last]) {
		return m, false
	}
	shape := append(slices.Clone(m.shape[:last]), m.shape[last]*2)
	m.dtype.Code, m.dtype.Bits = dlpack.Float, m.dtype.Bits/2
	m = m.pick(shape, func(index []int) []int { index[last] /= 2; return index })
	for i := 1; i < len(m.at); i += 2 {
		m.at[i] += m.bits()
	}
	return m, true
}

func (m model) is(code dlpack.TypeCode, bits ...uint8) bool {
	return m.dtype.Code == code && m.dtype.Lanes == 1 && slices.Contains(bits, m.dtype.Bits)
}
