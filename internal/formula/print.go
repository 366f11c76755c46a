package formula

import (
	"fmt"
	"strings"
)

// String writes the formula with x, in1, in2 and so on for its inputs. An operation that it
// uses twice comes first, under a name: "t1 = abs(x); t1 / (t1 + in1)".
func (f Formula) String() string {
	if f.Len() == 0 {
		return ""
	}
	p := printer{terms: f.Terms, names: make([]string, f.Len())}
	uses := make([]int, f.Len())
	for _, t := range f.Terms {
		for _, arg := range t.args() {
			uses[arg]++
		}
	}
	named := 0
	for i, t := range f.Terms {
		if uses[i] > 1 && len(t.args()) > 0 {
			named++
			p.print("t%d = ", named)
			p.term(i, 0)
			p.print("; ")
			p.names[i] = fmt.Sprint("t", named)
		}
	}
	p.term(f.Len()-1, 0)
	return p.text.String()
}

type printer struct {
	text  strings.Builder
	terms []Term
	names []string
}

func (p *printer) print(format string, args ...any) { fmt.Fprintf(&p.text, format, args...) }

// precedence is higher for an operator that binds more tightly.
var precedence = map[Op]int{opAdd: 1, opSubtract: 1, opMultiply: 2, opDivide: 2, opNegate: 3, opPower: 4}

// term writes one, in parentheses if its operator's precedence is below least.
func (p *printer) term(i, least int) {
	if p.names[i] != "" {
		p.print("%s", p.names[i])
		return
	}
	t := p.terms[i]
	name := operations[t.Op].name
	level, isOperator := precedence[t.Op]
	if t.Op == opConstant {
		name = constantText(t)
		level, isOperator = precedence[opNegate], name[0] == '-'
	}
	if isOperator && level < least {
		p.print("(")
		defer p.print(")")
	}
	switch {
	case t.isInput(0):
		p.print("x")
	case t.Op == opInput:
		p.print("in%d", t.Input)
	case t.Op == opConstant:
		p.print("%s", name)
	case t.Op == opNegate:
		p.print("-")
		p.term(t.Args[0], level)
	case t.Op == opPower:
		p.term(t.Args[0], level+1)
		p.print("**")
		p.term(t.Args[1], precedence[opNegate])
	case isOperator:
		p.term(t.Args[0], level)
		p.print(" %s ", name)
		p.term(t.Args[1], level+1)
	case t.Op.isWhere():
		p.print("where(")
		p.term(t.Args[0], 0)
		p.print(" %s ", name)
		p.arguments(t.args()[1:])
	default:
		p.print("%s(", name)
		p.arguments(t.args())
	}
}

func (p *printer) arguments(args []int) {
	for i, arg := range args {
		if i > 0 {
			p.print(", ")
		}
		p.term(arg, 0)
	}
	p.print(")")
}

func constantText(t Term) string {
	c := t.constant()
	switch {
	case !t.Complex:
		return fmt.Sprint(real(c))
	case real(c) == 0:
		return fmt.Sprint(imag(c), "j")
	}
	return fmt.Sprintf("(%g%+gj)", real(c), imag(c))
}
