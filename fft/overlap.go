package fft

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cause"
)

// checkDistinct requires each stride of a destination to exceed the span of all
// smaller ones. That is sufficient for distinct elements, and holds for every
// view made by slicing, reversing or permuting a dense array.
func checkDistinct(v dlpack.View) error {
	for i := range v.Rank() {
		stride, span := abs(v.Stride(i)), 0
		for j := range v.Rank() {
			if j != i && abs(v.Stride(j)) <= stride {
				span += abs(v.Stride(j)) * (v.Len(j) - 1)
			}
		}
		if v.Len(i) > 1 && stride <= span {
			return fmt.Errorf("%w: destination axis %d, with stride %d, runs into other destination elements", ErrOverlap, i, v.Stride(i))
		}
	}
	return nil
}

// sameView reports whether two views of one shape and dtype have their elements in the same places.
func sameView(a, b dlpack.View) bool {
	if a.Data() != b.Data() {
		return false
	}
	for i := range a.Rank() {
		if a.Len(i) > 1 && a.Stride(i) != b.Stride(i) {
			return false
		}
	}
	return true
}

// sameRows reports whether each contiguous row of reals starts where its
// contiguous spectrum does, as in FFTW's in-place layout.
func sameRows(reals, spectrum dlpack.View, halved int) bool {
	if reals.Data() != spectrum.Data() {
		return false
	}
	for i := range reals.Rank() {
		switch r, c := reals.Stride(i), spectrum.Stride(i); {
		case reals.Len(i) == 1:
		case i == halved && (r != 1 || c != 1), i != halved && r != 2*c:
			return false
		}
	}
	return true
}

// checkApart requires that a destination shares no byte with an input, and
// otherwise states the rule that is broken.
func checkApart(dst, input dlpack.View, role string, broken *rule) error {
	var dstBuffer, inputBuffer [usualRank]extent
	switch meet, decided := overlap(regionOf(dst, dstBuffer[:0]), regionOf(input, inputBuffer[:0])); {
	case meet:
		return sharingError(role, broken)
	case !decided:
		return fmt.Errorf("%w: destination and %s interleave too intricately to prove them disjoint", ErrOverlap, role)
	}
	return nil
}

// A rule is what memory that is shared breaks. Its text may mention a term.
type rule struct {
	text  string
	terms []any
}

var (
	sameViewRule   = &rule{text: " but are not the same view"}
	sameSliceRule  = &rule{" but are not the same %s", []any{cause.Slice}}
	paddedRule     = &rule{text: " but are not views of the same contiguous rows, padded to n/2+1 complex elements"}
	realSlicesRule = &rule{"; use %s for that", []any{cause.RealInPlace}}
	bankRule       = &rule{text: ", which a bank does not allow"}
	responseRule   = &rule{text: ", so the response would be overwritten"}
	convolveRule   = &rule{text: ", and convolution does not work in place"}
)

func sharingError(role string, broken *rule) error {
	return cause.Errorf("%w: destination and %s share memory"+broken.text, append([]any{ErrOverlap, role}, broken.terms...)...)
}

// region is the memory of a view.
type region struct {
	start       uintptr // of element (0, 0, ...)
	elementSize int
	axes        []extent
}

// extent is an axis of a region, with its stride in bytes.
type extent struct{ len, stride int }

// regionOf relies on dlpack, which refuses views whose span in bytes overflows an int.
func regionOf(v dlpack.View, axes []extent) region {
	size := int(v.DType().Bits / 8)
	for i := range v.Rank() {
		if n := v.Len(i); n > 1 {
			axes = append(axes, extent{n, v.Stride(i) * size})
		}
	}
	return region{uintptr(v.Data()), size, axes}
}

// ends gives the addresses of the lowest and the highest byte.
func (r region) ends() (low, high uintptr) {
	low, high = r.start, r.start+uintptr(r.elementSize-1)
	for _, a := range r.axes {
		reach := (a.len - 1) * a.stride
		low, high = low+uintptr(min(reach, 0)), high+uintptr(max(reach, 0))
	}
	return low, high
}

const (
	// searchBudget bounds the overlap search, which is NP-hard in general. Planes,
	// channels and tiles of one array take a few steps; all of it takes about a millisecond.
	searchBudget = 1 << 16
)

// overlap reports whether two aligned regions share a byte.
//
// Count a's indices up from its lowest word and b's down from its highest. Two
// elements then meet when Σ |stride|·index, over the axes of both, falls short of
// the distance between those two ends by no more than the elements' other words.
func overlap(a, b region) (meet, decided bool) {
	aLow, aHigh := a.ends()
	bLow, bHigh := b.ends()
	if aHigh < bLow || bHigh < aLow {
		return false, true
	}
	var buffer [2 * usualRank]term
	wordSize := min(4, a.elementSize, b.elementSize) // every aligned address, size and stride is a whole number of words
	terms, budget := termsOf(a, b, wordSize, buffer[:0]), searchBudget
	distance := int64((bHigh - aLow) / uintptr(wordSize))
	for short := range int64((a.elementSize+b.elementSize)/wordSize - 1) {
		if reaches(terms, distance-short, &budget) {
			return true, true
		}
	}
	return false, budget >= 0
}

// term stands for stride·i, with 0 ≤ i ≤ last.
type term struct {
	stride, last int64
	span, gcd    int64 // of this term and all smaller ones
}

// termsOf lists the axes of both regions by rising stride, in words. A term that
// only extends the gapless run of the one before is folded into it.
func termsOf(a, b region, wordSize int, terms []term) []term {
	for _, axes := range [...][]extent{a.axes, b.axes} {
		for _, e := range axes {
			if e.stride != 0 {
				terms = append(terms, term{stride: int64(abs(e.stride) / wordSize), last: int64(e.len - 1)})
			}
		}
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(a.stride, b.stride) })

	folded := terms[:0]
	var span, divisor int64
	for _, t := range terms {
		span += t.stride * t.last
		divisor = gcd(divisor, t.stride)
		if n := len(folded) - 1; n >= 0 {
			run := folded[n]
			extendsRun := t.stride%run.stride == 0 && t.stride/run.stride <= run.last+1
			if extendsRun {
				t = term{stride: run.stride, last: run.last + t.stride/run.stride*t.last}
				folded = folded[:n]
			}
		}
		t.span, t.gcd = span, divisor
		folded = append(folded, t)
	}
	return folded
}

// reaches reports whether the terms can sum to target. A false answer means
// nothing once the budget is negative.
func reaches(terms []term, target int64, budget *int) bool {
	if len(terms) == 0 {
		return target == 0
	}
	top, rest := terms[len(terms)-1], terms[:len(terms)-1]
	if target < 0 || target > top.span || target%top.gcd != 0 {
		return false
	}
	restSpan := top.span - top.stride*top.last
	for i := min(top.last, target/top.stride); i >= 0 && target-i*top.stride <= restSpan; i-- {
		if *budget--; *budget < 0 {
			return false
		}
		if reaches(rest, target-i*top.stride, budget) {
			return true
		}
	}
	return false
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func abs(x int) int { return max(x, -x) }
