package engine

import (
	"container/list"
	"math/bits"
	"sync"

	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// CacheCap is the default limit on the bytes of cached transforms: 256 MiB, or 64 MiB on a 32-bit machine.
const CacheCap = 64 << 20 << (bits.UintSize / 64 * 2)

type cacheEntry struct {
	problem   *plan.Problem
	level     simd.Level
	hash      uint64
	transform *Transform
	basis     basis
}

func (e *cacheEntry) serves(p *plan.Problem, level simd.Level, limit int64) bool {
	return e != nil && e.level == level && e.problem.Equal(p) && e.basis.holds(limit)
}

var cache = struct {
	sync.Mutex
	entries      map[uint64]*list.Element // by hash; of two problems with one hash, the later displaces the other
	recent       list.List                // of *cacheEntry, last used first
	bytes, limit int64
	hits, misses int64

	limitIsSet bool
	oversized  *cacheEntry // see oversized.go
}{limit: CacheCap, entries: map[uint64]*list.Element{}}

// Lookup returns the transform for a problem, building it unless it is cached.
// It refuses one whose tables and scratch for one worker would pass limit bytes.
func Lookup(p *plan.Problem, level simd.Level, limit int64) (*Transform, error) {
	if t := cached(p, level, limit); t != nil {
		return t, t.within(limit)
	}
	e := &cacheEntry{problem: p.Clone(), level: level, hash: hashOf(p, level)}
	var err error
	if e.transform, e.basis, err = buildAsKnown(e.problem, level, limit); err == nil {
		remember(e)
	}
	return e.transform, err
}

func hashOf(p *plan.Problem, level simd.Level) uint64 { return p.Hash() + uint64(level) }

func cached(p *plan.Problem, level simd.Level, limit int64) *Transform {
	cache.Lock()
	defer cache.Unlock()
	serves := func(e *list.Element) bool { return e != nil && e.Value.(*cacheEntry).serves(p, level, limit) }
	found := cache.recent.Front() // a call is most often like the last
	if !serves(found) {
		if found = cache.entries[hashOf(p, level)]; !serves(found) {
			if cache.oversized.serves(p, level, limit) {
				cache.hits++
				cache.oversized.transform.usage.touch()
				return cache.oversized.transform
			}
			cache.misses++
			return nil
		}
		cache.recent.MoveToFront(found)
	}
	cache.hits++
	return found.Value.(*cacheEntry).transform
}

func remember(e *cacheEntry) {
	cache.Lock()
	defer cache.Unlock()
	if old := cache.entries[e.hash]; old != nil {
		evict(old)
	}
	if e.transform.heldBytes <= cache.limit {
		cache.entries[e.hash] = cache.recent.PushFront(e)
		cache.bytes += e.transform.heldBytes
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
	gone := cache.recent.Remove(e).(*cacheEntry)
	delete(cache.entries, gone.hash)
	cache.bytes -= gone.transform.heldBytes
}

// SetCacheLimit bounds the cached transforms from now on. The limit must not be negative.
func SetCacheLimit(bytes int64) {
	cache.Lock()
	defer cache.Unlock()
	cache.limit, cache.limitIsSet, cache.oversized = bytes, true, nil
	evictToLimit()
}

// CacheInfo has the fields of fft.CacheInfo.
type CacheInfo struct {
	Plans                      int
	Bytes, Limit, ScratchBytes int64
	Hits, Misses               int64
}

// InspectCache describes the cache and the idle scratch.
func InspectCache() CacheInfo {
	scratch := idleScratchBytes()
	cache.Lock()
	defer cache.Unlock()
	info := CacheInfo{len(cache.entries), cache.bytes, cache.limit, int64(scratch), cache.hits, cache.misses}
	if e := cache.oversized; e != nil {
		info.Plans, info.Bytes = info.Plans+1, info.Bytes+e.transform.heldBytes
	}
	return info
}

// EmptyCache lets go of the cached transforms and of idle scratch, and restarts the counts.
// Unless that is little, the system has their memory back when it returns.
func EmptyCache() {
	const littleBytes = 1 << 20 // not worth a collection
	dropIdleScratch()
	cache.Lock()
	dropped := cache.bytes
	cache.entries, cache.oversized = map[uint64]*list.Element{}, nil
	cache.bytes, cache.hits, cache.misses = 0, 0, 0
	cache.recent.Init()
	cache.Unlock()
	if mapped, _ := pages.Mapped(); dropped+mapped > littleBytes {
		pages.Reclaim()
	}
}
