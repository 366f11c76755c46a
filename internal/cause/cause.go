// Package cause holds the errors that several packages share, and those whose
// advice each language has to word in its own terms.
package cause

import (
	"errors"
	"fmt"
	"strings"
)

// Kind is a cause that both dlpack and fft report.
type Kind int

// The kinds.
const (
	DType Kind = iota
	Device
	Alignment
	ReadOnly
	TooLarge
)

// Named returns a sentinel error, which errors.Is matches with every other of its kind.
func (k Kind) Named(text string) error { return &sentinel{k, text} }

type sentinel struct {
	kind Kind
	text string
}

func (s *sentinel) Error() string { return s.text }

func (s *sentinel) Is(target error) bool {
	other, ok := target.(*sentinel)
	return ok && other.kind == s.kind
}

// Term is something that each language calls by a name of its own. Its value is Go's.
type Term string

// The terms that errors mention.
const (
	NormOption        Term = "WithNorm"
	CenteredOption    Term = "WithCentered"
	CorrelationOption Term = "WithCorrelation"
	BankOption        Term = "WithBank"
	MeasuringOption   Term = "WithMeasuring"
	OrthogonalOption  Term = "WithOrthogonal"
	EdgeOption        Term = "WithEdge"
	Nil               Term = "nil"
	Slice             Term = "slice"
	RealInPlace       Term = "ForwardInPlace or InverseInPlace"
)

// Errorf is like [fmt.Errorf], and keeps its arguments for [Worded].
func Errorf(format string, args ...any) error {
	return &worded{fmt.Errorf(format, args...), format, args}
}

type worded struct {
	error
	format string
	args   []any
}

func (w *worded) Unwrap() error { return w.error }

// Worded gives an error's message with a language's own names for the terms in it, and in those that it wraps.
func Worded(err error, names map[Term]string) string {
	text := err.Error()
	for ; err != nil; err = errors.Unwrap(err) {
		if w, ok := err.(*worded); ok {
			text = strings.Replace(text, w.Error(), w.in(names), 1)
		}
	}
	return text
}

func (w *worded) in(names map[Term]string) string {
	args := make([]any, len(w.args))
	for i, arg := range w.args {
		args[i] = arg
		if term, isTerm := arg.(Term); isTerm {
			args[i] = names[term]
		}
	}
	return fmt.Errorf(w.format, args...).Error()
}
