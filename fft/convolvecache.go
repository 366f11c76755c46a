package fft

import (
	"encoding/binary"
	"sync"

	"github.com/dlfft/dlfft/dlpack"
)

// Choosing a method takes longer than a small convolution does, so recent ones are kept. They are
// a few hundred bytes each. Their recipes and tables are in the cache of plans, like all others.

const (
	mostRecentMethods = 256
	usualKeyBytes     = 128
)

type methodCache struct {
	mu    sync.Mutex
	byKey map[string]*method
}

var recentMethods = methodCache{byKey: map[string]*method{}}

// convolutionKey appends all that a method and the checks before it depend on. The views have one dtype.
func convolutionKey(key []byte, views [3]dlpack.View, axes []int, mode Mode, s settings) []byte {
	add := func(numbers ...int) {
		for _, n := range numbers {
			key = binary.AppendVarint(key, int64(n))
		}
	}
	flag := func(isSet bool) int {
		if isSet {
			return 1
		}
		return 0
	}
	dtype := views[0].DType()
	add(int(dtype.Code), int(dtype.Bits), int(mode), int(s.edge), int(s.level), flag(s.correlate), flag(axes == nil))
	key = binary.AppendVarint(key, s.limit)
	for _, v := range views {
		add(v.Rank())
		for i := range v.Rank() {
			add(v.Len(i), v.Stride(i))
		}
	}
	add(axes...)
	return key
}

func (c *methodCache) find(key []byte) *method {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byKey[string(key)]
}

func (c *methodCache) add(key []byte, m *method) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.byKey) == mostRecentMethods {
		clear(c.byKey)
	}
	c.byKey[string(key)] = m
}
