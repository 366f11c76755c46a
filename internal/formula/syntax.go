package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Syntax is a formula as it was written, before the types of its names are known. It is immutable.
type Syntax struct {
	text  string
	nodes []node // each after its arguments, and the last is the value
	names []string
}

type node struct {
	Term        // whose Args are nodes. Only a constant has its type yet
	name string // of an input
	at   int    // the offset in the text
}

// Names lists the names other than x and pi, once each, in the order of the text.
func (s *Syntax) Names() []string { return slices.Clone(s.names) }

// At wraps an error with the place where a name first stands, if it does.
func (s *Syntax) At(name string, err error) error {
	i := slices.IndexFunc(s.nodes, func(n node) bool { return n.Op == opInput && n.name == name })
	if i < 0 {
		return err
	}
	hint := nameHints[name]
	if hint != "" {
		err = fmt.Errorf("%w; %s", err, hint)
	}
	return placed(s.text, s.nodes[i].at, err)
}

// Typed gives the formula for inputs of known types. It fails where a complex value stands in place of a real.
func (s *Syntax) Typed(x Input, named func(name string) Input) (Formula, error) {
	inputs := map[string]Input{"x": x}
	for _, name := range s.names {
		inputs[name] = named(name)
	}
	var b builder
	places := make([]int, len(s.nodes))
	for i, n := range s.nodes {
		if n.Op == opInput {
			n.Term = Of(inputs[n.name]).last()
		}
		for _, arg := range n.Args[:operations[n.Op].realArgs] {
			if b.terms[places[arg]].Complex {
				return Formula{}, s.needsReals(n)
			}
		}
		places[i] = b.copy(n.Term, places)
	}
	return b.formula(places[len(places)-1]), nil
}

func (s *Syntax) needsReals(n node) error {
	subject := operations[n.Op].name
	if n.Op.isWhere() {
		subject = "a comparison"
	}
	return placed(s.text, n.at, fmt.Errorf("%s needs real values, and has a complex one; take its abs, real or imag first", subject))
}

// CheckName says why a formula could not read a kept value by a name, if it could not.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("the name is empty")
	case nameLength(name) != len(name):
		return fmt.Errorf("%q is not a name: use letters, digits and _, and do not start with a digit", shortened(name))
	case name == "x":
		return errors.New("the name x is taken: it is the value so far")
	case name == "pi":
		return errors.New("the name pi is taken: it is a constant")
	case slices.Contains(functionNames(), name):
		return fmt.Errorf("the name %s is taken: it is a function", name)
	case keywordHints[name] != "":
		return fmt.Errorf("the name %s is taken: it is a keyword", name)
	}
	return nil
}

// placed adds to an error the line of text that holds an offset, with a caret below.
func placed(text string, offset int, err error) error {
	const margin = 36 // characters on each side of the caret
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	rest, _, _ := strings.Cut(text[offset:], "\n")
	before, after := printable(text[start:offset]), printable(strings.TrimRightFunc(rest, unicode.IsSpace))
	place := fmt.Sprint("column ", len(before)+1)
	if strings.Contains(text, "\n") {
		place = fmt.Sprint("line ", strings.Count(text[:start], "\n")+1, ", ", place)
	}
	if len(before) > margin {
		before = append([]rune("..."), before[len(before)-margin:]...)
	}
	if len(after) > margin {
		after = append(after[:margin], []rune("...")...)
	}
	return fmt.Errorf("%w, at %s:\n    %s%s\n    %*s^", err, place, string(before), string(after), len(before), "")
}

// printable keeps tabs from moving the caret, and control characters from a terminal.
func printable(text string) []rune {
	runes := []rune(text)
	for i, r := range runes {
		if unicode.IsSpace(r) {
			runes[i] = ' '
		} else if !unicode.IsPrint(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	return runes
}

// shortened cuts a word that is too long to quote.
func shortened(word string) string {
	const most = 40
	runes := []rune(word)
	if len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return word
}
