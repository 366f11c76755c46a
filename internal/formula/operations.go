package formula

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// An Op is the number of a row in the table of operations.
type Op int

// The operations that the parser or the algebra knows. The other functions follow them in the table.
const (
	opInput Op = iota
	opConstant
	opNegate
	opAdd
	opSubtract
	opMultiply
	opDivide
	opPower
	opWhereLess // the third argument where the first is less than the second, and elsewhere the fourth
	opWhereLessOrEqual
	opWhereEqual
)

// A resultType says when an operation's value is complex.
type resultType int

const (
	likeAny resultType = iota // if any argument is
	likeFirst
	alwaysReal
	alwaysComplex
)

type operation struct {
	name       string
	arity      int
	realArgs   int // how many of the first arguments must be real
	result     resultType
	keepsReals bool // it does nothing to a real
	builtin    bool // only [ParseBuiltin] knows it

	// An operation is a kernel for reals and one for complex numbers, unless it has a rule that can do better.
	// With no kernel for reals, they are made complex.
	ofReal, ofComplex kernel.Kind
	rule              func(*lowering, operation, []value) value
}

var operations = []operation{
	opInput:            {},
	opConstant:         {},
	opNegate:           {name: "-", arity: 1, rule: (*lowering).negate},
	opAdd:              {name: "+", arity: 2, rule: (*lowering).add},
	opSubtract:         {name: "-", arity: 2, rule: (*lowering).subtract},
	opMultiply:         {name: "*", arity: 2, rule: (*lowering).multiply},
	opDivide:           {name: "/", arity: 2, rule: (*lowering).divide},
	opPower:            {name: "**", arity: 2, ofReal: kernel.RealRaise, ofComplex: kernel.Raise, rule: (*lowering).power},
	opWhereLess:        {name: "<", arity: 4, realArgs: 2, ofReal: kernel.Less, rule: (*lowering).where},
	opWhereLessOrEqual: {name: "<=", arity: 4, realArgs: 2, ofReal: kernel.LessOrEqual, rule: (*lowering).where},
	opWhereEqual:       {name: "==", arity: 4, realArgs: 2, ofReal: kernel.Equal, rule: (*lowering).where},

	{name: "abs", arity: 1, result: alwaysReal, ofReal: kernel.RealModulus, ofComplex: kernel.Modulus, rule: (*lowering).magnitude},
	{name: "abs2", arity: 1, result: alwaysReal, ofReal: kernel.RealPower, ofComplex: kernel.Power, rule: (*lowering).magnitude},
	{name: "real", arity: 1, result: alwaysReal, keepsReals: true, rule: (*lowering).realPart},
	{name: "imag", arity: 1, result: alwaysReal, rule: (*lowering).imaginaryPart},
	{name: "conj", arity: 1, keepsReals: true, rule: (*lowering).conjugate},
	{name: "angle", arity: 1, result: alwaysReal, ofComplex: kernel.Angle},
	{name: "sqrt", arity: 1, ofReal: kernel.RealSqrt, ofComplex: kernel.Sqrt},
	{name: "exp", arity: 1, ofReal: kernel.RealExp, ofComplex: kernel.Exp, rule: (*lowering).exp},
	{name: "log", arity: 1, ofReal: kernel.RealLog, ofComplex: kernel.Log},
	{name: "sin", arity: 1, ofReal: kernel.RealSin, ofComplex: kernel.Sin},
	{name: "cos", arity: 1, ofReal: kernel.RealCos, ofComplex: kernel.Cos},
	{name: "minimum", arity: 2, realArgs: 2, ofReal: kernel.Minimum},
	{name: "maximum", arity: 2, realArgs: 2, ofReal: kernel.Maximum},

	{name: "complex", builtin: true, arity: 2, realArgs: 2, result: alwaysComplex, rule: (*lowering).fromParts},
	{name: "phase", builtin: true, arity: 1, ofComplex: kernel.Phase, rule: (*lowering).setModulus},
	{name: "set_modulus", builtin: true, arity: 2, result: likeFirst, ofComplex: kernel.SetModulus, rule: (*lowering).setModulus},
}

func (o Op) isWhere() bool    { return opWhereLess <= o && o <= opWhereEqual }
func (o Op) isFunction() bool { return o > opWhereEqual }

// function finds a function by its name. It does not know where, which the parser treats by itself.
func function(name string, builtins bool) (op Op, ok bool) {
	op = Op(slices.IndexFunc(operations, func(o operation) bool { return o.name == name }))
	return op, op.isFunction() && (builtins || !operations[op].builtin)
}

// functionNames lists the functions that users may call.
func functionNames() (names []string) {
	for op, o := range operations {
		if Op(op).isFunction() && !o.builtin {
			names = append(names, o.name)
		}
	}
	return append(names, "where")
}
