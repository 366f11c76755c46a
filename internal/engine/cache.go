package engine

import (
	"container/list"
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/simd"
)

// CacheCap is the default limit on the bytes of cached transforms: 256 MiB, or 64 MiB on a 32-bit machine.
const CacheCap = 64 << 20 << (bits.UintSize / 64 * 2)

type cacheEntry struct {
	key       string
	transform *Transform
	basis     *basis
}

var cache = struct {
	sync.Mutex
	entries      map[string]*list.Element
	recent       list.List // of cacheEntry, last used first
	bytes, limit int64
	hits, misses int64

	// Until the user sets a limit, the transform built last stays even if it is larger than that.
	limitIsSet bool
	oversized  cacheEntry
}{limit: CacheCap, entries: map[string]*list.Element{}}

// Lookup returns the transform for a problem, building it unless it is cached.
// It refuses one whose tables and scratch for one worker would pass limit bytes.
func Lookup(p *planner.Problem, level simd.Level, limit int64) (*Transform, error) {
	var room [256]byte
	key := appendKey(room[:0], p, level)
	if t := cached(key, limit); t != nil {
		return t, t.within(limit)
	}
	t, from, err := buildAsKnown(p.Clone(), level, limit)
	if err == nil {
		remember(cacheEntry{string(key), t, &from})
	}
	return t, err
}

func appendKey(key []byte, p *planner.Problem, level simd.Level) []byte {
	flags := byte(level)
	for _, set := range [...]bool{p.Double, p.Overwrite, p.Prepared} {
		if flags <<= 1; set {
			flags |= 1
		}
	}
	key = append(key, flags, byte(p.Source), byte(len(p.Item)), byte(len(p.Batch)))
	key = appendAxes(appendAxes(append(key, p.Name...), p.Item), p.Batch)
	return appendAxes(key, []axis{p.Repeat, p.Bank})
}

func appendAxes(key []byte, axes []axis) []byte {
	for i := range axes {
		a := &axes[i]
		key = binary.AppendVarint(binary.AppendVarint(key, int64(a.Len)), int64(a.Operand))
		key = binary.AppendVarint(binary.AppendVarint(key, int64(a.Src)), int64(a.Dst))
	}
	return key
}

func cached(key []byte, limit int64) *Transform {
	cache.Lock()
	defer cache.Unlock()
	e := cache.entries[string(key)]
	if e != nil && !e.Value.(cacheEntry).basis.holds(limit) {
		evict(e)
		e = nil
	}
	if e == nil && cache.oversized.key == string(key) && cache.oversized.basis.holds(limit) {
		cache.hits++
		return cache.oversized.transform
	}
	if e == nil {
		cache.misses++
		return nil
	}
	cache.hits++
	cache.recent.MoveToFront(e)
	return e.Value.(cacheEntry).transform
}

func remember(e cacheEntry) {
	key, t := e.key, e.transform
	cache.Lock()
	defer cache.Unlock()
	if cache.oversized = (cacheEntry{}); t.heldBytes > cache.limit && !cache.limitIsSet {
		cache.oversized = e
	}
	if t.heldBytes > cache.limit || cache.entries[key] != nil {
		return
	}
	cache.entries[key] = cache.recent.PushFront(e)
	cache.bytes += t.heldBytes
	evictToLimit()
}

// evictToLimit drops the transforms that were used longest ago. The cache must be locked.
func evictToLimit() {
	for cache.bytes > cache.limit {
		evict(cache.recent.Back())
	}
}

func evict(e *list.Element) {
	gone := cache.recent.Remove(e).(cacheEntry)
	delete(cache.entries, gone.key)
	cache.bytes -= gone.transform.heldBytes
}

// SetCacheLimit bounds the cached transforms from now on. The limit must not be negative.
func SetCacheLimit(bytes int64) {
	cache.Lock()
	defer cache.Unlock()
	cache.limit, cache.limitIsSet, cache.oversized = bytes, true, cacheEntry{}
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
	idle.Lock()
	scratch := idle.bytes
	idle.Unlock()
	cache.Lock()
	defer cache.Unlock()
	info := CacheInfo{len(cache.entries), cache.bytes, cache.limit, int64(scratch), cache.hits, cache.misses}
	if t := cache.oversized.transform; t != nil {
		info.Plans, info.Bytes = info.Plans+1, info.Bytes+t.heldBytes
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
	cache.entries, cache.oversized = map[string]*list.Element{}, cacheEntry{}
	cache.bytes, cache.hits, cache.misses = 0, 0, 0
	cache.recent.Init()
	cache.Unlock()
	if mapped, _ := pages.Mapped(); dropped+mapped > littleBytes {
		pages.Reclaim()
	}
}
