package tuning

import (
	_ "embed"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// The first release wrote this for Zen 3. It found the first four entries by timing, and the others have runners-up of its decisions.
//
//go:embed testdata/released1.txt
var releasedFile []byte

// problemOf undoes describe, for a usual chain.
func problemOf(d measurements.Problem) *plan.Problem {
	p := &plan.Problem{Chain: usualChains[d.Operation], Double: d.Double, Overwrite: d.Overwrite, Prepared: d.Prepared}
	p.Operands = make([]plan.Operand, len(d.Operands))
	narrow := func(wide ...measurements.Axis) (axes []plan.Axis) {
		for _, a := range wide {
			axes = append(axes, plan.Axis{Len: int(a.Len), Src: int(a.Src), Dst: int(a.Dst)})
			for i, stride := range a.Operands {
				p.Operands[i].Strides = append(p.Operands[i].Strides, int(stride))
			}
		}
		return axes
	}
	p.Item = narrow(d.Item...)
	p.Batch = narrow(d.Batch...)
	if d.Bank != nil {
		bank := narrow(*d.Bank)[0]
		p.Chain = p.Bank(len(p.Item)+len(p.Batch), bank.Len)
		p.Batch = append(p.Batch, bank.Every(1, 1))
	}
	if d.Repeat != nil {
		p.Repeat = narrow(*d.Repeat)[0]
	}
	return p
}

// An old choice still arises if some decision has the words of its topic and offers its value, whatever else is in its name.
func TestEachChoiceOfTheFirstReleaseThatStillArisesIsFollowed(t *testing.T) {
	oldChoice := regexp.MustCompile(`choose (?:step \d )?(.*) = (.*)`)
	texts := strings.Split(string(releasedFile), "problem ")[1:]
	written, followed := 0, 0
	for i, e := range must(measurements.ReadText(releasedFile)) {
		_, decisions := plan.New(problemOf(e.Problem), cputest.Zen3.Description, e.Choices)
		for _, old := range oldChoice.FindAllStringSubmatch(texts[i], -1) {
			topic, value := old[1], old[2]
			onTopic := regexp.MustCompile(`\b` + strings.ReplaceAll(topic, " ", " (.* )?") + "$")
			arises := func(d plan.Decision) bool {
				return onTopic.MatchString(d.Name) && slices.Contains(d.Options, value)
			}
			written++
			taker := slices.IndexFunc(decisions, func(d plan.Decision) bool { return arises(d) && e.Choices[d.Name] == value })
			switch {
			case taker >= 0:
				followed++
				decisions = slices.Delete(decisions, taker, taker+1) // the way back needs a decision of its own
			case slices.ContainsFunc(decisions, arises):
				t.Errorf("%q is not followed in\n%vwhose decisions are %v", old[0], e.Problem, decisions)
			default:
				t.Logf("%q no longer arises in\n%v", old[0], e.Problem)
			}
		}
	}
	if followed < written/3 {
		t.Errorf("only %d of %d choices are followed", followed, written)
	}
}

func TestAReleasedFileServesTodaysProblemsAndIsSavedAgain(t *testing.T) {
	ForgetMeasurements()
	t.Cleanup(ForgetMeasurements)
	entries := must(measurements.ReadText(releasedFile))
	ours := regexp.MustCompile(`cpu .*\n`).ReplaceAllLiteral(releasedFile, []byte(hostAt(simd.Best()).String()))
	if loaded, skipped, err := ImportMeasurements(ours); loaded != len(entries) || skipped != 0 || err != nil {
		t.Fatalf("%d loaded and %d skipped: %v", loaded, skipped, err)
	}
	saved := measurements.Set{}
	saved.Add(must(measurements.Parse(must(ExportMeasurements())))...)
	for _, e := range entries {
		p := problemOf(e.Problem)
		again := saved[keyOf(p, simd.Best())]
		if again == nil || !maps.Equal(again.Choices, e.Choices) {
			t.Errorf("%vis saved as %+v", e.Problem, again)
		}
		if volume(p) > 1<<16 {
			continue // which would only be slow to build
		}
		want, _ := plan.New(p, must(cpu.Host(simd.Best())), e.Choices)
		if got := built(p); got.String() != want.String() {
			t.Errorf("%vis not taken as measured, with\n%v", e.Problem, got)
		}
	}
}

// Files name chains by these words. A change to them, such as a step's field with a new name, needs a new version and a migration.
func TestTheNamesOfChainsStayAsFilesHaveThem(t *testing.T) {
	want := string(must(os.ReadFile("testdata/chains2.txt")))
	var got string
	for _, p := range sampleChains() {
		got += describe(p).String()
	}
	if got != strings.ReplaceAll(want, "\r", "") {
		t.Errorf("the names are now\n%s", got)
	}
}

func TestEveryPartOfAProblemBelongsToItsKey(t *testing.T) {
	changes := map[string]func(*plan.Problem){
		"nothing":     func(*plan.Problem) {},
		"precision":   func(p *plan.Problem) { p.Double = true },
		"in place":    func(p *plan.Problem) { p.InPlace = true },
		"overwrite":   func(p *plan.Problem) { p.Overwrite = true },
		"prepared":    func(p *plan.Problem) { p.Prepared = true },
		"format":      func(p *plan.Problem) { p.Operands[1].Format = plan.Complex },
		"stride":      func(p *plan.Problem) { p.Operands[1].Strides[1]++ },
		"destination": func(p *plan.Problem) { p.Operands[1].IsDestination = true },
		"source":      func(p *plan.Problem) { p.Chain = plan.NewChain(plan.Int8, p.Result, p.Steps...) },
		"constant":    func(p *plan.Problem) { p.Chain = plan.NewChain(p.Source, p.Result, mapped(plan.Real, "x * r + 2")) },
	}
	seen := map[measurements.Key]string{}
	for name, change := range changes {
		p := chained(plan.Real, []int{4, 8}, mapped(plan.Real, "x * r + 1"))
		change(p)
		key := keyOf(p, simd.Best())
		if other, isTaken := seen[key]; isTaken {
			t.Errorf("changing %s or %s gives one key", name, other)
		}
		seen[key] = name
	}
}
