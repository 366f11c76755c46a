package fft

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/plan"
)

// A response is a filter's frequency response, in the order in which one runner reads it. For a direct sum, it is the taps.
type response struct {
	reader runner
	block  *pages.Block
	origin int // the offset in block of the reader's operand, in bytes

	// rowMajor is made from block on first need, for a transform that reads another order.
	mu            sync.Mutex
	rowMajor      *pages.Block
	rowMajorBytes int
}

func (r *response) operand() unsafe.Pointer { return unsafe.Add(r.block.Data, r.origin) }

// A responseSource is a row-major response, or the kernels that it is the transform of.
type responseSource struct {
	data       unsafe.Pointer
	toSpectrum *plan.Problem // nil if data is a response
	items      int           // of that problem
	elements   float64       // of the whole response
	points     float64       // that the inverse has to divide by, or 1 if toSpectrum does that
}

// prepare plans a filter and makes its response, whose memory it takes from the limit in s.
// It leaves the response row-major if that has no room for a second copy.
func (r *response) prepare(filter *plan.Problem, source responseSource, s *settings) error {
	bytes := source.elements * float64(plan.Complex.ElementSize(filter.Double))
	if bytes >= float64(min(s.limit, math.MaxInt)) {
		return fmt.Errorf("%w: the response alone needs %.0f bytes, and the limit is %d", ErrTooLarge, bytes, s.limit)
	}
	r.rowMajorBytes = int(bytes)
	s.limit -= int64(bytes)
	err := r.planReader(filter, s)
	var toSpectrum runner
	if err == nil && source.toSpectrum != nil {
		err = toSpectrum.plan(source.toSpectrum, s, forward)
	}
	if err != nil {
		return fmt.Errorf("%w, after %.0f bytes for the response", err, bytes)
	}
	if r.block, err = engine.Allocate(r.rowMajorBytes, "the response"); err != nil {
		return err
	}
	if source.toSpectrum != nil {
		if err := toSpectrum.run(r.block.Data, source.data, nil, source.items); err != nil {
			return err
		}
		source.data = r.block.Data
	}
	isFinished := source.toSpectrum != nil && source.points == 1 && !s.correlate
	switch {
	case isFinished:
	case filter.Double:
		divide[complex128](r.block.Data, source, s.correlate)
	default:
		divide[complex64](r.block.Data, source, s.correlate)
	}
	return r.arrange(s)
}

func (r *response) planReader(filter *plan.Problem, s *settings) error {
	if err := r.reader.plan(filter, s, forward); err != nil {
		return err
	}
	hasRoomToArrange := r.reader.transform.ArrangedBytes() <= r.reader.transform.Spare(s.limit)
	if hasRoomToArrange {
		return nil
	}
	filter.Prepared = false
	return r.reader.plan(filter, s, forward)
}

// arrange puts the response in the reader's order, if that has one of its own.
func (r *response) arrange(s *settings) (err error) {
	bytes := r.reader.transform.ArrangedBytes()
	if bytes == 0 {
		return nil
	}
	rowMajor := r.block
	defer rowMajor.Free()
	s.limit -= bytes
	r.reader.call.Limit = s.limit
	if r.block, err = engine.Allocate(int(bytes), "the response"); err != nil {
		return err
	}
	r.reader.transform.Rearrange(rowMajor.Data, r.block.Data, func(natural, arranged []byte) { copy(arranged, natural) })
	return nil
}

// divide folds the inverse's division into a response, with one rounding, so that no call has to scale.
func divide[C complex64 | complex128](dst unsafe.Pointer, source responseSource, conjugate bool) {
	realDivisor, imagDivisor := source.points, source.points
	if conjugate {
		imagDivisor = -imagDivisor
	}
	quotients := unsafe.Slice((*C)(dst), int(source.elements))
	for i, v := range unsafe.Slice((*C)(source.data), len(quotients)) {
		quotients[i] = C(complex(real(complex128(v))/realDivisor, imag(complex128(v))/imagDivisor))
	}
}

// apply runs a filter that differs from the reader's only in its data's strides and batch.
func (r *response) apply(filter *plan.Problem, s settings, dst, src unsafe.Pointer) error {
	order := func(of runner) []int { return of.transform.Recipe.Arrangement.Radices }
	filter.Prepared = true
	reader, err := newRunner(filter, s, forward)
	if err != nil {
		return err
	}
	block := r.block
	readsAnotherOrder := reader.transform != nil && !slices.Equal(order(reader), order(r.reader))
	if readsAnotherOrder { // so both fall back on the row-major one
		filter.Prepared = false
		if order(reader) != nil {
			reader, err = newRunner(filter, s, forward)
		}
		if err == nil && order(r.reader) != nil {
			block, err = r.inRowMajor()
		}
	}
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(r)
	return reader.run(dst, src, unsafe.Add(block.Data, r.origin), 1)
}

func (r *response) inRowMajor() (block *pages.Block, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rowMajor == nil {
		if r.rowMajor, err = engine.Allocate(r.rowMajorBytes, "the response"); err != nil {
			return nil, err
		}
		r.reader.transform.Rearrange(r.rowMajor.Data, r.block.Data, func(natural, arranged []byte) { copy(natural, arranged) })
	}
	return r.rowMajor, nil
}
