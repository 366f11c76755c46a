package fft

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// Mode says which part of a linear convolution is kept. Below, n and k are the
// lengths of an item and of the kernel along one axis.
type Mode int

// The modes, as in SciPy.
const (
	ModeFull  Mode = iota // all n+k−1 elements
	ModeSame              // n of those, from index (k−1)/2 on
	ModeValid             // the |n−k|+1 where the shorter lies wholly within the longer
)

// String gives "full", "same" or "valid".
func (m Mode) String() string {
	if !m.valid() {
		return fmt.Sprintf("Mode(%d)", int(m))
	}
	return [...]string{"full", "same", "valid"}[m]
}

func (m Mode) valid() bool { return ModeFull <= m && m <= ModeValid }

// kept gives the mode's part of the full result.
func (m Mode) kept(n, k int) (start, count int) {
	switch m {
	case ModeSame:
		return (k - 1) / 2, n
	case ModeValid:
		return min(n, k) - 1, abs(n-k) + 1
	}
	return 0, n + k - 1
}

// Edge says what lies beyond the ends of each convolved axis. [ModeValid] never looks there.
type Edge int

// The edges, as in scipy.ndimage, shown around the elements abcd.
const (
	EdgeZero    Edge = iota // 0000 abcd 0000
	EdgeWrap                // abcd abcd abcd
	EdgeReflect             // dcba abcd dcba
	EdgeNearest             // aaaa abcd dddd
)

// Convolve writes the linear convolution of src with a kernel to dst, as SciPy's
// fftconvolve. It works over as many of the last axes of src as the kernel has;
// the axes before them are the batch. In full, and with zeros outside src,
//
//	dst[i] = Σ kernel[j]·src[i−j]
//
// Under [WithCorrelation] the kernel is reversed and conjugated, as in SciPy's
// correlate. The other options are [WithEdge], workers, level and memory limit.
//
// The tensors have one dtype, real or complex, and any strides. [ConvolvedShape]
// gives the shape of dst, which must not overlap either input. A kernel that is small
// beside the item goes over it in overlapping tiles, so scratch does not grow with the
// item. Few taps are summed directly. Any other kernel is transformed on every call; a
// [Convolver] does that once.
//
// A direct sum has at most 128 taps. With transforms, an axis that is not tiled is padded whole, to
// a fast length. Tiled or not, a padded axis is within the limit on a transform's length.
//
// The kernel may be larger than the item. An empty batch succeeds, but an empty item or kernel is
// an ErrShape, where SciPy returns an empty array.
func Convolve(dst, src, kernel *dlpack.Tensor, mode Mode, opts ...Option) error {
	return ConvolveAxes(dst, src, kernel, nil, mode, opts...)
}

// ConvolveAxes is like [Convolve] over only some axes of src; nil means all that
// the kernel has. The kernel's axes match the last of src, and along those that
// are not listed the two broadcast as in NumPy, so that each item may have a kernel
// of its own. Where src is broadcast, [ModeSame] keeps only the middle kernel.
//
// The kernel has length 1 along any axis that it lacks. Lengths that do not broadcast are an
// ErrShape. [WithCorrelation] reverses the kernels along the listed axes only.
func ConvolveAxes(dst, src, kernel *dlpack.Tensor, axes []int, mode Mode, opts ...Option) error {
	s, err := resolve(opts, correlationOption|edgeOption)
	if err != nil {
		return err
	}
	return borrowBoth(dst, src, func(to, from dlpack.View) error {
		return kernel.Borrow(func(taps dlpack.View) error { return convolveViews(to, from, taps, axes, mode, s) })
	})
}

// ConvolvedShape returns the shape that [Convolve] makes of a source of the given
// shape, batch axes included.
//
// No convolved axis may be empty. In [ModeValid], either the item or the kernel
// must be at least as long as the other along every axis where neither has
// length 1. Anything else is an [ErrShape].
func ConvolvedShape(shape, kernelShape []int, mode Mode) ([]int, error) {
	return ConvolvedShapeAxes(shape, kernelShape, nil, mode)
}

// ConvolvedShapeAxes is [ConvolvedShape] for [ConvolveAxes].
func ConvolvedShapeAxes(shape, kernelShape, axes []int, mode Mode) ([]int, error) {
	result, _, err := convolvedShape(shape, kernelShape, axes, mode)
	return result, err
}

