package measurements

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// MaxBytes bounds a file, and so the time that it takes to read. It is room for about 10,000 entries.
	MaxBytes = 4 << 20
	maxAxes  = 64
)

// Parse reads the text of a file. An error names the line.
func Parse(text []byte) ([]*Entry, error) {
	var p parser
	number, read := 0, 0
	for line := range strings.Lines(string(text)) {
		number, read = number+1, read+len(line)
		var err error
		switch {
		case read > MaxBytes:
			err = fmt.Errorf("the file passes the limit of %d bytes", MaxBytes)
		case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
			err = errors.New("it is not UTF-8 text")
		case strings.ContainsRune(strings.TrimSpace(line), '\r'):
			err = errors.New("it has a carriage return with no line feed")
		default:
			err = p.line(strings.Fields(strings.TrimPrefix(line, "\uFEFF")))
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch {
	case !p.begun:
		return nil, errors.New("line 1: the file is empty")
	case !p.ended:
		return nil, fmt.Errorf(`line %d: the file is cut short, with no "end"`, number)
	}
	return p.entries, nil
}

type parser struct {
	begun, ended bool
	cpu          *CPU
	entry        *Entry // that is being read
	entries      []*Entry
}

func (p *parser) line(words []string) error {
	switch {
	case len(words) == 0:
		return nil
	case !p.begun && strings.ContainsAny(words[0][:1], "()"):
		return nil // libdlfft_fftw3 writes FFTW's wisdom first
	case !p.begun:
		p.begun = true
		return checkHeading(strings.Join(words, " "))
	case p.ended:
		return errors.New(`there is text after "end"`)
	}
	switch words[0] {
	case "cpu", "problem", "end":
		if p.entry != nil && p.entry.Problem.Item == nil {
			return errors.New("the problem before it has no axis")
		}
		p.entry = nil
		return p.section(words)
	case "axis", "batch", "repeat", "bank", "budget", "choose":
		if p.entry == nil {
			return fmt.Errorf(`%q needs a "problem" before it`, words[0])
		}
		return p.entry.detail(words)
	}
	return fmt.Errorf("no line starts with %.40q", words[0])
}

func checkHeading(line string) error {
	switch found, isOurs := strings.CutPrefix(line, heading+" "); {
	case !isOurs:
		return fmt.Errorf(`expected "%s %s", not %.40q`, heading, version, line)
	case found != version:
		return fmt.Errorf("the format has version %.40q, and this release reads version %s", found, version)
	}
	return nil
}

func (p *parser) section(words []string) error {
	switch words[0] {
	case "cpu":
		c := new(CPU)
		p.cpu = c
		return scan(words, "cpu VENDOR family N model N level LEVEL l1 N l2 N", &c.Vendor, &c.Family, &c.Model, &c.Level, &c.L1, &c.L2)
	case "end":
		p.ended = true
		return scan(words, "end")
	}
	if p.cpu == nil {
		return errors.New(`"problem" needs a "cpu" before it`)
	}
	if len(words) < 3 || words[2] != "single" && words[2] != "double" {
		return errors.New(`expected "problem OPERATION single" or "problem OPERATION double"`)
	}
	problem := Problem{Operation: words[1], Double: words[2] == "double"}
	for _, word := range words[3:] {
		switch word {
		case "overwrite":
			problem.Overwrite = true
		case "prepared":
			problem.Prepared = true
		default:
			return fmt.Errorf(`%.40q is not "overwrite" or "prepared"`, word)
		}
	}
	p.entry = &Entry{CPU: *p.cpu, Problem: problem, Budget: Complete, Choices: map[string]string{}}
	p.entries = append(p.entries, p.entry)
	return nil
}

func (e *Entry) detail(words []string) (err error) {
	switch words[0] {
	case "budget":
		var text string
		if err := scan(words, "budget TIME", &text); err != nil {
			return err
		}
		if e.Budget, err = time.ParseDuration(text); err != nil || e.Budget < 0 {
			return fmt.Errorf("%.40q is not a time such as 250ms", text)
		}
		return nil
	case "choose":
		equals := slices.Index(words, "=")
		if equals < 2 {
			return errors.New(`expected "choose DECISION = VALUE"`)
		}
		name := strings.Join(words[1:equals], " ")
		if _, twice := e.Choices[name]; twice {
			return fmt.Errorf("%.40q is chosen twice", name)
		}
		e.Choices[name] = strings.Join(words[equals+1:], " ")
		return nil
	}
	return e.Problem.axis(words)
}

func (p *Problem) axis(words []string) error {
	var a Axis
	if err := scan(words, words[0]+" N src N dst N operand N", &a.Len, &a.Src, &a.Dst, &a.Operand); err != nil {
		return err
	}
	switch word := words[0]; {
	case a.Len < 0 || a.Len == 0 && word != "repeat":
		return fmt.Errorf("the length is %d", a.Len)
	case word == "repeat" && p.Repeat != Axis{}, word == "bank" && p.Bank != Axis{}:
		return fmt.Errorf("the problem has a %s already", word)
	case word == "repeat":
		p.Repeat = a
	case word == "bank":
		p.Bank = a
	case len(p.Item)+len(p.Batch) == maxAxes:
		return fmt.Errorf("the problem has more than %d axes", maxAxes)
	case word == "axis":
		p.Item = append(p.Item, a)
	default:
		p.Batch = append(p.Batch, a)
	}
	return nil
}

// scan matches words with a form, whose words in capitals stand for the values: each a *string or an *int64.
func scan(words []string, form string, values ...any) (err error) {
	wanted := strings.Fields(form)
	if len(words) != len(wanted) {
		return fmt.Errorf("expected %q", form)
	}
	for i, word := range wanted {
		if word != strings.ToUpper(word) {
			if words[i] != word {
				return fmt.Errorf("expected %q", form)
			}
			continue
		}
		switch value := values[0].(type) {
		case *string:
			*value = words[i]
		case *int64:
			if *value, err = strconv.ParseInt(words[i], 10, 64); err != nil {
				return fmt.Errorf("%.40q is not a whole number of 64 bits", words[i])
			}
		}
		values = values[1:]
	}
	return nil
}
