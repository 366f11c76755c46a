package fft

import (
	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// Problem gives what the planner gets for a call.
func (c *Chain) Problem(dst, src *dlpack.Tensor, operands Operands) (p *plan.Problem, err error) {
	views := make([]dlpack.View, firstOperand+len(c.names)+1)
	err = c.borrow(views, dst, src, operands, func() error {
		b, err := c.bind(views, sharingOf(views))
		if err == nil {
			p = b.problem
		}
		return err
	})
	return p, err
}
