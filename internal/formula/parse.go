package formula

// The grammar is Python's:
//
//	sum       = product {("+" | "-") product}
//	product   = signed {("*" | "/") signed}
//	signed    = ("+" | "-") signed | atom ["**" signed]
//	atom      = number | name | "(" sum ")" | name "(" sum {"," sum} [","] ")"
//
// The first argument of where is two sums with a comparison between them, in any number of parentheses.

import (
	"fmt"
	"math"
	"slices"
)

const (
	// MaxLength bounds the bytes of a formula's text.
	MaxLength = 4096
	// MaxDepth bounds how deeply parentheses, calls, signs and powers may nest.
	MaxDepth = 64
)

// Parse reads a formula. An error shows the place.
func Parse(text string) (*Syntax, error) { return parse(text, false) }

// ParseBuiltin reads one of the library's own constant texts, and panics if that is wrong. It also knows
// complex(re, im), which is exact; phase(z), which is z/|z|, or 1 at zero; and set_modulus(z, m), which is
// phase(z)·|m|. The last two are real if z is.
func ParseBuiltin(text string) *Syntax {
	s, err := parse(text, true)
	if err != nil {
		panic(err)
	}
	return s
}

// A parser descends with one token in hand. After its first error that token is the end, so that every loop stops.
type parser struct {
	Syntax
	builtins bool
	next     token
	depth    int
	seen     map[string]bool
	err      error
}

// An expression is a node, or the comparison of two.
type expression struct {
	node       int
	comparison token
	other      int
}

func (e expression) compares() bool { return e.comparison.text != "" }

func parse(text string, builtins bool) (*Syntax, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the formula has %d bytes, and the limit is %d", len(text), MaxLength)
	}
	p := parser{Syntax: Syntax{text: text}, builtins: builtins, seen: map[string]bool{"x": true}}
	p.advance()
	if p.next.class == endToken {
		p.fail(0, "the formula is empty")
	}
	p.value(p.comparison())
	if p.next.class != endToken {
		p.unexpected()
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.Syntax, nil
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = placed(p.text, at, fmt.Errorf(format, args...))
	}
	p.next = token{}
}

// unexpected fails at a token that cannot follow a value.
func (p *parser) unexpected() {
	switch p.next.text {
	case ")":
		p.fail(p.next.at, "this ) closes nothing")
	case ",":
		p.fail(p.next.at, "a comma may only part a function's arguments; the decimal mark is a point")
	default:
		p.fail(p.next.at, "an operator is missing before %q; write * for a product", shortened(p.next.text))
	}
}

func (p *parser) sees(symbols ...string) bool { return slices.Contains(symbols, p.next.text) }

func (p *parser) add(n node) expression {
	p.nodes = append(p.nodes, n)
	return expression{node: len(p.nodes) - 1}
}

func (p *parser) apply(op Op, at int, args ...expression) expression {
	n := node{Term: Term{Op: op}, at: at}
	for i, arg := range args {
		n.Args[i] = p.value(arg)
	}
	return p.add(n)
}

// value gives the node of an expression that must not be a comparison.
func (p *parser) value(e expression) int {
	if e.compares() {
		p.fail(e.comparison.at, "a comparison may only be the first argument of where; write where(a %s b, 1, 0) for its value", e.comparison.text)
	}
	return e.node
}

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

func (p *parser) comparison() expression {
	left := p.sum()
	if !p.sees(comparisons...) {
		return left
	}
	e := expression{node: p.value(left), comparison: p.advance()}
	e.other = p.value(p.sum())
	if p.sees(comparisons...) {
		p.fail(p.next.at, "where takes one comparison; %s", nestedHint)
	}
	return e
}

