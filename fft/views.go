package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// noBank stands in for the size of a bank where there is none.
const noBank = 0

// describeViews checks the two views of a call, and gives its problem, whose
// axes are in buffer if that has room. With a bank, dst has one more axis than
// src, just before the transformed ones, which are then the last. It is the first of the batch.
func describeViews(dst, src dlpack.View, axes []int, op operation, bank int, buffer []axis) (problem plan.Problem, err error) {
	if err := checkElements(dst, src, op); err != nil {
		return problem, err
	}
	chosen, err := selectFor(op, axes, src.Rank())
	if err != nil {
		return problem, err
	}
	problem.Chain, problem.Double = op, isDouble(src)
	bankAxis := src.Rank()
	if bank != noBank {
		bankAxis -= len(axes)
		if dst.Rank() != src.Rank()+1 || dst.Len(bankAxis) != bank {
			return problem, fmt.Errorf("%w: for a bank, the destination needs rank %d, with an axis %d of length %d",
				ErrShape, src.Rank()+1, bankAxis, bank)
		}
	} else if dst.Rank() != src.Rank() {
		return problem, fmt.Errorf("%w: the destination has rank %d and the source %d", ErrShape, dst.Rank(), src.Rank())
	}

	var allBuffer [usualRank]axis
	all, err := pairAxes(dst, src, op, chosen, bankAxis, allBuffer[:0])
	if err != nil {
		return problem, err
	}
	problem.Item, problem.Batch = chosen.split(all, buffer)
	if bank > 1 {
		problem.Batch = append(problem.Batch, axis{})
		copy(problem.Batch[1:], problem.Batch)
		problem.Batch[0] = axis{Len: 1, Dst: dst.Stride(bankAxis)}
	}
	if emptyBatch(&problem) {
		return problem, nil
	}
	if err := checkMemory(dst, src, op, chosen.halved, bank); err != nil {
		return problem, err
	}
	problem.Overwrite = op == plan.RealInverseChain && dst.Data() == src.Data()
	return problem, nil
}

// pairAxes appends the axes of src to all, each with its match in dst, which is
// one further on from bankAxis.
func pairAxes(dst, src dlpack.View, op operation, chosen selection, bankAxis int, all []axis) ([]axis, error) {
	to, from := op.Result, op.Source
	for i := range src.Rank() {
		match := i
		if i >= bankAxis {
			match++
		}
		dstLen, srcLen, halved := dst.Len(match), src.Len(i), i == chosen.halved
		n := srcLen
		if from == plan.HalfSpectrum {
			n = dstLen
		}
		if err := chosen.checkLength(i, n); err != nil {
			return nil, err
		}
		if dstLen != to.Length(n, halved) || srcLen != from.Length(n, halved) {
			err := fmt.Errorf("%w: axis %d has length %d in the destination and %d in the source", ErrShape, i, dstLen, srcLen)
			if halved && to != from {
				err = fmt.Errorf("%w, but the spectrum of %d reals has %d elements", err, n, plan.HalfSpectrum.Length(n, true))
			}
			return nil, err
		}
		all = append(all, pairedAxis(n, dst.Stride(match), src.Stride(i)))
	}
	return all, nil
}

func isReal(v dlpack.View) bool { return v.DType().Code == dlpack.Float }

// isDouble takes a view that checkKind accepts.
func isDouble(v dlpack.View) bool { return partSize(v) == 8 }

// partSize is the size of one real number of a view whose dtype has been accepted.
func partSize(v dlpack.View) int {
	if v.DType().Code != dlpack.Complex {
		return int(v.DType().Bits / 8)
	}
	return int(v.DType().Bits / 16)
}

func dtypeOf(f plan.Format, double bool) dlpack.DType {
	code := dlpack.Complex
	if f == plan.Real {
		code = dlpack.Float
	}
	return dlpack.DType{Code: code, Bits: uint8(8 * f.ElementSize(double)), Lanes: 1}
}

func checkElements(dst, src dlpack.View, op operation) error {
	to, from := op.Result, op.Source
	if err := checkKind(src, "source", from); err != nil {
		return err
	}
	if dst != src || to != from {
		if err := checkKind(dst, "destination", to); err != nil {
			return err
		}
		if err := checkPrecision(dst, "destination", src); err != nil {
			return err
		}
	}
	return checkWritable(dst)
}

func checkWritable(dst dlpack.View) error {
	if dst.ReadOnly() {
		return fmt.Errorf("%w: its producer does not allow writing", ErrReadOnly)
	}
	return nil
}

// checkKind requires CPU memory that holds aligned numbers of a format, in either precision.
func checkKind(v dlpack.View, role string, f plan.Format) error {
	dtype := v.DType()
	single, double := dtypeOf(f, false), dtypeOf(f, true)
	hasFormat := dtype == single || dtype == double
	if !hasFormat && v.Device().IsHost() { // memory on another device is reported first, below
		return fmt.Errorf("%w: the %s is %v, not %v or %v", ErrDType, role, dtype, single, double)
	}
	return checkAddress(v, role)
}

func checkAddress(v dlpack.View, role string) error {
	if device := v.Device(); !device.IsHost() {
		return fmt.Errorf("%w: the %s is on %v, not in CPU memory", ErrDevice, role, device)
	}
	if address, part := uintptr(v.Data()), uintptr(partSize(v)); address&(part-1) != 0 {
		return fmt.Errorf("%w: the %s is at %#x, not a multiple of %d", ErrAlignment, role, address, part)
	}
	return nil
}

func checkPrecision(v dlpack.View, role string, src dlpack.View) error {
	if isDouble(v) != isDouble(src) {
		return fmt.Errorf("%w: precisions differ: the %s is %v and the source %v", ErrDType, role, v.DType(), src.DType())
	}
	return nil
}

// checkMemory requires distinct destination elements, which are apart from the
// source unless the operation runs in place.
func checkMemory(dst, src dlpack.View, op operation, halved, bank int) error {
	if err := checkDistinct(dst); err != nil {
		return err
	}
	switch {
	case bank != noBank:
		return checkApart(dst, src, "source", bankRule)
	case op == plan.RealForwardChain && sameRows(src, dst, halved):
		return nil
	case op == plan.RealInverseChain && sameRows(dst, src, halved):
		// The spectrum is overwritten too, and its rows are the longer ones.
		if checkDistinct(src) != nil {
			return sharingError("source", paddedRule)
		}
		return nil
	case op == plan.RealForwardChain, op == plan.RealInverseChain:
		return checkApart(dst, src, "source", paddedRule)
	case dst == src, sameView(dst, src):
		return nil
	}
	return checkApart(dst, src, "source", sameViewRule)
}
