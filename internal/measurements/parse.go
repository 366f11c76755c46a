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

	maxAxes     = 64
	maxOperands = 64
)

// Parse reads the text of a file of any version, and gives its entries in the terms of the latest. An error names the line.
func Parse(text []byte) ([]*Entry, error) {
	var p parser
	var number, read int
	for line := range strings.Lines(string(text)) {
		number++
		read += len(line)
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
	case p.version == "":
		return nil, errors.New("line 1: the file is empty")
	case !p.ended:
		return nil, fmt.Errorf(`line %d: the file is cut short, with no "end"`, number)
	}
	for _, e := range p.ofVersion1 {
		e.migrateVersion1()
	}
	return p.entries, nil
}

type parser struct {
	version    string // of the last heading
	ended      bool
	cpu        *CPU
	entry      *Entry // that is being read
	entries    []*Entry
	ofVersion1 []*Entry
}

func (p *parser) line(words []string) error {
	switch {
	case len(words) == 0:
		return nil
	case p.version == "" && strings.ContainsAny(words[0][:1], "()"):
		return nil // libdlfft_fftw3 writes FFTW's wisdom first
	case p.version == "":
		return p.heading(words)
	case p.ended:
		return errors.New(`there is text after "end"`)
	}
	switch words[0] {
	case "dlfft", "cpu", "problem", "end":
		if p.entry != nil && p.entry.Problem.Item == nil {
			return errors.New("the problem before it has no axis")
		}
		p.entry = nil
		return p.section(words)
	case "step", "operand", "axis", "batch", "repeat", "bank", "budget", "choose":
		if p.entry == nil {
			return fmt.Errorf(`%q needs a "problem" before it`, words[0])
		}
		return p.entry.detail(words)
	}
	return fmt.Errorf("no line starts with %.40q", words[0])
}

// heading may come again, since the FFTW layer joins the texts that it has imported.
func (p *parser) heading(words []string) error {
	line := strings.Join(words, " ")
	found, isOurs := strings.CutPrefix(line, heading+" ")
	if !isOurs {
		return fmt.Errorf(`expected "%s %s", not %.40q`, heading, version, line)
	}
	if found != "1" && found != version {
		return fmt.Errorf("the format has version %.40q, and this release reads versions 1 to %s", found, version)
	}
	p.version = found
	return nil
}

func (p *parser) section(words []string) error {
	switch words[0] {
	case "dlfft":
		return p.heading(words)
	case "cpu":
		c := new(CPU)
		p.cpu = c
		return scan(words, "cpu VENDOR family N model N level LEVEL l1 N l2 N", &c.Vendor, &c.Family, &c.Model, &c.Level, &c.L1, &c.L2)
	case "end":
		p.ended = true
		return scan(words, "end")
	}
	return p.problem(words)
}

func (p *parser) problem(words []string) error {
	if p.cpu == nil {
		return errors.New(`"problem" needs a "cpu" before it`)
	}
	if len(words) < 3 || words[2] != "single" && words[2] != "double" {
		return errors.New(`expected "problem OPERATION single" or "problem OPERATION double"`)
	}
	problem := Problem{Operation: words[1], Double: words[2] == "double"}
	flags := problem.flags()
	for _, word := range words[3:] {
		i := slices.IndexFunc(flags, func(f flag) bool { return f.word == word })
		if i < 0 {
			return fmt.Errorf(`%.40q is not "in-place", "overwrite" or "prepared"`, word)
		}
		*flags[i].isSet = true
	}
	p.entry = &Entry{CPU: *p.cpu, Problem: problem, Budget: Complete, Choices: map[string]string{}}
	p.entries = append(p.entries, p.entry)
	if p.version == "1" {
		p.ofVersion1 = append(p.ofVersion1, p.entry)
	}
	return nil
}

func (e *Entry) detail(words []string) error {
	switch words[0] {
	case "budget":
		return e.budget(words)
	case "choose":
		return e.choice(words)
	case "step":
		return e.Problem.step(words)
	case "operand":
		return e.Problem.operand(words)
	}
	return e.Problem.axis(words)
}

func (e *Entry) budget(words []string) error {
	var text string
	if err := scan(words, "budget TIME", &text); err != nil {
		return err
	}
	budget, err := time.ParseDuration(text)
	if err != nil || budget < 0 {
		return fmt.Errorf("%.40q is not a time such as 250ms", text)
	}
	e.Budget = budget
	return nil
}

func (e *Entry) choice(words []string) error {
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

func (p *Problem) step(words []string) error {
	if len(words) < 2 {
		return errors.New(`expected "step DESCRIPTION"`)
	}
	p.Steps = append(p.Steps, strings.Join(words[1:], " "))
	return nil
}

func (p *Problem) operand(words []string) error {
	isDestination := len(words) == 3 && words[2] == "destination"
	if len(words) != 2 && !isDestination {
		return errors.New(`expected "operand FORMAT" or "operand FORMAT destination"`)
	}
	p.Operands = append(p.Operands, Operand{words[1], isDestination})
	return nil
}

func (p *Problem) axis(words []string) error {
	const wordsBeforeOperands = 7
	var a Axis
	word := words[0]
	form := word + " N src N dst N"
	values := []any{&a.Len, &a.Src, &a.Dst}
	if operands := len(words) - wordsBeforeOperands; operands > 0 {
		form += " operand" + strings.Repeat(" N", min(operands, maxOperands))
		a.Operands = make([]int64, operands)
		for i := range a.Operands {
			values = append(values, &a.Operands[i])
		}
	}
	if err := scan(words, form, values...); err != nil {
		return err
	}
	switch {
	case a.Len < 0 || a.Len == 0 && word != "repeat":
		return fmt.Errorf("the length is %d", a.Len)
	case word == "repeat" && p.Repeat != nil, word == "bank" && p.Bank != nil:
		return fmt.Errorf("the problem has a %s already", word)
	case word == "repeat":
		p.Repeat = &a
	case word == "bank":
		p.Bank = &a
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
			*value, err = strconv.ParseInt(words[i], 10, 64)
			if err != nil {
				return fmt.Errorf("%.40q is not a whole number of 64 bits", words[i])
			}
		}
		values = values[1:]
	}
	return nil
}
