// Package cache keeps built transforms, so that a call plans a problem only the first time.
package cache

import (
	"container/list"
	"math/bits"
	"sync"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/tuning"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// DefaultLimit is the default limit on the bytes of cached transforms: 256 MiB, or 64 MiB on a 32-bit machine.
const DefaultLimit = 64 << 20 << (bits.UintSize / 64 * 2)

type entry struct {
	problem   *plan.Problem
	level     simd.Level
	hash      uint64
	transform *engine.Transform
	basis     tuning.Basis
	usage     *engine.Usage // nil unless it is oversized
}

func (e *entry) serves(p *plan.Problem, level simd.Level, limit int64) bool {
	return e != nil && e.level == level && e.problem.Equal(p) && e.basis.Holds(limit)
}

var cache = struct {
	sync.Mutex
	entries      map[uint64]*list.Element // by hash; of two problems with one hash, the later displaces the other
	recent       list.List                // of *entry, last used first
	bytes, limit int64
	hits, misses int64

	limitIsSet bool
	oversized  *entry // see oversized.go
}{limit: DefaultLimit, entries: map[uint64]*list.Element{}}

// Lookup returns the transform for a problem, building it unless it is cached.
// It refuses one whose tables and scratch for one worker would pass limit bytes.
func Lookup(p *plan.Problem, level simd.Level, limit int64) (*engine.Transform, error) {
	if t := cached(p, level, limit); t != nil {
		return t, t.CheckLimit(limit)
	}
	own := p.Clone()
	t, basis, err := tuning.Build(own, level, limit)
	if err != nil {
		return nil, err
	}
	remember(&entry{problem: own, level: level, hash: hashOf(p, level), transform: t, basis: basis})
	return t, nil
}

func hashOf(p *plan.Problem, level simd.Level) uint64 { return p.Hash() + uint64(level) }

func cached(p *plan.Problem, level simd.Level, limit int64) *engine.Transform {
	cache.Lock()
	defer cache.Unlock()
	if latest := cache.recent.Front(); serves(latest, p, level, limit) { // a call is most often like the last
		cache.hits++
		return latest.Value.(*entry).transform
	}
	if found := cache.entries[hashOf(p, level)]; serves(found, p, level, limit) {
		cache.hits++
		cache.recent.MoveToFront(found)
		return found.Value.(*entry).transform
	}
	if cache.oversized.serves(p, level, limit) {
		cache.hits++
		cache.oversized.usage.Touch()
		return cache.oversized.transform
	}
	cache.misses++
	return nil
}

func serves(e *list.Element, p *plan.Problem, level simd.Level, limit int64) bool {
	return e != nil && e.Value.(*entry).serves(p, level, limit)
}

func remember(e *entry) {
	cache.Lock()
	defer cache.Unlock()
	if old := cache.entries[e.hash]; old != nil {
		evict(old)
	}
	if e.transform.HeldBytes() <= cache.limit {
		cache.entries[e.hash] = cache.recent.PushFront(e)
		cache.bytes += e.transform.HeldBytes()
		evictToLimit()
	} else if !cache.limitIsSet {
		keepOversized(e)
	}
}

// evictToLimit drops the transforms that were used longest ago. The cache must be locked.
func evictToLimit() {
	for cache.bytes > cache.limit {
		evict(cache.recent.Back())
	}
}

func evict(e *list.Element) {
	gone := cache.recent.Remove(e).(*entry)
	delete(cache.entries, gone.hash)
	cache.bytes -= gone.transform.HeldBytes()
}

// SetLimit bounds the cached transforms from now on. The limit must not be negative.
func SetLimit(bytes int64) {
	cache.Lock()
	defer cache.Unlock()
	cache.limit = bytes
	cache.limitIsSet = true
	cache.oversized = nil
	evictToLimit()
}

// Info has the fields of fft.CacheInfo.
type Info struct {
	Plans                      int
	Bytes, Limit, ScratchBytes int64
	Hits, Misses               int64
}

// Inspect describes the cache and the idle scratch.
func Inspect() Info {
	scratch := engine.IdleScratchBytes()
	cache.Lock()
	defer cache.Unlock()
	info := Info{len(cache.entries), cache.bytes, cache.limit, int64(scratch), cache.hits, cache.misses}
	if e := cache.oversized; e != nil {
		info.Plans++
		info.Bytes += e.transform.HeldBytes()
	}
	return info
}

// Clear lets go of the cached transforms and of idle scratch, and restarts the counts.
// Unless that is little, the system has their memory back when it returns.
func Clear() {
	const littleBytes = 1 << 20 // not worth a collection
	engine.DropIdleScratch()
	engine.ForgetTables()
	solver.ForgetFacts()
	cache.Lock()
	dropped := cache.bytes
	cache.entries = map[uint64]*list.Element{}
	cache.oversized = nil
	cache.bytes = 0
	cache.hits, cache.misses = 0, 0
	cache.recent.Init()
	cache.Unlock()
	if mapped, _ := pages.Mapped(); dropped+mapped > littleBytes {
		pages.Reclaim()
	}
}
