//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/fft"
)

// step is a dlfft_step in Go's types.
type step struct {
	axis, length  int
	operand       string
	options       []fft.Option
	kinds         []fft.Kind
	shape, axes   []int
	anchor        fft.Anchor
	starts, steps []float64
}

// fieldSet names fields of a dlfft_step, joined with |.
type fieldSet uint

const (
	axisField fieldSet = 1 << iota
	operandField
	optionsField
	lengthField
	kindsField
	shapeField
	countField
	anchorField
)

var actions = map[C.int32_t]struct {
	reads fieldSet
	add   func(*fft.Chain, step) *fft.Chain
}{
	C.DLFFT_STEP_FFT:                {optionsField, func(c *fft.Chain, s step) *fft.Chain { return c.FFT(s.options...) }},
	C.DLFFT_STEP_IFFT:               {optionsField, func(c *fft.Chain, s step) *fft.Chain { return c.IFFT(s.options...) }},
	C.DLFFT_STEP_RFFT:               {optionsField, func(c *fft.Chain, s step) *fft.Chain { return c.RFFT(s.options...) }},
	C.DLFFT_STEP_IRFFT:              {optionsField | lengthField, func(c *fft.Chain, s step) *fft.Chain { return c.IRFFT(s.length, s.options...) }},
	C.DLFFT_STEP_TRIG:               {optionsField | kindsField | countField, func(c *fft.Chain, s step) *fft.Chain { return c.Trig(s.kinds, s.options...) }},
	C.DLFFT_STEP_INVERSE_TRIG:       {optionsField | kindsField | countField, func(c *fft.Chain, s step) *fft.Chain { return c.InverseTrig(s.kinds, s.options...) }},
	C.DLFFT_STEP_MULTIPLY:           {operandField, func(c *fft.Chain, s step) *fft.Chain { return c.Multiply(s.operand) }},
	C.DLFFT_STEP_MULTIPLY_CONJUGATE: {operandField, func(c *fft.Chain, s step) *fft.Chain { return c.MultiplyConjugate(s.operand) }},
	C.DLFFT_STEP_SET_MODULUS:        {operandField, func(c *fft.Chain, s step) *fft.Chain { return c.SetModulus(s.operand) }},
	C.DLFFT_STEP_ABS:                {0, func(c *fft.Chain, _ step) *fft.Chain { return c.Abs() }},
	C.DLFFT_STEP_ABS2:               {0, func(c *fft.Chain, _ step) *fft.Chain { return c.Abs2() }},
	C.DLFFT_STEP_REAL:               {0, func(c *fft.Chain, _ step) *fft.Chain { return c.Real() }},
	C.DLFFT_STEP_RESIZE:             {shapeField | countField | anchorField, func(c *fft.Chain, s step) *fft.Chain { return c.Resize(s.shape, s.anchor) }},
	C.DLFFT_STEP_SUM:                {axisField, func(c *fft.Chain, s step) *fft.Chain { return c.Sum(s.axis) }},
	C.DLFFT_STEP_MAP:                {operandField, func(c *fft.Chain, s step) *fft.Chain { return c.Map(s.operand) }},
	C.DLFFT_STEP_KEEP:               {operandField, func(c *fft.Chain, s step) *fft.Chain { return c.Keep(s.operand) }},
	C.DLFFT_STEP_SUM_AXES:           {kindsField | countField | lengthField, func(c *fft.Chain, s step) *fft.Chain { return c.SumAxes(s.axes, s.length == 1) }},
	C.DLFFT_STEP_FRAMES:             {shapeField | countField | lengthField, func(c *fft.Chain, s step) *fft.Chain { return c.Frames(s.shape[0], s.length) }},
	C.DLFFT_STEP_OVERLAP_ADD:        {lengthField, func(c *fft.Chain, s step) *fft.Chain { return c.OverlapAdd(s.length) }},
	C.DLFFT_STEP_ZOOM:               {shapeField | countField, func(c *fft.Chain, s step) *fft.Chain { return c.Zoom(s.shape, s.starts, s.steps) }},
	C.DLFFT_STEP_RESAMPLE:           {shapeField | countField, func(c *fft.Chain, s step) *fft.Chain { return c.Resample(s.shape) }},
}

