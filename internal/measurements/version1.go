package measurements

import (
	"maps"
	"slices"
	"strings"
)

// Version 1 knew only the six usual chains. It gave every axis the stride of one operand,
// and it numbered a chain's steps in the names of decisions, where version 2 names the phase.

// phasesOfSteps has the phase for each number of a step, by operation.
var phasesOfSteps = map[string]map[string]string{
	"complex":      {"2": "forward"},
	"centered":     {"2": "forward"},
	"real":         {"2": "halve", "3": "forward"},
	"real-inverse": {"2": "inverse", "3": "unhalve"},
	"filter":       {"1": "forward", "2": "middle", "4": "inverse"},
	"real-filter":  {"1": "halve", "2": "forward", "3": "middle", "5": "inverse", "6": "unhalve"},
}

func (e *Entry) migrateVersion1() {
	p := &e.Problem
	if p.Operation == "filter" || p.Operation == "real-filter" {
		p.Operands = []Operand{{Format: "complex"}}
	} else {
		for _, axes := range [][]Axis{p.Item, p.Batch} {
			for i := range axes {
				axes[i].Operands = nil
			}
		}
	}
	if p.Repeat != nil {
		p.Repeat.Operands = nil
	}
	choices := map[string]string{}
	for _, old := range slices.Sorted(maps.Keys(e.Choices)) {
		for _, name := range p.namesOfDecision(old) {
			choices[name] = e.Choices[old]

			// Real rows with the lanes along them now have a decision of their own. Staged ones keep the old name.
			isOfRealRows := strings.HasSuffix(name, "halve axis 0 method")
			if isOfRealRows {
				choices[strings.TrimSuffix(name, "method")+"row method"] = e.Choices[old]
			}
		}
	}
	e.Choices = choices
}

// namesOfDecision gives the names under which one of version 1 may now arise. The planner passes over any that does not.
func (p *Problem) namesOfDecision(old string) []string {
	const secondTransform = "transform 2 "
	numbered, isOfStep := strings.CutPrefix(old, "step ")
	number, topic, _ := strings.Cut(numbered, " ")
	phase := phasesOfSteps[p.Operation][number]
	if !isOfStep || phase == "" || topic == "" {
		return []string{old}
	}
	inOneTransform := phase + " " + topic
	isOnWayBack := phase == "inverse" || phase == "unhalve"
	if !isOnWayBack {
		return []string{inOneTransform}
	}

	// A bank's way back is a transform of its own, and so is that of a complex line which the planner finds long.
	// A complex transform calls its one phase forward, whichever way it goes.
	inSecondComplex := secondTransform + "forward " + topic
	switch {
	case p.Bank != nil && p.Operation == "filter":
		return []string{inSecondComplex}
	case p.Bank != nil:
		return []string{secondTransform + inOneTransform}
	case p.Operation == "filter" && len(p.Item) == 1:
		return []string{inOneTransform, inSecondComplex}
	}
	return []string{inOneTransform}
}