func convolvedShape(shape, kernelShape, axes []int, mode Mode) (result []int, chosen selection, err error) {
	lacking := len(shape) - len(kernelShape)
	switch {
	case !mode.valid():
		return nil, chosen, fmt.Errorf("%w: %v is not a mode", ErrOption, mode)
	case len(kernelShape) == 0:
		return nil, chosen, fmt.Errorf("%w: a kernel of rank 0 has no axis to convolve", ErrAxes)
	case lacking < 0:
		return nil, chosen, fmt.Errorf("%w: the source has rank %d, too few axes for a kernel of rank %d", ErrShape, len(shape), len(kernelShape))
	case axes == nil:
		axes = lastAxes(len(kernelShape), nil)
	}
	if chosen, err = selectFor(plan.ComplexChain, axes, len(shape)); err != nil {
		return nil, chosen, err
	}
	result = slices.Clone(shape)
	var itemLonger, kernelLonger bool
	for i, n := range shape {
		if err := chosen.checkLength(i, n); err != nil {
			return nil, chosen, err
		}
		if i < lacking || !chosen.has(i) && (kernelShape[i-lacking] == n || kernelShape[i-lacking] == 1) {
			continue
		}
		k := kernelShape[i-lacking]
		switch {
		case k < 1:
			return nil, chosen, fmt.Errorf("%w: axis %d of the kernel has length %d", ErrShape, i-lacking, k)
		case !chosen.has(i) && n != 1:
			return nil, chosen, fmt.Errorf("%w: along axis %d, which is not convolved, the lengths %d and %d do not broadcast", ErrShape, i, n, k)
		case k > math.MaxInt-n:
			return nil, chosen, fmt.Errorf("%w: along axis %d, the lengths %d and %d together overflow an int", ErrTooLarge, i, n, k)
		case min(n, k) > 1:
			itemLonger = itemLonger || n > k
			kernelLonger = kernelLonger || k > n
		}
		_, result[i] = mode.kept(n, k)
	}
	if mode == ModeValid && itemLonger && kernelLonger {
		return nil, chosen, fmt.Errorf("%w: mode valid needs one of the item %v and the kernel %v to fit within the other",
			ErrShape, shape[lacking:], kernelShape)
	}
	return result, chosen, nil
}

func convolveViews(dst, src, kernel dlpack.View, axes []int, mode Mode, s settings) error {
	op := plan.FilterChain
	if isReal(src) {
		op = plan.RealFilterChain
	}
	if err := cmp.Or(checkElements(dst, src, op), checkKind(kernel, "kernel", op.Source), checkPrecision(kernel, "kernel", src)); err != nil {
		return err
	}
	var buffer [usualKeyBytes]byte
	key := convolutionKey(buffer[:0], [...]dlpack.View{dst, src, kernel}, axes, mode, s)
	m := recentMethods.find(key)
	if m == nil {
		var err error
		m, err = methodForViews(dst, src, kernel, op, axes, mode, s)
		if m == nil {
			return err
		}
		recentMethods.add(key, m)
	}
	if err := cmp.Or(checkApart(dst, src, "source", convolveRule), checkApart(dst, kernel, "kernel", convolveRule)); err != nil {
		return err
	}
	return m.run(dst.Data(), src.Data(), kernel.Data(), s)
}

// methodForViews checks all that does not depend on where the views are. It gives nil if there is nothing to write.
func methodForViews(dst, src, kernel dlpack.View, op operation, axes []int, mode Mode, s settings) (*method, error) {
	shape, chosen, err := convolvedShape(lengthsOf(src), lengthsOf(kernel), axes, mode)
	if err == nil {
		err = checkConvolved(dst, src, shape, mode)
	}
	if err != nil || slices.Contains(shape, 0) {
		return nil, err
	}
	c := layOutConvolution(layoutOf(dst), layoutOf(src), layoutOf(kernel), chosen, mode, s)
	slices.SortStableFunc(c.item, func(a, b convolvedAxis) int { return cmp.Compare(abs(b.Src), abs(a.Src)) })
	return c.choose(op, s)
}

// checkConvolved requires a destination of that shape, apart from the source.
func checkConvolved(dst, src dlpack.View, shape []int, mode Mode) error {
	switch {
	case !slices.Equal(lengthsOf(dst), shape):
		return fmt.Errorf("%w: the destination has shape %v, and mode %v gives %v", ErrShape, lengthsOf(dst), mode, shape)
	case slices.Contains(shape, 0):
		return nil
	}
	return cmp.Or(checkDistinct(dst), checkApart(dst, src, "source", convolveRule))
}

func lengthsOf(v dlpack.View) []int {
	lengths := make([]int, v.Rank())
	for i := range lengths {
		lengths[i] = v.Len(i)
	}
	return lengths
}
