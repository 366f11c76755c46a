package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
)

// Forward2D transforms t in place over its last two axes. The axes before them
// are the batch. See [Forward].
func Forward2D(t *dlpack.Tensor, opts ...Option) error { return Forward(t, t, []int{-2, -1}, opts...) }

// Inverse2D is like [Forward2D], in the other direction. By default it divides
// by the size of a plane.
func Inverse2D(t *dlpack.Tensor, opts ...Option) error { return Inverse(t, t, []int{-2, -1}, opts...) }

// Forward writes the transform of src over the given axes to dst, unscaled
// unless [WithNorm] says otherwise. A negative axis counts from the end; nil
// means all axes, and an empty list is an error. The other axes are the batch,
// which may be empty.
//
// The tensors must be in CPU memory, with one shape and one complex dtype; their
// strides may differ. They must be either the same view or disjoint, and no two
// elements of dst may coincide. Only the elements of dst are written.
func Forward(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return withJob(dst, src, axes, forward, opts, job.run)
}

// Inverse is like [Forward], in the other direction. By default it divides by
// the product of the transformed lengths.
func Inverse(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return withJob(dst, src, axes, inverse, opts, job.run)
}

// Explain returns the recipe that [Forward] would run with these arguments, or
// its error, and touches no element. The recipe is for people to read, and its
// form may change.
func Explain(dst, src *dlpack.Tensor, axes []int, opts ...Option) (string, error) {
	var recipe string
	err := withJob(dst, src, axes, forward, opts, func(j job) error {
		recipe = j.String()
		return nil
	})
	return recipe, err
}

// job is a checked call. It is valid only while its tensors are borrowed.
type job struct {
	transform *engine.Transform // nil if the batch is empty
	call      engine.Call
}

func (j job) run() error {
	if j.transform == nil {
		return nil
	}
	return j.transform.Run(j.call)
}

func (j job) String() string {
	if j.transform == nil {
		return emptyRecipe
	}
	return j.transform.String()
}

func withJob(dst, src *dlpack.Tensor, axes []int, dir direction, opts []Option, use func(job) error) error {
	s, err := resolve(opts, normOption)
	if err != nil {
		return err
	}
	withViews := func(to, from dlpack.View) error {
		j, err := newJob(to, from, axes, dir, s)
		if err != nil {
			return err
		}
		return use(j)
	}
	return dst.Borrow(func(to dlpack.View) error {
		if dst == src {
			return withViews(to, to)
		}
		return src.Borrow(func(from dlpack.View) error { return withViews(to, from) })
	})
}

func newJob(dst, src dlpack.View, axes []int, dir direction, s settings) (job, error) {
	size, err := checkElements(dst, src)
	if err != nil {
		return job{}, err
	}
	var allBuffer, splitBuffer [usualRank]plan.Axis
	all, err := pairAxes(dst, src, allBuffer[:0])
	if err != nil {
		return job{}, err
	}
	transformed, err := selectAxes(axes, len(all))
	if err != nil {
		return job{}, err
	}
	if empty, err := checkLengths(all, transformed); empty || err != nil {
		return job{}, err
	}
	call := engine.Call{
		Dst: dst.Data(), Src: src.Data(), Items: 1,
		Inverse: dir == inverse, Workers: s.workers, Limit: s.limit,
	}
	if err := checkMemory(uintptr(call.Dst), uintptr(call.Src), all, size); err != nil {
		return job{}, err
	}

	problem := plan.Problem{Double: size == complex128Size}
	problem.Transform, problem.Batch = splitAxes(all, transformed, splitBuffer[:0])
	call.Scale = s.norm.scale(problem.Transform, dir)
	transform, err := engine.Lookup(&problem, s.level, s.limit)
	return job{transform, call}, err
}

var complex64Type, complex128Type = dlpack.DTypeOf[complex64](), dlpack.DTypeOf[complex128]()

// checkElements returns the size of the views' elements.
func checkElements(dst, src dlpack.View) (int, error) {
	if err := checkKind(src, "source"); err != nil {
		return 0, err
	}
	if err := checkKind(dst, "destination"); err != nil {
		return 0, err
	}
	switch {
	case dst.DType() != src.DType():
		return 0, fmt.Errorf("%w: the destination is %v and the source %v", ErrDType, dst.DType(), src.DType())
	case dst.ReadOnly():
		return 0, fmt.Errorf("%w: its producer does not allow writing", ErrReadOnly)
	case dst.DType() == complex128Type:
		return complex128Size, nil
	}
	return complex64Size, nil
}

func checkKind(v dlpack.View, role string) error {
	if device := v.Device(); !device.IsHost() {
		return fmt.Errorf("%w: the %s is on %v, not in CPU memory", ErrDevice, role, device)
	}
	if dtype := v.DType(); dtype != complex64Type && dtype != complex128Type {
		return fmt.Errorf("%w: the %s is %v, not complex64 or complex128", ErrDType, role, dtype)
	}
	return nil
}

// pairAxes appends the views' axes to all. The strides of a length-1 axis mean
// nothing, so they become 0.
func pairAxes(dst, src dlpack.View, all []plan.Axis) ([]plan.Axis, error) {
	if dst.Rank() != src.Rank() {
		return nil, fmt.Errorf("%w: the destination has rank %d and the source %d", ErrShape, dst.Rank(), src.Rank())
	}
	for i := range dst.Rank() {
		a := plan.Axis{Len: dst.Len(i)}
		if a.Len != src.Len(i) {
			return nil, fmt.Errorf("%w: axis %d has length %d in the destination and %d in the source",
				ErrShape, i, a.Len, src.Len(i))
		}
		if a.Len > 1 {
			a.Src, a.Dst = src.Stride(i), dst.Stride(i)
		}
		all = append(all, a)
	}
	return all, nil
}

// checkMemory relies on dlpack, which refuses views whose span in bytes overflows an int.
func checkMemory(dst, src uintptr, all []plan.Axis, elementSize int) error {
	switch component := uintptr(elementSize / 2); {
	case src&(component-1) != 0:
		return fmt.Errorf("%w: the source is at %#x, not a multiple of %d", ErrAlignment, src, component)
	case dst&(component-1) != 0:
		return fmt.Errorf("%w: the destination is at %#x, not a multiple of %d", ErrAlignment, dst, component)
	}
	if err := checkSelfOverlap(all); err != nil {
		return err
	}
	return checkDisjoint(dst, src, all, elementSize)
}
