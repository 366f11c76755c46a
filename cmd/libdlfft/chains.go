//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

//export goChainCreate
func goChainCreate(output *C.dlfft_chain, steps C.step_list, nsteps C.int, axes C.int_list, naxes C.int) C.dlfft_status {
	return produce(output, func() (none C.dlfft_chain, _ error) {
		selected, err := readAxes(new([usualRank]int), axes, naxes)
		if err != nil {
			return none, err
		}
		chain, err := addSteps(fft.NewChain(selected), steps, nsteps)
		if err != nil {
			return none, err
		}
		return C.dlfft_chain{id: C.uint64_t(chains.add(chain))}, nil
	})
}

//export goChainRun
func goChainRun(handle C.dlfft_chain, dst, src C.dlfft_operand, operands C.operand_list, noperands C.int, options C.options_in) C.dlfft_status {
	return enter(func() error {
		list, err := readOptions(new(optionList), options)
		if err != nil {
			return err
		}
		return withChain(handle, operands, noperands, func(chain *fft.Chain, named fft.Operands) error {
			return borrowPair(dst, src, func(to, from *dlpack.Tensor) error { return chain.Run(to, from, named, list...) })
		})
	})
}

//export goChainExplain
func goChainExplain(output **C.char, handle C.dlfft_chain, dst, src C.dlfft_operand, operands C.operand_list, noperands C.int,
	options C.options_in) C.dlfft_status {
	return explain(output, func() (recipe string, err error) {
		list, err := readOptions(new(optionList), options)
		if err != nil {
			return "", err
		}
		err = withChain(handle, operands, noperands, func(chain *fft.Chain, named fft.Operands) error {
			return borrowPair(dst, src, func(to, from *dlpack.Tensor) (err error) {
				recipe, err = chain.Explain(to, from, named, list...)
				return err
			})
		})
		return recipe, err
	})
}

//export goChainResult
func goChainResult(output *C.dlfft_tensor_info, handle C.dlfft_chain, src C.dlfft_operand, operands C.operand_list, noperands C.int) C.dlfft_status {
	return report(output, func() (info C.dlfft_tensor_info, err error) {
		err = withChain(handle, operands, noperands, func(chain *fft.Chain, named fft.Operands) error {
			return borrow(src, "src", func(from *dlpack.Tensor) error {
				shape, dtype, err := chain.Result(from, named)
				describeRowMajor(&info, shape, dtype)
				return err
			})
		})
		return info, err
	})
}

//export goChainRelease
func goChainRelease(handle C.dlfft_chain) C.dlfft_status {
	return enter(func() error {
		_, err := chains.remove(uint64(handle.id))
		return err
	})
}

func describeRowMajor(info *C.dlfft_tensor_info, shape []int, dtype dlpack.DType) {
	info.dtype, info.device_type, info.rank = packDType(dtype), C.int32_t(dlpack.CPU), C.int64_t(len(shape))
	stride := 1
	for i, n := range slices.Backward(shape) {
		info.shape[i], info.strides[i] = C.int64_t(n), C.int64_t(stride)
		stride *= max(n, 1)
	}
}

// withChain calls use while the operands are lent.
func withChain(handle C.dlfft_chain, operands *C.dlfft_named_operand, count C.int, use func(*fft.Chain, fft.Operands) error) error {
	chain, err := chains.find(uint64(handle.id))
	if err != nil {
		return err
	}
	if err := checkList(operands == nil, count, "operands", fft.ErrOption); err != nil {
		return err
	}
	named := fft.Operands{}
	return borrowNamed(named, unsafe.Slice(operands, count), func() error { return use(chain, named) })
}

func borrowNamed(named fft.Operands, operands []C.dlfft_named_operand, use func() error) error {
	if len(operands) == 0 {
		return use()
	}
	text := listAt(&operands[0].name)
	if text == nil {
		return isNull("an operand's name")
	}
	name := C.GoString(text)
	if _, isRepeated := named[name]; isRepeated {
		return fmt.Errorf("%w: the operand %q is given twice", fft.ErrOption, name)
	}
	return borrow(operands[0].tensor, name, func(t *dlpack.Tensor) error {
		named[name] = t
		return borrowNamed(named, operands[1:], use)
	})
}
