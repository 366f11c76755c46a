package fft

import (
	"fmt"
	"sync"

	"github.com/dlfft/dlfft/plan"
)

// trigAxes is the axes and kinds of a call, as they were given. The axes have been checked.
type trigAxes struct {
	rank  int
	axes  []int
	kinds []Kind
}

// chain checks the kinds, and gives the chain for a problem's transformed axes.
func (t trigAxes) chain(p *plan.Problem, s *settings, dir direction) (*plan.Chain, error) {
	if len(t.kinds) != 1 && len(t.kinds) != len(p.Item) {
		return nil, fmt.Errorf("%w: %d kinds for %d axes; give one for all, or one for each", ErrAxes, len(t.kinds), len(p.Item))
	}
	key := trigKey{power: s.norm.power(dir), orthogonal: s.orthogonal == orthogonalOn || s.orthogonal == orthogonalWithNorm && s.norm == NormOrtho}
	chosen, _ := selectFor(p.Chain, t.axes, t.rank)
	for i := range p.Item {
		number, kind := i, t.kinds[i%len(t.kinds)]
		if t.axes != nil {
			number = (t.axes[i] + t.rank) % t.rank
		}
		place := chosen.place(number)
		switch {
		case !kind.valid():
			return nil, kind.unknown()
		case kind == DCT1 && p.Item[place].Len == 1:
			return nil, fmt.Errorf("%w: a DCT of type 1 needs at least 2 points, and axis %d has 1", ErrShape, number)
		case dir == inverse:
			kind = kindTable[kind].inverse
		}
		key.kinds[place] = uint8(kind)
	}
	return key.chain(len(p.Item)), nil
}

// A trigKey names a chain, so that a warm call need not make one.
type trigKey struct {
	kinds      [maxRank]uint8
	power      float64
	orthogonal bool
}

var trigChains struct {
	sync.Mutex
	byKey map[trigKey]*plan.Chain
}

func (k trigKey) chain(rank int) *plan.Chain {
	const mostChains = 1024
	trigChains.Lock()
	defer trigChains.Unlock()
	if chain := trigChains.byKey[k]; chain != nil {
		return chain
	}
	if trigChains.byKey == nil || len(trigChains.byKey) == mostChains {
		trigChains.byKey = map[trigKey]*plan.Chain{}
	}
	step := plan.Transform{Kind: plan.RealToReal}
	for _, kind := range k.kinds[:rank] {
		step.Bases = append(step.Bases, Kind(kind).basis(k.orthogonal, k.power))
	}
	trigChains.byKey[k] = plan.NewChain(plan.Real, plan.Real, step)
	return trigChains.byKey[k]
}
