//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/rawplan"
	planner "github.com/dlfft/dlfft/plan"
)

const layoutFlags = C.DLFFT_LAYOUT_INVERSE | C.DLFFT_LAYOUT_IN_PLACE | C.DLFFT_LAYOUT_SPLIT | C.DLFFT_LAYOUT_IF_MEASURED

//export goPlanCreateStrided
func goPlanCreateStrided(output *C.dlfft_plan, layout C.layout_in, options C.options_in) C.dlfft_status {
	return produce(output, func() (none C.dlfft_plan, _ error) {
		l, err := readLayout(layout)
		if err != nil {
			return none, err
		}
		list, err := readOptions(new(optionList), options)
		if err != nil {
			return none, err
		}
		p, err := rawplan.New(l, list)
		if err != nil {
			return none, err
		}
		refusal := arrayMethod{run: notRowMajor}
		return C.dlfft_plan{id: C.uint64_t(plans.add(&plan{p, refusal, refusal, repeatableStrided(p, l)}))}, nil
	})
}

func notRowMajor(_, _ unsafe.Pointer, _ C.int64_t) error {
	return fmt.Errorf("%w: a strided plan is for dlfft_plan_run", errHandle)
}

//export goPlanRun
func goPlanRun(handle C.dlfft_plan, dstReal, dstImag, srcReal, srcImag unsafe.Pointer) C.dlfft_status {
	return withPlan(handle, func(p *plan) error {
		raw, isStrided := p.recipe.(rawplan.Plan)
		if !isStrided {
			return fmt.Errorf("%w: a row-major plan is for dlfft_plan_forward and dlfft_plan_inverse", errHandle)
		}
		return raw.Run(rawplan.Array{Real: dstReal, Imag: dstImag}, rawplan.Array{Real: srcReal, Imag: srcImag})
	})
}

func readLayout(c *C.dlfft_layout) (l rawplan.Layout, err error) {
	later, err := laterFields(c, "layout", unsafe.Offsetof(c.flags)+unsafe.Sizeof(c.flags))
	if err != nil {
		return l, err
	}
	setsLaterField := slices.ContainsFunc(later, func(b byte) bool { return b != 0 })
	if c.flags&^layoutFlags != 0 || setsLaterField {
		return l, fmt.Errorf("%w: layout sets a flag or a field that version %s does not have", fft.ErrOption, C.DLFFT_VERSION)
	}
	l = rawplan.Layout{
		Dst: unpackDType(c.dst_dtype), Src: unpackDType(c.src_dtype),
		Inverse: c.flags&C.DLFFT_LAYOUT_INVERSE != 0, InPlace: c.flags&C.DLFFT_LAYOUT_IN_PLACE != 0,
		Split: c.flags&C.DLFFT_LAYOUT_SPLIT != 0, IfMeasured: c.flags&C.DLFFT_LAYOUT_IF_MEASURED != 0,
	}
	l.Item, err = readStrides(listAt(&c.axes), c.naxes, "axes")
	if err != nil {
		return l, err
	}
	l.Batch, err = readStrides(listAt(&c.batch), c.nbatch, "batch")
	if err != nil {
		return l, err
	}
	if kinds := listAt(&c.kinds); kinds != nil {
		l.Kinds, err = appendList[int](nil, kinds, c.naxes, "kinds", fft.ErrAxes)
	}
	return l, err
}

// listAt does for a field what array in entry.c does for an argument.
func listAt[T any](field **T) *T {
	const firstPage = 4096
	if *(*uintptr)(unsafe.Pointer(field)) < firstPage {
		return nil
	}
	return *field
}

func readStrides(list *C.dlfft_axis, count C.int32_t, name string) (axes []planner.Axis, err error) {
	if err := checkList(list == nil, count, name, fft.ErrAxes); err != nil {
		return nil, err
	}
	given := unsafe.Slice(list, count)
	for i := range given {
		fields, err := appendList(make([]int, 0, 3), &given[i].length, 3, name, fft.ErrTooLarge)
		if err != nil {
			return nil, err
		}
		axes = append(axes, planner.Axis{Len: fields[0], Dst: fields[1], Src: fields[2]})
	}
	return axes, nil
}
