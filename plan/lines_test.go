package plan

import (
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/simd"
)

// inChannels has lines of n that are interleaved as that many channels.
func inChannels(chain *Chain, n, channels int) *Problem {
	return &Problem{Chain: chain, Item: []Axis{{Len: n, Src: channels, Dst: channels}}, Batch: []Axis{{Len: channels, Src: 1, Dst: 1}}}
}

func TestLinesTakeTheirMethodsWithWideVectors(t *testing.T) {
	cosine := NewChain(Real, Real, Transform{Kind: RealToReal, Bases: []Basis{{Family: Cosine, Type: 2}}})
	for name, test := range map[string]struct {
		problem *Problem
		want    string // in order
	}{
		"one short line is one kernel":           {rowMajor(ComplexChain, 0, 128), "src → dst: whole rows 128"},
		"and so is a real one":                   {rowMajor(RealForwardChain, 0, 256), "src → dst: whole real rows 256"},
		"a large radix ends its row":             {rowMajor(ComplexChain, 1, 100, 320), "src → s0: columns;s0 → dst: rows 320 = ;last stage"},
		"a long row runs in one copy":            {rowMajor(ComplexChain, 0, 1<<14), "src → s0: rows 16384;s0 → s0: columns;joining;s0 → dst: columns;joining"},
		"a longer one has strips":                {rowMajor(ComplexChain, 0, 1<<19), "src → s0: rows 524288;1 at a time;s0 → s0: columns;s0 → dst: columns;·;joining"},
		"twiddles take its signs":                {rowMajor(CenteredChain, 0, 1<<17), "src → s0: rows 131072;alternating signs;s0 → dst: columns;alternating signs"},
		"even real rows need no staging":         {rowMajor(RealForwardChain, 1, 100, 2048), "src → s0;s0 → dst;dst → dst: untangle"},
		"nor do they going back":                 {rowMajor(RealInverseChain, 1, 100, 2048), "src → dst: untangle, inverse;dst → s0;s0 → dst"},
		"odd real rows take half of the columns": {rowMajor(RealForwardChain, 1, 1000, 255), "src → s0: odd real rows 255;columns 17;→ dst: unfold"},
		"and so they do going back":              {rowMajor(RealInverseChain, 1, 1000, 255), "src → s0: unfold;columns 17;→ dst: odd real rows 255"},
		"a large factor makes them a matrix":     {rowMajor(RealForwardChain, 0, 19*47), "src → s0: pack;separate;twiddle the half rows;→ dst: mirror"},
		"as odd columns are":                     {inChannels(RealInverseChain, 225, 64), "src → s0: mirror;twiddle the half rows;separate;→ dst: pack"},
		"an odd cosine line takes a real FFT":    {rowMajor(cosine, 0, 3375), "lanes along the line;odd real rows 3375;lanes along the line"},
		"coprime factors spare it twiddles":      {inChannels(cosine, 7*47, 64), "no twiddles;separate;no twiddles"},
		"a lone line has small tables":           {rowMajor(cosine, 0, 4000), "small tables;untangle;small tables"},
		"rows take two vectors at a time":        {rowMajor(cosine, 1, 1000, 90), "transpose;to bins;4 vectors wide"},
		"only a side with gaps is gathered":      {with(rowMajor(cosine, 0, 1000), func(p *Problem) { p.Item[0].Src = 3 }), "src → s0: copy;→ dst: dct2"},
		"long odd rows go one after another":     {rowMajor(cosine, 1, 100, 1125), "for a real FFT;odd real rows 1125"},
		"but not for a prime to half fill lanes": {rowMajor(cosine, 1, 32, 3*337), "transpose;no twiddles"},
		"47 is padded, for a smaller core":       {inChannels(ComplexChain, 47, 64), "rader(47 by 96"},
		"stereo is taken apart":                  {inChannels(RealForwardChain, 2048, 2), "src → s0: deinterleave;rows 1024;untangle;→ dst: interleave"},
		"odd lines with gaps are copied to rows": {with(inChannels(RealForwardChain, 255, 3), func(p *Problem) { p.Batch = nil }), "src → s0: copy;odd real rows;→ dst: copy"},
		"and so are the spectra of colours":      {inChannels(RealInverseChain, 255, 3), "src → s0: deinterleave;odd real rows;→ dst: interleave"},
	} {
		for _, c := range cputest.All {
			hasWideVectors := c.Level == simd.AVX2 || c.Level == simd.AVX512
			if r := planned(test.problem, c).String(); hasWideVectors && !mentions(r, test.want) {
				t.Errorf("%s, for %v: got\n%v", name, c, r)
			}
		}
	}
}

