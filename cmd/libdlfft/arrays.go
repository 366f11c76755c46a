//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"math"
	"math/bits"
	"unsafe"

	"github.com/dlfft/dlfft/fft"
)

// product multiplies lengths that are not negative. It stops at math.MaxInt,
// which is more elements than any array has.
func product(lengths ...int) int {
	total := 1
	for _, n := range lengths {
		if high, low := bits.Mul(uint(total), uint(n)); high != 0 || low > math.MaxInt {
			total = math.MaxInt
		} else {
			total = int(low)
		}
	}
	return total
}

// readArray returns the memory of a C array of items, each of itemLen elements.
func readArray[T any](data unsafe.Pointer, items C.int64_t, itemLen int, name string) ([]T, error) {
	if items < 0 {
		return nil, fmt.Errorf("%w: the number of items is %d", errArgument, items)
	}
	var element T
	count, address := product(int(min(items, math.MaxInt)), itemLen), uintptr(data)
	switch {
	case count == 0:
		return nil, nil
	case data == nil:
		return nil, isNull(name)
	case address%unsafe.Alignof(element) != 0:
		return nil, fmt.Errorf("%w: %s is at %#x, not a multiple of %d", fft.ErrAlignment, name, address, unsafe.Alignof(element))
	case uintptr(count) > min(math.MaxInt, ^address)/unsafe.Sizeof(element):
		return nil, fmt.Errorf("%w: %s has more elements than can be addressed", fft.ErrTooLarge, name)
	}
	return unsafe.Slice((*T)(data), count), nil
}

// arrayMethod is a method of a plan or a filter, with its element types hidden.
type arrayMethod struct {
	run                func(dst, src unsafe.Pointer, items C.int64_t) error
	dstBytes, srcBytes int // of one item
}

// onArrays adapts a method that writes dstLen elements for every srcLen that it reads.
func onArrays[D, S any](method func([]D, []S) error, dstLen, srcLen int) arrayMethod {
	run := func(dst, src unsafe.Pointer, items C.int64_t) error {
		to, err := readArray[D](dst, items, dstLen, "dst")
		if err != nil {
			return err
		}
		from, err := readArray[S](src, items, srcLen, "src")
		if err != nil {
			return err
		}
		return method(to, from)
	}
	return arrayMethod{run, product(dstLen, int(unsafe.Sizeof(*new(D)))), product(srcLen, int(unsafe.Sizeof(*new(S))))}
}

// orInPlace sends a call whose dst is its src to a method that takes padded items of itemLen elements.
func orInPlace[D, S any](apart arrayMethod, inPlace func([]S) ([]D, error), itemLen int) arrayMethod {
	either := apart
	either.run = func(dst, src unsafe.Pointer, items C.int64_t) error {
		if dst != src || items == 0 {
			return apart.run(dst, src, items)
		}
		data, err := readArray[S](dst, items, itemLen, "dst")
		if err == nil {
			_, err = inPlace(data)
		}
		return err
	}
	return either
}