// addSteps stops at the first bad step, so it reads at most one more than a chain can hold.
func addSteps(chain *fft.Chain, steps *C.dlfft_step, count C.int) (*fft.Chain, error) {
	if err := checkList(steps == nil, min(count, 1), "steps", errArgument); err != nil {
		return nil, err
	}
	for i := 0; i < int(count) && chain.Err() == nil; i++ {
		given := &unsafe.Slice(steps, i+1)[i]
		action, known := actions[given.action]
		if !known {
			return nil, fmt.Errorf("%w: %d is not an action, in step %d", fft.ErrOption, given.action, i+1)
		}
		s, err := readStep(given, action.reads)
		if err != nil {
			return nil, fmt.Errorf("%w, in step %d", err, i+1)
		}
		chain = action.add(chain, s)
	}
	return chain, chain.Err()
}

func readStep(c *C.dlfft_step, reads fieldSet) (s step, err error) {
	if name := strayField(c, reads); name != "" {
		return s, fmt.Errorf("%w: %s is set, and has no meaning for this action", fft.ErrOption, name)
	}
	s = step{axis: int(c.axis), length: int(c.length), operand: C.GoString(listAt(&c.operand)), anchor: fft.Anchor(c.anchor)}
	switch {
	case C.int64_t(s.length) != c.length:
		err = fmt.Errorf("%w: a length of %d cannot be addressed", fft.ErrShape, c.length)
	case c.action == C.DLFFT_STEP_SUM_AXES && s.length != 0 && s.length != 1:
		err = fmt.Errorf("%w: a sum leaves its axes with a length of 1, or 0 to remove them, not %d", fft.ErrOption, s.length)
	case c.action == C.DLFFT_STEP_SUM_AXES:
		s.axes, err = readAxes(new([usualRank]int), listAt(&c.kinds), c.count)
	case c.action == C.DLFFT_STEP_FRAMES && c.count != 1:
		err = fmt.Errorf("%w: the shape of a frame has one length, not %d", fft.ErrShape, c.count)
	case c.action == C.DLFFT_STEP_ZOOM:
		err = s.readZoomAxes((*C.dlfft_zoom_axis)(unsafe.Pointer(listAt(&c.shape))), c.count)
	case reads&kindsField != 0:
		s.kinds, err = readKinds(new([usualRank]fft.Kind), listAt(&c.kinds), c.count)
	case reads&shapeField != 0:
		s.shape, err = readShape(listAt(&c.shape), c.count, "shape")
	}
	if err == nil {
		s.options, err = readOptions(new(optionList), listAt(&c.options))
	}
	return s, err
}

func (s *step) readZoomAxes(axes *C.dlfft_zoom_axis, count C.int) (err error) {
	if err := checkList(axes == nil, count, "shape", fft.ErrShape); err != nil {
		return err
	}
	var lengths []C.int64_t
	for _, a := range unsafe.Slice(axes, count) {
		lengths = append(lengths, a.length)
		s.starts = append(s.starts, float64(a.start))
		s.steps = append(s.steps, float64(a.step))
	}
	s.shape, err = readShape(unsafe.SliceData(lengths), count, "shape")
	return err
}

// strayField names a field that is set and not read, so that a later version can give it a meaning.
func strayField(c *C.dlfft_step, reads fieldSet) string {
	for _, f := range [...]struct {
		field fieldSet
		name  string
		isSet bool
	}{
		{axisField, "axis", c.axis != 0},
		{operandField, "operand", listAt(&c.operand) != nil},
		{optionsField, "options", listAt(&c.options) != nil},
		{lengthField, "length", c.length != 0},
		{kindsField, "kinds", listAt(&c.kinds) != nil},
		{shapeField, "shape", listAt(&c.shape) != nil},
		{countField, "count", c.count != 0},
		{anchorField, "anchor", c.anchor != 0},
	} {
		if f.isSet && reads&f.field == 0 {
			return f.name
		}
	}
	return ""
}