func TestChannelsWithAGapAreNotTakenApart(t *testing.T) {
	twoOfThree := with(inChannels(RealForwardChain, 2048, 3), func(p *Problem) { p.Batch[0].Len = 2 })
	if r := planned(twoOfThree, cputest.Zen3).String(); strings.Contains(r, "interleave") {
		t.Errorf("the third channel would be overwritten by\n%v", r)
	}
}

func TestAwkwardLayoutsAreMadeDense(t *testing.T) {
	shortColours := func(chain *Chain, srcLen, dstLen int) *Problem {
		return with(inChannels(chain, 8, 3), func(p *Problem) { p.Batch = append(p.Batch, Axis{Len: 320, Src: 3 * srcLen, Dst: 3 * dstLen}) })
	}
	rows := func(n, step, srcPitch int) *Problem {
		return &Problem{Chain: ComplexChain, Item: []Axis{{Len: n, Src: step, Dst: 1}}, Batch: []Axis{{Len: 128, Src: srcPitch, Dst: n}}}
	}
	reversedBins := with(inChannels(RealInverseChain, 64, 32), func(p *Problem) { p.Batch[0].Src = -1 })
	padded := &Problem{
		Chain: NewChain(Complex, Complex, Resize{From: 2, To: 3, Kept: []Piece{{Len: 2}}}, Transform{Kind: DFT}),
		Item:  []Axis{{Len: 2, Src: 1, Dst: 1}}, Batch: []Axis{{Len: 2048, Src: 2, Dst: 3}},
	}
	for name, test := range map[string]struct {
		problem *Problem
		want    string // in order
	}{
		"short real lines take their channels into a lane": {shortColours(RealForwardChain, 8, 5), "src → s0: transpose;untangle;→ dst: transpose"},
		"and so they do going back":                        {shortColours(RealInverseChain, 5, 8), "src → s0: transpose;untangle;→ dst: transpose"},
		"reversed rows are turned round":                   {rows(2048, -1, 2048), "src → s0: copy;rows 2048"},
		"so are reversed columns of bins":                  {reversedBins, "src → s1: copy;s1 → s0: untangle"},
		"rows with gaps are gathered":                      {rows(2048, 2, 4096), "src → s0: copy;rows 2048"},
		"tiny items with gaps between them go in lanes":    {rows(3, 1, 6), "src → s0: copy;transpose;columns 3;→ dst: transpose"},
		"so do padded ones, in scratch that is cleared":    {padded, "zero;src → s0: copy;transpose;columns 3;→ dst: transpose"},
	} {
		for _, c := range cputest.All {
			hasWideVectors := c.Level == simd.AVX2 || c.Level == simd.AVX512
			if r := planned(test.problem, c).String(); hasWideVectors && !mentions(r, test.want) {
				t.Errorf("%s, for %v: got\n%v", name, c, r)
			}
		}
	}
}

func TestRealColumnsInMainMemoryGoInWideStrips(t *testing.T) {
	for columns, want := range map[int]string{1024: "for 1024, 32 at a time", 8192: "for 8192, 64 at a time"} {
		if r := planned(inChannels(RealForwardChain, 256, columns), cputest.Zen3).String(); !strings.Contains(r, want) {
			t.Errorf("%d columns: got\n%v", columns, r)
		}
	}
}

