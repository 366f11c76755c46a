package fft

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/tuning"
	"github.com/dlfft/dlfft/simd"
)

// Option changes how a transform runs. Of two options of one kind, the later
// wins. The zero Option changes nothing. An option that has no meaning for a
// call is an [ErrOption].
type Option struct {
	kind  optionKind
	value int64
}

// optionKind is one kind of option, or a set of kinds joined with |.
type optionKind uint

const (
	normOption optionKind = 1 << iota
	centeredOption
	correlationOption
	bankOption
	measuringOption
	orthogonalOption
	edgeOption
	workersOption
	levelOption
	limitOption

	// commonOptions have a meaning for every call.
	commonOptions = workersOption | levelOption | limitOption
)

// misplaced is the error for an option that is not common, given to another call.
func (k optionKind) misplaced() error {
	const format = "%w: %s is for %s, and has no meaning for this call"
	switch k {
	case normOption:
		return cause.Errorf(format, ErrOption, cause.NormOption, "transforms and plans")
	case centeredOption:
		return cause.Errorf(format, ErrOption, cause.CenteredOption, "complex transforms and plans")
	case correlationOption:
		return cause.Errorf(format, ErrOption, cause.CorrelationOption, "prepared filters and convolution")
	case orthogonalOption:
		return cause.Errorf(format, ErrOption, cause.OrthogonalOption, "cosine and sine transforms")
	case edgeOption:
		return cause.Errorf(format, ErrOption, cause.EdgeOption, "convolution")
	case measuringOption:
		return cause.Errorf(format, ErrOption, cause.MeasuringOption, "new plans, prepared filters, chains, cosine and sine transforms, and warming the cache")
	}
	return cause.Errorf(format, ErrOption, cause.BankOption, "prepared filters")
}

// WithNorm chooses the scaling. The default is [NormBackward].
func WithNorm(norm Norm) Option { return Option{normOption, int64(norm)} }

// WithCentered puts the origin of both sides of a complex transform at index
// n/2 of each transformed axis. In either direction the result is NumPy's
// fftshift(transform(ifftshift(x))), for odd lengths too.
func WithCentered() Option { return Option{kind: centeredOption} }

// WithOrthogonal says whether a cosine or sine transform weights its end points by
// √2, which makes its matrix a multiple of an orthogonal one. It is SciPy's
// orthogonalize, and like that is by default on under [NormOrtho] alone.
func WithOrthogonal(on bool) Option {
	if on {
		return Option{orthogonalOption, orthogonalOn}
	}
	return Option{orthogonalOption, orthogonalOff}
}

const (
	orthogonalWithNorm = iota
	orthogonalOn
	orthogonalOff
)

// WithCorrelation makes a [Filter] or [Convolve] correlate instead of convolve:
// the kernel's frequency response is conjugated.
func WithCorrelation() Option { return Option{kind: correlationOption} }

// WithEdge says what [Convolve] finds beyond the ends of its source. The default is [EdgeZero].
func WithEdge(edge Edge) Option { return Option{edgeOption, int64(edge)} }

// WithBank makes a [Filter] of k kernels or responses, k ≥ 1, given one after
// another. Each source item then gives k results, for one forward transform.
func WithBank(k int) Option { return Option{bankOption, int64(k)} }

// WithWorkers lets a call use at most n goroutines, n ≥ 1. The default is the
// environment variable DLFFT_WORKERS, read once, or else GOMAXPROCS. Small jobs
// stay on the caller's goroutine. The result does not depend on n.
func WithWorkers(n int) Option { return Option{workersOption, int64(n)} }

// WithSIMD chooses the kernels. The default is [simd.Best]; a level that is
// not among [simd.Available] is an error.
func WithSIMD(level simd.Level) Option { return Option{levelOption, int64(level)} }

// WithMemoryLimit caps the tables and scratch of a call, together with the
// response that a [Filter] keeps. Fewer workers are used to stay under it, and
// a call that needs more even with one worker is refused with [ErrTooLarge]
// before anything is allocated. The default is 4 GiB, or 512 MiB on 32-bit systems.
func WithMemoryLimit(bytes int64) Option { return Option{limitOption, bytes} }

// settings is a list of options, checked and with its defaults filled in.
type settings struct {
	norm       Norm
	centered   bool
	correlate  bool
	orthogonal uint8
	edge       uint8
	bank       int // 0 without WithBank
	workers    int
	level      simd.Level
	limit      int64
}

// resolve refuses options that are neither common nor allowed.
func resolve(opts []Option, allowed optionKind) (s settings, err error) {
	s.level, s.limit = simd.Best(), defaultMemoryLimit
	for _, o := range opts {
		isMisplaced := o.kind&^(allowed|commonOptions) != 0
		if isMisplaced {
			return s, o.kind.misplaced()
		}
		if err := s.apply(o); err != nil {
			return s, err
		}
	}
	if s.workers == 0 {
		s.workers, err = engine.EnvironmentWorkers()
		if err != nil {
			return s, err
		}
	}
	if s.workers == 0 {
		s.workers = engine.DefaultWorkers()
	}
	return s, cmp.Or(simd.Check(s.level), tuning.EnvironmentMeasurements())
}

func (s *settings) apply(o Option) error {
	switch o.kind {
	case normOption:
		s.norm = Norm(o.value)
		if !s.norm.valid() {
			return fmt.Errorf("%w: %v is not a norm", ErrOption, s.norm)
		}
	case centeredOption:
		s.centered = true
	case orthogonalOption:
		s.orthogonal = uint8(o.value)
	case edgeOption:
		s.edge = uint8(o.value)
		if o.value < int64(EdgeZero) || o.value > int64(EdgeNearest) {
			return fmt.Errorf("%w: %d is not an edge", ErrOption, o.value)
		}
	case correlationOption:
		s.correlate = true
	case bankOption:
		s.bank = int(o.value)
		if s.bank < 1 {
			return fmt.Errorf("%w: a bank must have at least 1 kernel, not %d", ErrOption, s.bank)
		}
	case workersOption:
		s.workers = int(o.value)
		if s.workers < 1 {
			return fmt.Errorf("%w: workers must be at least 1, not %d", ErrOption, s.workers)
		}
	case levelOption:
		s.level = simd.Level(o.value)
	case limitOption:
		s.limit = o.value
		if s.limit < 1 {
			return fmt.Errorf("%w: the memory limit must be positive, not %d", ErrOption, s.limit)
		}
	}
	return nil
}

// defaultMemoryLimit is 4 GiB, or 512 MiB on a 32-bit machine.
const defaultMemoryLimit int64 = 512 << 20 << (bits.UintSize / 64 * 3)
