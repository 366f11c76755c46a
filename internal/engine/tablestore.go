package engine

// Transforms share their tables: both directions of a cosine transform, for example,
// or all the lengths that Bluestein's algorithm pads to the same one.

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/pages"
)

// A filledTable is the memory of one copy of a table. It lasts until all its users have freed it, or none is reachable.
type filledTable struct {
	key   tableKey
	block *pages.Block
	users int // guarded by store

	complete func() // if not nil, it must be called before the table is read, and may be called again
}

type tableKey struct {
	kernels   *kernel.Set
	name      string
	direction int
}

// store finds the tables that exist, and keeps none alive.
var store = struct {
	sync.Mutex
	tables  map[tableKey]weak.Pointer[filledTable]
	pruneAt int // the size at which to drop the entries of tables that are gone
}{tables: map[tableKey]weak.Pointer[filledTable]{}}

// ForgetTables lets go of all that is kept to make tables quickly. Transforms keep their own.
func ForgetTables() {
	dropKeptLines()
	store.Lock()
	defer store.Unlock()
	store.tables = map[tableKey]weak.Pointer[filledTable]{}
	store.pruneAt = 0
}

// A tableSet is the tables that one transform uses.
type tableSet []*filledTable

// Free gives back those that no other transform uses, without waiting for the collector.
func (s *tableSet) Free() {
	store.Lock()
	defer store.Unlock()
	for _, t := range *s {
		t.users--
		if t.users == 0 {
			delete(store.tables, t.key)
			t.block.Free()
		}
	}
	*s = nil
}

// complete fills the copies that were left for a reversed call.
func (s tableSet) complete() {
	for _, t := range s {
		if t.complete != nil {
			t.complete()
		}
	}
}

// fillTables gives memory to all that were declared. Those that take the most
// working memory go first, while the others do not yet add to the peak.
func (c *compiler) fillTables() (tableSet, error) {
	names := slices.SortedFunc(maps.Keys(c.tables), func(a, b string) int {
		return cmp.Compare(c.tables[b].workingBytes, c.tables[a].workingBytes)
	})
	set := make(tableSet, 0, 2*len(names))
	for _, name := range names {
		if err := set.add(c.kernels, name, c.tables[name]); err != nil {
			set.Free()
			return nil, err
		}
	}
	c.tables = nil // a shared table that is still to be filled keeps the compiler alive
	return set, nil
}

// add finds the copies of a table that exist, and makes the others.
func (s *tableSet) add(kernels *kernel.Set, name string, t *table) error {
	var toFill [2]unsafe.Pointer
	var fresh []*filledTable
	for direction, need := range t.copies {
		if need == never {
			continue
		}
		key := tableKey{kernels, name, direction}
		filled := findTable(key)
		if filled == nil {
			block, err := Allocate(int(t.bytes), "tables")
			if err != nil {
				return err
			}
			filled = &filledTable{key: key, block: block, users: 1}
			fresh = append(fresh, filled)
			if need == onReversal {
				filled.complete = fillLater(t.fill, direction, block.Data)
			} else {
				block.Prefault()
				toFill[direction] = block.Data
			}
		} else if need == atOnce && filled.complete != nil {
			filled.complete()
		}
		*s = append(*s, filled)
		t.data[direction] = filled.block.Data
	}
	if !t.isDirected {
		t.data[1] = t.data[0]
	}
	if toFill != ([2]unsafe.Pointer{}) {
		if err := t.fill(toFill); err != nil {
			return err
		}
	}
	t.fill = nil
	for _, filled := range fresh {
		storeTable(filled)
	}
	return nil
}

// fillLater is for a table that takes no working memory, and so cannot fail.
func fillLater(fill func([2]unsafe.Pointer) error, direction int, data unsafe.Pointer) func() {
	return sync.OnceFunc(func() {
		var at [2]unsafe.Pointer
		at[direction] = data
		_ = fill(at)
	})
}

// findTable counts the caller as a user. It gives nil if there is no such table.
func findTable(key tableKey) *filledTable {
	store.Lock()
	defer store.Unlock()
	t := store.tables[key].Value()
	if t != nil {
		t.users++
	}
	return t
}

func storeTable(t *filledTable) {
	const fewEntries = 64
	store.Lock()
	defer store.Unlock()
	if len(store.tables) >= store.pruneAt {
		maps.DeleteFunc(store.tables, func(_ tableKey, p weak.Pointer[filledTable]) bool { return p.Value() == nil })
		store.pruneAt = 2*len(store.tables) + fewEntries
	}
	store.tables[t.key] = weak.Make(t)
}
