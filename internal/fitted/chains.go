package fitted

// The calls that pad, widen or conjugate their source, as chains.

import (
	"encoding/binary"
	"sync"

	"github.com/dlfft/dlfft/fft"
)

func (c *call) newChain() *fft.Chain {
	chain, anchor := fft.NewChain(c.Axes), fft.AnchorStart
	if c.Centered {
		anchor = fft.AnchorCenter
	}
	if c.Operation == HFFT {
		chain = chain.Map("conj(x)")
	}
	chain = chain.Resize(c.lengths, anchor)
	opts := c.appendStepOptions(nil)
	switch c.Operation {
	case FFT:
		return chain.FFT(opts...)
	case IFFT:
		return chain.IFFT(opts...)
	case RFFT:
		return chain.RFFT(opts...)
	case IHFFT:
		return chain.RFFT(opts...).Map("conj(x)")
	case IRFFT, HFFT:
		return chain.IRFFT(c.Reals, opts...)
	case Trig:
		return chain.Trig(c.Kinds, opts...)
	}
	return chain.InverseTrig(c.Kinds, opts...)
}

// mostChains bounds those that are kept. Their tables are in package fft's cache, so each is small.
const mostChains = 256

// A chainKey is all that newChain reads.
type chainKey struct {
	operation  Operation
	reals      int
	norm       fft.Norm
	centered   bool
	orthogonal fft.Option
	lists      string
}

var chains struct {
	sync.Mutex
	kept map[chainKey]*fft.Chain
}

// chain gives the same chain for the same call, since a chain that has seen a layout works nothing out again.
func (c *call) chain() *fft.Chain {
	var buffer [64]byte
	lists := appendList(appendList(appendList(buffer[:0], c.Axes), c.lengths), c.Kinds)
	key := chainKey{c.Operation, c.Reals, c.Norm, c.Centered, c.Orthogonal, string(lists)}
	chains.Lock()
	defer chains.Unlock()
	if chain, isKept := chains.kept[key]; isKept {
		return chain
	}
	if chains.kept == nil || len(chains.kept) == mostChains {
		chains.kept = map[chainKey]*fft.Chain{}
	}
	chain := c.newChain()
	chains.kept[key] = chain
	return chain
}

func appendList[T ~int](text []byte, list []T) []byte {
	text = binary.AppendVarint(text, int64(len(list)))
	for _, value := range list {
		text = binary.AppendVarint(text, int64(value))
	}
	return text
}
