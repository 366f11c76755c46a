package engine

import (
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A LeafTimer counts the runs of one leaf, and their time summed over all workers.
type LeafTimer struct {
	*recipe.Leaf
	Arithmetic        float64 // vector instructions in one run
	Runs, Nanoseconds atomic.Int64
}

// Profiled builds a transform of its own, which reads the clock around each leaf. Others pay nothing for that.
func Profiled(r *recipe.Recipe, host cpu.Description, limit int64) (t *Transform, timers []*LeafTimer, err error) {
	defer Recover(&err)
	epoch := time.Now()
	wrap := func(leaf *recipe.Leaf, p program) program {
		timer := &LeafTimer{Leaf: leaf}
		timers = append(timers, timer)
		p.visit(1, func(s *statement, bodies float64) { timer.Arithmetic += bodies * float64(s.kernel.Arithmetic) })
		start := goStatement(place{}, place{}, func(_, _ unsafe.Pointer) {
			timer.Runs.Add(1)
			timer.Nanoseconds.Add(-int64(time.Since(epoch)))
		})
		stop := goStatement(place{}, place{}, func(_, _ unsafe.Pointer) { timer.Nanoseconds.Add(int64(time.Since(epoch))) })
		return slices.Concat(program{start}, p, program{stop})
	}
	c := newCompiler(r, host)
	c.wrap = wrap
	t, err = c.compile(limit)
	return t, timers, err
}
