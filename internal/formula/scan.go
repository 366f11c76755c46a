package formula

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenClass int

const (
	endToken tokenClass = iota
	nameToken
	numberToken
	symbolToken
)

type token struct {
	class tokenClass
	text  string
	at    int
}

// symbols has each before any that it starts with.
var symbols = []string{"**", "<=", ">=", "==", "!=", "+", "-", "*", "/", "<", ">", "(", ")", ","}

// advance takes the token in hand, and scans the next.
func (p *parser) advance() token {
	taken := p.next
	if p.err != nil {
		return taken
	}
	end := taken.at + len(taken.text)
	rest := strings.TrimLeftFunc(p.text[end:], unicode.IsSpace)
	at := len(p.text) - len(rest)
	switch {
	case rest == "":
		p.next = token{endToken, "", end}
	case startsWithDigit(strings.TrimPrefix(rest, ".")):
		p.scanNumber(at)
	case nameLength(rest) > 0:
		p.scanName(at)
	default:
		p.scanSymbol(at)
	}
	return taken
}

func (p *parser) scanName(at int) {
	name := p.text[at : at+nameLength(p.text[at:])]
	p.next = token{nameToken, name, at}
	if keywordHints[name] != "" {
		p.fail(at, "a formula has no %q; %s", name, keywordHints[name])
	}
}

func (p *parser) scanSymbol(at int) {
	rest := p.text[at:]
	for _, foreign := range symbolHints {
		for _, symbol := range strings.Fields(foreign.symbols) {
			if strings.HasPrefix(rest, symbol) && !strings.HasPrefix(rest, "==") && !strings.HasPrefix(rest, "!=") {
				p.fail(at, "a formula has no %q; %s", symbol, foreign.hint)
				return
			}
		}
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			p.next = token{symbolToken, symbol, at}
			return
		}
	}
	_, size := utf8.DecodeRuneInString(rest)
	if rest[0] != '.' {
		p.fail(at, "a formula has no %q", rest[:size])
		return
	}
	after := strings.TrimLeftFunc(rest[1:], unicode.IsSpace)
	p.fail(at, "a formula has no \".\" outside a number%s", dotHint(p.next.text, after[:nameLength(after)]))
}

// scanNumber takes digits, a fraction, an exponent and a j, as Python does.
func (p *parser) scanNumber(at int) {
	rest := afterDigits(p.text[at:])
	whole := p.text[at : len(p.text)-len(rest)]
	if strings.HasPrefix(rest, ".") {
		rest = afterDigits(rest[1:])
	}
	exponent, marked := cutAny(rest, "eE")
	exponent, _ = cutAny(exponent, "+-")
	if marked && startsWithDigit(exponent) {
		rest = afterDigits(exponent)
	}
	rest, _ = cutAny(rest, "jJ")
	number, suffix := p.text[at:len(p.text)-len(rest)], rest[:nameLength(rest)]
	p.next = token{numberToken, number, at}
	looksOctal := number == whole && number[0] == '0' && strings.Trim(number, "0_") != ""
	if suffix != "" {
		p.fail(at+len(number), "%q is not a number; %s", shortened(number+suffix), suffixHint(shortened(number), shortened(suffix)))
	} else if looksOctal {
		p.fail(at, "a whole number must not start with 0")
	}
}

// valueOf reads what scanNumber took.
func valueOf(number string) (c complex128, imaginary bool) {
	digits := strings.TrimRight(number, "jJ")
	x, _ := strconv.ParseFloat(strings.ReplaceAll(digits, "_", ""), 64) // one that is too large is infinite, as in Python
	if digits != number {
		return complex(0, x), true
	}
	return complex(x, 0), false
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

// afterDigits skips digits, with single underscores between them.
func afterDigits(text string) string {
	for startsWithDigit(text) {
		text = text[1:]
		if strings.HasPrefix(text, "_") && startsWithDigit(text[1:]) {
			text = text[1:]
		}
	}
	return text
}

// cutAny skips the first byte, if it is one of some.
func cutAny(text, some string) (rest string, found bool) {
	if text != "" && strings.IndexByte(some, text[0]) >= 0 {
		return text[1:], true
	}
	return text, false
}

// nameLength counts the bytes of the name that a text starts with.
func nameLength(text string) int {
	for i, r := range text {
		continues := i > 0 && (unicode.IsDigit(r) || unicode.IsMark(r))
		if r != '_' && !unicode.IsLetter(r) && !continues {
			return i
		}
	}
	return len(text)
}
