//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// plan is a real or complex plan of either precision. A strided one has a rawplan.Plan for its recipe.
type plan struct {
	recipe           fmt.Stringer
	forward, inverse arrayMethod
	strided          *repeatable
}

//export goPlanCreate
func goPlanCreate(output *C.dlfft_plan, dtype C.dlfft_dtype, shape C.length_list, rank C.int,
	axes C.int_list, naxes C.int, options C.options_in) C.dlfft_status {
	return produce(output, func() (none C.dlfft_plan, _ error) {
		r, err := readRequest(dtype, shape, rank, axes, naxes, options)
		if err != nil {
			return none, err
		}
		p, err := r.elements.newPlan(r)
		if err != nil {
			return none, err
		}
		return C.dlfft_plan{id: C.uint64_t(plans.add(p))}, nil
	})
}

//export goPlanForward
func goPlanForward(handle C.dlfft_plan, dst, src unsafe.Pointer, items C.int64_t) C.dlfft_status {
	return withPlan(handle, func(p *plan) error { return p.forward.run(dst, src, items) })
}

//export goPlanInverse
func goPlanInverse(handle C.dlfft_plan, dst, src unsafe.Pointer, items C.int64_t) C.dlfft_status {
	return withPlan(handle, func(p *plan) error { return p.inverse.run(dst, src, items) })
}

//export goPlanExplain
func goPlanExplain(recipe **C.char, handle C.dlfft_plan) C.dlfft_status {
	return explain(recipe, func() (string, error) {
		p, err := plans.find(uint64(handle.id))
		if err != nil {
			return "", err
		}
		return p.recipe.String(), nil
	})
}

//export goPlanRelease
func goPlanRelease(handle C.dlfft_plan) C.dlfft_status {
	return enter(func() error {
		_, err := plans.remove(uint64(handle.id))
		if err == nil {
			dropScriptsOf(handle.id)
		}
		return err
	})
}

func withPlan(handle C.dlfft_plan, use func(*plan) error) C.dlfft_status {
	return enter(func() error {
		p, err := plans.find(uint64(handle.id))
		if err != nil {
			return err
		}
		return use(p)
	})
}
