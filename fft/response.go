package fft

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/planner"
)

// A response is a filter's frequency response, in the order in which one transform reads it.
type response struct {
	reader *engine.Transform
	block  *pages.Block

	// rowMajor is made from block on first need, for a transform that reads another order.
	mu            sync.Mutex
	rowMajor      *pages.Block
	rowMajorBytes int
}

// A responseSource is a row-major response, or the kernels that it is the transform of.
type responseSource struct {
	data       unsafe.Pointer
	toSpectrum *planner.Problem // nil if data is a response
	items      int              // of that problem
	elements   int              // of the whole response
	points     float64          // that the inverse has to divide by
}

// prepareResponse plans a filter and makes its response, whose memory it takes from the limit in s.
// It leaves the response row-major if that has no room for a second copy.
func prepareResponse(filter *planner.Problem, source responseSource, s *settings) (r *response, err error) {
	bytes := source.elements * planner.Complex.ElementSize(filter.Double)
	if int64(bytes) >= s.limit {
		return nil, fmt.Errorf("%w: the response alone needs %d bytes, and the limit is %d", ErrTooLarge, bytes, s.limit)
	}
	r, s.limit = &response{rowMajorBytes: bytes}, s.limit-int64(bytes)
	if r.reader, err = s.lookup(filter); err == nil && r.reader.ArrangedBytes() > r.reader.Spare(s.limit) {
		filter.Prepared = false
		r.reader, err = s.lookup(filter)
	}
	var toSpectrum *engine.Transform
	if err == nil && source.toSpectrum != nil {
		toSpectrum, err = s.lookup(source.toSpectrum)
	}
	if err != nil {
		return nil, fmt.Errorf("%w, after %d bytes for the response", err, bytes)
	}
	rowMajor, err := source.rowMajor(toSpectrum, filter.Double, *s)
	if r.block = rowMajor; err != nil || r.reader.ArrangedBytes() == 0 {
		return r, err
	}
	defer rowMajor.Free()
	if r.block, err = engine.Allocate(int(r.reader.ArrangedBytes()), "the response"); err != nil {
		return nil, err
	}
	r.reader.Rearrange(rowMajor.Data, r.block.Data, func(natural, arranged []byte) { copy(arranged, natural) })
	s.limit -= r.reader.ArrangedBytes()
	return r, nil
}

func (source responseSource) rowMajor(toSpectrum *engine.Transform, double bool, s settings) (*pages.Block, error) {
	block, err := engine.Allocate(source.elements*planner.Complex.ElementSize(double), "the response")
	if err != nil {
		return nil, err
	}
	if toSpectrum != nil {
		call := s.call(block.Data, source.data, nil, 1)
		call.Items, source.data = source.items, block.Data
		if err := toSpectrum.Run(call); err != nil {
			block.Free()
			return nil, err
		}
	}
	if double {
		divide[complex128](block.Data, source, s.correlate)
	} else {
		divide[complex64](block.Data, source, s.correlate)
	}
	return block, nil
}

// divide folds the inverse's division into a response, with one rounding, so that no call has to scale.
func divide[C complex64 | complex128](dst unsafe.Pointer, source responseSource, conjugate bool) {
	realDivisor, imagDivisor := source.points, source.points
	if conjugate {
		imagDivisor = -imagDivisor
	}
	quotients := unsafe.Slice((*C)(dst), source.elements)
	for i, v := range unsafe.Slice((*C)(source.data), source.elements) {
		quotients[i] = C(complex(real(complex128(v))/realDivisor, imag(complex128(v))/imagDivisor))
	}
}

// apply runs a filter that differs from the reader's only in its data's strides and batch.
func (r *response) apply(filter *planner.Problem, s settings, dst, src unsafe.Pointer) error {
	order := func(t *engine.Transform) []int { return t.Recipe.Arrangement.Radices }
	filter.Prepared = true
	transform, err := s.lookup(filter)
	block := r.block
	if err == nil && !slices.Equal(order(transform), order(r.reader)) {
		if filter.Prepared = false; order(transform) != nil {
			transform, err = s.lookup(filter)
		}
		if err == nil && order(r.reader) != nil {
			block, err = r.inRowMajor()
		}
	}
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(r)
	return transform.Run(s.call(dst, src, block.Data, 1))
}

func (r *response) inRowMajor() (block *pages.Block, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rowMajor == nil {
		if r.rowMajor, err = engine.Allocate(r.rowMajorBytes, "the response"); err != nil {
			return nil, err
		}
		r.reader.Rearrange(r.rowMajor.Data, r.block.Data, func(natural, arranged []byte) { copy(natural, arranged) })
	}
	return r.rowMajor, nil
}
