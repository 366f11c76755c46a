package fft

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/plan"
)

// checkSelfOverlap requires each destination stride to exceed the span of all
// smaller ones. That is sufficient for distinct elements, and holds for every
// view made by slicing, reversing or permuting a dense array.
func checkSelfOverlap(all []plan.Axis) error {
	for i, a := range all {
		if a.Len == 1 {
			continue
		}
		stride, span := abs(a.Dst), 0
		for j, b := range all {
			if j != i && abs(b.Dst) <= stride {
				span += abs(b.Dst) * (b.Len - 1)
			}
		}
		if stride <= span {
			return fmt.Errorf("%w: destination axis %d, with stride %d, runs into other destination elements",
				ErrOverlap, i, a.Dst)
		}
	}
	return nil
}

// searchBudget bounds the overlap search, which is NP-hard in general. Planes,
// channels and tiles of one array take a few steps; all of it takes about a millisecond.
const searchBudget = 1 << 16

// checkDisjoint accepts two views that are the same or share no byte.
//
// Count the destination's indices up from its lowest element and the source's
// down from its highest. Two elements then coincide when Σ |stride|·index, over
// the axes of both views, equals the distance between those two ends.
func checkDisjoint(dst, src uintptr, all []plan.Axis, elementSize int) error {
	if dst == src && !slices.ContainsFunc(all, func(a plan.Axis) bool { return a.Src != a.Dst }) {
		return nil
	}
	size := uintptr(elementSize)
	dstLow, dstHigh, srcLow, srcHigh := dst, dst, src, src
	for _, a := range all {
		dstReach, srcReach := (a.Len-1)*a.Dst*elementSize, (a.Len-1)*a.Src*elementSize
		dstLow, dstHigh = dstLow+uintptr(min(dstReach, 0)), dstHigh+uintptr(max(dstReach, 0))
		srcLow, srcHigh = srcLow+uintptr(min(srcReach, 0)), srcHigh+uintptr(max(srcReach, 0))
	}
	if dstHigh+size-1 < srcLow || srcHigh+size-1 < dstLow {
		return nil
	}

	var buffer [2 * usualRank]term
	terms, budget := termsOf(all, buffer[:0]), searchBudget
	// Views that are half an element apart meet at either neighbouring distance.
	above := int64((srcHigh + size - 1 - dstLow) / size)
	meet := reaches(terms, above, &budget)
	if (srcHigh-dstLow)%size != 0 {
		meet = meet || reaches(terms, above-1, &budget)
	}
	switch {
	case meet:
		return fmt.Errorf("%w: destination and source share memory but are not the same view", ErrOverlap)
	case budget < 0:
		return fmt.Errorf("%w: destination and source interleave too intricately to prove them disjoint", ErrOverlap)
	}
	return nil
}

// term stands for stride·i, with 0 ≤ i ≤ last.
type term struct {
	stride, last int64
	span, gcd    int64 // of this term and all smaller ones
}

// termsOf lists the axes of both views by rising stride. A term that only
// extends the gapless run of the one before is folded into it.
func termsOf(all []plan.Axis, terms []term) []term {
	for _, a := range all {
		for _, stride := range [...]int{a.Dst, a.Src} {
			if stride != 0 {
				terms = append(terms, term{stride: int64(abs(stride)), last: int64(a.Len - 1)})
			}
		}
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(a.stride, b.stride) })

	folded := terms[:0]
	var span, divisor int64
	for _, t := range terms {
		span, divisor = span+t.stride*t.last, gcd(divisor, t.stride)
		if n := len(folded) - 1; n >= 0 {
			if run := folded[n]; t.stride%run.stride == 0 && t.stride/run.stride <= run.last+1 {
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