var binaryOps = map[string]Op{"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide}

func (p *parser) sum() expression     { return p.leftToRight(p.product, "+", "-") }
func (p *parser) product() expression { return p.leftToRight(p.signed, "*", "/") }

func (p *parser) leftToRight(operand func() expression, operators ...string) expression {
	e := operand()
	for p.sees(operators...) {
		operator := p.advance()
		e = p.apply(binaryOps[operator.text], operator.at, e, operand())
	}
	return e
}

// signed is on every path that recurs, so it counts the depth.
func (p *parser) signed() expression {
	if p.depth > MaxDepth {
		p.fail(p.next.at, "the formula nests more than %d deep", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	if p.sees("+") {
		p.advance()
		return expression{node: p.value(p.signed())}
	}
	if p.sees("-") {
		sign := p.advance()
		return p.apply(opNegate, sign.at, p.signed())
	}
	base := p.atom()
	if !p.sees("**") {
		return base
	}
	operator := p.advance()
	return p.apply(opPower, operator.at, base, p.signed())
}

func (p *parser) atom() expression {
	switch {
	case p.next.class == numberToken:
		return p.constant(valueOf(p.advance().text))
	case p.next.class == nameToken:
		name := p.advance()
		if p.sees("(") {
			return p.call(name)
		}
		return p.name(name)
	case p.sees("("):
		opening := p.advance()
		e := p.comparison()
		p.close(opening)
		return e
	case p.next.class == endToken:
		p.fail(p.next.at, "the formula ends where a value should follow")
	default:
		p.fail(p.next.at, "a value is missing before %q", p.next.text)
	}
	return expression{}
}

func (p *parser) close(opening token) {
	switch {
	case p.sees(")"):
		p.advance()
	case p.next.class == endToken:
		p.fail(opening.at, "this ( is never closed")
	default:
		p.unexpected()
	}
}

func (p *parser) constant(c complex128, isComplex bool) expression {
	return p.add(node{Term: Term{Op: opConstant, Complex: isComplex, Bits: bitsOf(c)}})
}

func (p *parser) name(name token) expression {
	if name.text == "pi" {
		return p.constant(math.Pi, false)
	}
	_, isFunction := function(name.text, false)
	if isFunction || name.text == "where" {
		p.fail(name.at, "%s is a function; write %[1]s(...), or give the operand another name", name.text)
	}
	if !p.seen[name.text] {
		p.seen[name.text] = true
		p.names = append(p.names, name.text)
	}
	return p.add(node{Term: Term{Op: opInput}, name: name.text, at: name.at})
}

func (p *parser) call(name token) expression {
	op, known := function(name.text, p.builtins)
	if !known && name.text != "where" {
		p.fail(name.at, "there is no function %q; %s", shortened(name.text), functionHint(name.text))
	}
	opening := p.advance()
	var args []expression
	for !p.sees(")") && p.next.class != endToken {
		args = append(args, p.comparison())
		if !p.sees(",") {
			break
		}
		p.advance()
	}
	p.close(opening)
	if !known {
		return p.where(name, args)
	}
	arity := operations[op].arity
	if len(args) != arity {
		p.fail(name.at, "%s takes %s, not %d", name.text, []string{1: "1 argument", 2: "2 arguments"}[arity], len(args))
		return expression{}
	}
	return p.apply(op, name.at, args...)
}

// where says all six comparisons with three, by swapping their sides or the choices.
func (p *parser) where(name token, args []expression) expression {
	if len(args) != 3 {
		p.fail(name.at, "where takes 3 arguments, not %d; %s", len(args), whereHint)
		return expression{}
	}
	test, this, that := args[0], args[1], args[2]
	left, right := expression{node: test.node}, expression{node: test.other}
	at := test.comparison.at
	switch test.comparison.text {
	case "<":
		return p.apply(opWhereLess, at, left, right, this, that)
	case ">":
		return p.apply(opWhereLess, at, right, left, this, that)
	case "<=":
		return p.apply(opWhereLessOrEqual, at, left, right, this, that)
	case ">=":
		return p.apply(opWhereLessOrEqual, at, right, left, this, that)
	case "==":
		return p.apply(opWhereEqual, at, left, right, this, that)
	case "!=":
		return p.apply(opWhereEqual, at, left, right, that, this)
	}
	p.fail(name.at, "the first argument of where must be a comparison, such as mask != 0")
	return expression{}
}
