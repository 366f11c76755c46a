package main

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Emulators have more extensions than detection asks for, so they would not catch a stray instruction.
func TestAMD64KernelsKeepToTheirInstructionSets(t *testing.T) {
	const shared = `V(ADD|SUB|MUL|DIV|SQRT|MAX|MIN|FMADD(132|231)|FNMADD(132|231)|FMADDSUB(132|231)|PERMIL|SHUF|UNPCK[LH])P[SD]|VMOVUPS|VMOVSD|VCVTSD2SS|` +
		`VCVT(PH|DQ)2PS|VPMOV[SZ]X[BW]D|VP(SLL|SRL|ADD|SUB)[DQ]|VCMPP[SD]|` +
		`VBROADCASTS[SD]|VMOV(SL|SH|D)DUP|VPERMPD|VZEROUPPER|(MOV|LEA|ADD|SUB|AND|CMP|DEC|IMUL)Q|MOVLQSX|MOVL|MOVBLZX|SHLQ|PREFETCHT[01]|JN[EZ]|JEQ|JCC|JLT|JGE|JMP|CALL|RET|BODY`
	scalarStore := regexp.MustCompile(`VMOVSD X\d+, \(`) // takes any register without AVX-512VL
	files := generate()
	for isa, c := range map[string]struct{ own, foreignRegister string }{
		"avx2":   {"V(PERM2|BROADCAST|INSERT|EXTRACT)F128|VBLENDPD|VBLENDVPS|VMOVMSKPS|VP(AND|OR|XOR)", `\b(Z\d+|[XY](1[6-9]|[23]\d))\b`},
		"avx512": {`VP(AND|OR|XOR|TESTNM|TERNLOG)D|VPTERNLOG[DQ]\.Z|KORTESTW|VSHUFF64X2|VALIGNQ|V(BROADCAST|INSERT|EXTRACT)F64X4|V(BROADCAST|EXTRACT)F32X4|V(MUL|F(N?MADD|MADDSUB)(132|231))P[SD]\.BCST`, `\b(Y\d+|X[1-9]\d*)\b`},
	} {
		allowed := regexp.MustCompile("^(" + shared + "|" + c.own + ")$")
		for _, stem := range []string{isa + "_single_", isa + "_double_", griddingFolder + isa + "_single_", griddingFolder + isa + "_double_"} {
			text := files[stem+"amd64.s"].String()
			for line := range strings.Lines(text) {
				if strings.HasPrefix(line, "\t") && !allowed.MatchString(strings.Fields(line)[0]) {
					t.Fatalf("%s: unexpected instruction %q", isa, line)
				}
			}
			if register := regexp.MustCompile(c.foreignRegister).FindString(scalarStore.ReplaceAllString(text, "")); register != "" {
				t.Errorf("%s uses %s", isa, register)
			}
			if strings.Count(text, "VZEROUPPER\n\tRET") != strings.Count(text, "TEXT ·") {
				t.Errorf("%s: a kernel returns without VZEROUPPER", isa)
			}
		}
	}
}

func TestButterfliesTakeTheKnownFewestFusedOperations(t *testing.T) {
	plain := kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == "Plain" })]
	for radix, want := range map[int]int{2: 2, 3: 6, 4: 8, 5: 16, 8: 26, 16: 72} {
		if got, _ := compile(plain, radix, targets[0], new(constantPool)).cost(); got != want {
			t.Errorf("radix %d takes %d operations, want %d", radix, got, want)
		}
	}
}

func TestSinesAreCorrectlyRounded(t *testing.T) {
	for _, c := range []struct {
		k, n     int
		sin, cos float64
	}{
		{0, 5, 0, 1}, {1, 4, 1, 0}, {1, 8, math.Sqrt2 / 2, math.Sqrt2 / 2}, {5, 12, 0.5, -math.Sqrt(3) / 2}, {5, 3, -math.Sqrt(3) / 2, -0.5},
	} {
		if sin, cos := sincos(c.k, c.n); sin.rounded() != c.sin || cos.rounded() != c.cos {
			t.Errorf("%d/%d of a turn: %v, %v", c.k, c.n, sin.rounded(), cos.rounded())
		}
	}
}
