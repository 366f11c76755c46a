//go:build cgo && linux

package main

import (
	"regexp"
	"strings"
	"testing"
)

// C calls freestanding kernels behind the runtime's back. A write barrier in one would crash
// only during a collection, so this reads their machine code, and that of all that they call.
func testFreestanding(t *testing.T, library string) {
	roots := []string{`simd\.portable`, `kernel\.runInGo`, `engine\.walk(Groups|Run)`, `strided\.(Copy|Clear|copyAs|eachRow)`}
	harmless := regexp.MustCompile(`^runtime\.(morestack|memmove|memclrNoHeapPointers|duff|panic|goPanic)`)
	mentions := mentionsOfFunctions(run(t, "objdump", "--disassemble", "--no-show-raw-insn", library))

	seen := map[string]bool{}
	var follow func(name string)
	follow = func(name string) {
		seen[name] = true
		for _, callee := range mentions[name] {
			_, isFunction := mentions[callee]
			switch {
			case !isFunction || seen[callee] || harmless.MatchString(callee):
			case strings.HasPrefix(callee, "runtime.") || strings.HasPrefix(callee, "gcWriteBarrier"):
				t.Errorf("%s calls %s", name, callee)
			default:
				follow(callee)
			}
		}
	}
	for _, root := range roots {
		pattern, found := regexp.MustCompile(root), false
		for name := range mentions {
			if pattern.MatchString(name) {
				found = true
				follow(name)
			}
		}
		if !found {
			t.Errorf("no function matches %s", root)
		}
	}
}

// mentionsOfFunctions gives, for each function of a listing, the symbols whose start its code refers to.
func mentionsOfFunctions(listing string) map[string][]string {
	mentions := map[string][]string{}
	var current string
	for line := range strings.Lines(listing) {
		_, symbol, _ := strings.Cut(strings.TrimSpace(line), "<")
		if name, isHeading := strings.CutSuffix(symbol, ">:"); isHeading {
			current = name
			mentions[current] = nil
		} else if name, isMention := strings.CutSuffix(symbol, ">"); isMention && !strings.Contains(name, "+0x") {
			mentions[current] = append(mentions[current], name)
		}
	}
	return mentions
}
