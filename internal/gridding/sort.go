package gridding

// A counting sort into bins. Each worker takes one part of the caller's points. The sort is stable, so its result does not depend on the parts.

import (
	"cmp"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
)

// A part is some of the caller's points, once they are located.
type part[F float, P places[F]] struct {
	first  int
	keys   []key
	places []P
	bins   []int32 // its count in each, and later where its next point goes
	err    error
}

func (s *sorted[F, P]) sort(coordinates []Coordinates, workers int) (err error) {
	var locators []locator
	for i, c := range coordinates {
		locators = append(locators, s.newLocator(s.firstAxis()+i, c))
	}
	const cyclesPerPoint = 30
	bins := s.binCount()
	workers = WorkersFor(cyclesPerPoint*float64(s.Points), workers)
	parts := make([]part[F, P], max(1, min(workers, s.Points/bins))) // more would spend their time on counts

	placesAt, binsAt := 8*s.Points, s.Points*s.pointBytes()
	refusal := engine.RunTasks(1, 1, binsAt+4*bins*len(parts), func(_ int, scratch unsafe.Pointer) {
		keys := unsafe.Slice((*key)(scratch), s.Points)
		places := unsafe.Slice((*P)(unsafe.Add(scratch, placesAt)), s.Points)
		counts := unsafe.Slice((*int32)(unsafe.Add(scratch, binsAt)), bins*len(parts))
		start := func(i int) int { return int(int64(s.Points) * int64(i) / int64(len(parts))) }
		for i := range parts {
			first, end := start(i), start(i+1)
			parts[i] = part[F, P]{first: first, keys: keys[first:end], places: places[first:end], bins: counts[i*bins:][:bins]}
		}
		err = s.sortParts(parts, locators)
	})
	return cmp.Or(refusal, err)
}

func (s *sorted[F, P]) sortParts(parts []part[F, P], locators []locator) error {
	err := engine.RunTasks(len(parts), len(parts), 0, func(i int, _ unsafe.Pointer) { parts[i].err = parts[i].count(locators) })
	for i := range parts {
		err = cmp.Or(err, parts[i].err)
	}
	if err != nil {
		return err
	}
	s.layOutSlabs(parts)
	err = engine.RunTasks(len(parts), len(parts), 0, func(i int, _ unsafe.Pointer) { parts[i].scatter(s.points) })
	if err != nil {
		return err
	}
	return engine.RunTasks(len(s.slabs), len(parts), 0, func(i int, _ unsafe.Pointer) { s.keepCrowds(&s.slabs[i]) })
}

// count locates a part's points, and counts those in each bin.
func (p *part[F, P]) count(locators []locator) error {
	const atOnce = 512 // which stay in the first-level cache from axis to axis
	bins := p.bins
	clear(bins)
	for done := 0; done < len(p.keys); {
		keys := p.keys[done:][:min(atOnce, len(p.keys)-done)]
		clear(keys)
		for i := range locators {
			if err := locate[F](&locators[i], keys, p.places[done:], p.first+done); err != nil {
				return err
			}
		}
		for _, k := range keys {
			bins[k.bin()]++
		}
		done += len(keys)
	}
	return nil
}

// layOutSlabs turns the counts into places, in the order in which the slabs are visited.
func (s *sorted[F, P]) layOutSlabs(parts []part[F, P]) {
	crowded, taken := s.termsPerCarry(), 0
	s.slabs = make([]slab, s.tileCount()*s.slabsPerTile())
	for i := range s.slabs {
		own := &s.slabs[i]
		own.start = taken
		for bin, end := s.binsOf(i); bin < end; bin++ {
			start := taken
			for j := range parts {
				count := int(parts[j].bins[bin])
				parts[j].bins[bin] = int32(taken)
				taken += count
			}
			if taken-start > crowded {
				own.crowds = append(own.crowds, span{start, taken})
			}
		}
		own.end = taken
	}
}

func (p *part[F, P]) scatter(points []point[F, P]) {
	next, places, first := p.bins, p.places[:len(p.keys)], p.first
	for i, k := range p.keys {
		at := next[k.bin()]
		next[k.bin()] = at + 1
		own := &points[at]
		own.Cell = k.cell()
		own.Index = uint32(first + i)
		own.places = places[i]
	}
}