func TestAwkwardRealLinesAreTransposedByVectors(t *testing.T) {
	cosines := NewChain(Real, Real, Transform{Kind: RealToReal, Scale: 1, Bases: []Basis{{Family: Cosine, Type: 2}}})
	for name, problem := range map[string]*Problem{
		"columns become rows":       {Chain: RealForwardChain, Item: []Axis{{40, 512, 1}}, Batch: []Axis{{512, 1, 21}}},
		"rows become columns":       {Chain: RealInverseChain, Item: []Axis{{40, 1, 512}}, Batch: []Axis{{512, 21, 1}}},
		"three channels":            {Chain: RealForwardChain, Item: []Axis{{74, 3, 3}}, Batch: []Axis{{3, 1, 1}, {512, 3 * 74, 3 * 38}}},
		"short rows of a prime":     {Chain: RealForwardChain, Item: []Axis{{41, 1, 1}}, Batch: []Axis{{512, 41, 21}}},
		"odd lines in twos":         {Chain: RealForwardChain, Item: []Axis{{64, 1, 21}, {41, 64, 1}}},
		"long reversed channels":    {Chain: RealForwardChain, Item: []Axis{{400, 3, 3}}, Batch: []Axis{{3, -1, 1}, {512, 3 * 400, 3 * 201}}},
		"cosines across two others": {Chain: cosines, Item: []Axis{{40, 4096, 4096}}, Batch: []Axis{{64, 64, 1}, {64, 1, 64}}},
	} {
		for _, c := range cputest.All {
			if r := planned(problem, c); r.Kernels.Lanes > 1 && !strings.Contains(r.String(), "copy, transposing") {
				t.Errorf("%s: on %s the recipe is\n%v", name, c.Name, r)
			}
		}
	}
}

func TestLongRealChannelsGoAsRowsEvenInALargeBatch(t *testing.T) {
	for _, channels := range []int{3, 6} {
		problem := chained(Real, []int{64, 1024, channels}, Transform{Kind: RealDFT, Along: []int{1}})
		for _, c := range cputest.All {
			if r := planned(problem, c); r.Kernels.Lanes >= 4 && !strings.Contains(r.String(), "deinterleave channels") {
				t.Errorf("%d channels: on %s the recipe is\n%v", channels, c.Name, r)
			}
		}
	}
}

func TestTinyRealRowsGoSideBySideWhereVectorsAreWide(t *testing.T) {
	problem := &Problem{Chain: RealForwardChain, Item: []Axis{{512, 8, 5}, {8, 1, 1}}}
	for _, c := range cputest.All {
		if r := planned(problem, c); r.Kernels.Lanes == 4 && !strings.Contains(r.String(), "copy, transposing") {
			t.Errorf("on %s the recipe is\n%v", c.Name, r)
		}
	}
}

func TestPaddedChannelsOfRealsHaveEnoughItemsToBeTransposed(t *testing.T) {
	cosine := Transform{Kind: RealToReal, Along: []int{1}, Scale: 1, Bases: []Basis{{Family: Cosine, Type: 2}}}
	problem := chained(Real, []int{256, 1000, 3}, Resize{Dimension: 1, From: 1000, To: 1024, Kept: []Piece{{Len: 1000}}}, cosine)
	for _, c := range cputest.All {
		if r := planned(problem, c); r.Kernels.Lanes > 1 && !strings.Contains(r.String(), ": transpose") {
			t.Errorf("on %s the recipe is\n%v", c.Name, r)
		}
	}
}

func TestShortRunsOfTinyItemsAreGatheredIntoLongOnes(t *testing.T) {
	problem := &Problem{Chain: RealForwardChain, Item: []Axis{{4, 1, 1}}, Batch: []Axis{{9, 4, 3}, {8, 16 * 36, 27}, {16, 36, 8 * 27}}}
	for _, c := range cputest.All {
		if text := planned(problem, c).String(); !mentions(text, "src → s0: copy") || strings.Contains(text, " 9 at a time") {
			t.Errorf("on %s the recipe is\n%v", c.Name, text)
		}
	}
}
