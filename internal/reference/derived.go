package reference

import (
	"math/cmplx"
	"slices"
)

// HalvedShape returns the shape of the half spectrum of a real array: the last of axes has n/2+1 elements.
func HalvedShape(shape, axes []int) []int {
	halved, last := slices.Clone(shape), axes[len(axes)-1]
	halved[last] = shape[last]/2 + 1
	return halved
}

// ForwardReal is [Forward], cut to the half spectrum.
func ForwardReal(x []complex128, shape, axes []int) []complex128 {
	whole := Forward(x, shape, axes)
	var half []complex128
	eachIndex(HalvedShape(shape, axes), func(_ int, index []int) { half = append(half, whole[place(shape, index)]) })
	return half
}

// Inverse is [Forward] with the opposite sign. It is unscaled too.
func Inverse(x []complex128, shape, axes []int) []complex128 {
	return Conjugate(Forward(Conjugate(x), shape, axes))
}

// InverseReal returns the unscaled real array of the given shape that has a half
// spectrum. It is the real part of the inverse in which each bin also counts for
// its missing mirror image, which is NumPy's answer for any input.
func InverseReal(half []complex128, shape, axes []int) []complex128 {
	last := axes[len(axes)-1]
	whole := make([]complex128, volume(shape))
	eachIndex(HalvedShape(shape, axes), func(i int, index []int) {
		v := half[i]
		if 2*index[last]%shape[last] != 0 {
			v *= 2
		}
		whole[place(shape, index)] = v
	})
	result := Inverse(whole, shape, axes)
	for i, v := range result {
		result[i] = complex(real(v), 0)
	}
	return result
}

// Conjugate returns the complex conjugate of x.
func Conjugate(x []complex128) []complex128 {
	result := make([]complex128, len(x))
	for i, v := range x {
		result[i] = cmplx.Conj(v)
	}
	return result
}

// Centered returns fftshift(transform(ifftshift(x))) over the given axes.
func Centered(x []complex128, shape, axes []int, transform func(x []complex128, shape, axes []int) []complex128) []complex128 {
	rotate := func(x []complex128, first func(n int) int) []complex128 {
		return Separable(x, shape, axes, func(line []complex128) []complex128 {
			return slices.Concat(line[first(len(line)):], line[:first(len(line))])
		})
	}
	x = rotate(x, func(n int) int { return n / 2 })
	return rotate(transform(x, shape, axes), func(n int) int { return n - n/2 })
}

// Convolve returns Σ kernel[j]·x[(i−j) mod shape], summed directly. Its time
// goes with the number of elements of the kernel that are not zero.
func Convolve(x, kernel []complex128, shape []int) []complex128 {
	return sumShifted(x, kernel, shape, -1)
}

// Correlate is like [Convolve], for Σ conj(kernel[j])·x[(i+j) mod shape].
func Correlate(x, kernel []complex128, shape []int) []complex128 {
	return sumShifted(x, Conjugate(kernel), shape, 1)
}

func sumShifted(x, kernel []complex128, shape []int, sign int) []complex128 {
	sums, moved := make([]wideComplex, len(x)), make([]int, len(shape))
	eachIndex(shape, func(j int, shift []int) {
		if kernel[j] == 0 {
			return
		}
		eachIndex(shape, func(i int, index []int) {
			for axis, n := range shape {
				moved[axis] = (index[axis] + sign*shift[axis] + n) % n
			}
			sums[i] = sums[i].add(widen(kernel[j]).mul(widen(x[place(shape, moved)])))
		})
	})
	return roundAll(sums)
}

// eachIndex visits a shape's elements in row-major order.
func eachIndex(shape []int, visit func(place int, index []int)) {
	index := make([]int, len(shape))
	for i := range volume(shape) {
		visit(i, index)
		for axis := len(shape) - 1; axis >= 0; axis-- {
			if index[axis]++; index[axis] < shape[axis] {
				break
			}
			index[axis] = 0
		}
	}
}

func place(shape, index []int) int {
	i := 0
	for axis, n := range shape {
		i = i*n + index[axis]
	}
	return i
}

func volume(shape []int) int {
	product := 1
	for _, n := range shape {
		product *= n
	}
	return product
}
