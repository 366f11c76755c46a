package kernel

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/dlfft/dlfft/internal/pages"
)

// Set is the kernels of one instruction set and precision.
type Set struct {
	Name      string
	Lanes     int // complex numbers per vector
	Registers int // 0 where the compiler allocates them
	ElemBytes int
	Kernels   []Kernel

	// Constants holds the kernels' constants argument, forward and inverse.
	Constants [2]unsafe.Pointer

	entries []uintptr
	index   *[kinds][MaxRadix + 1]*Kernel
}

// Constant is a number that fills a vector. A directed one changes sign in the inverse.
type Constant struct {
	Re, Im   float64
	Directed bool
	Bits     uint64 // of each part, in place of the rest, unless 0
}

// LineBytes is the size of a cache line and of the widest vector.
const LineBytes = 64

// At gives a generated set the addresses of its assembly. As function values, its kernels would each add a wrapper to every binary.
func (s Set) At(entries []uintptr) Set {
	s.entries = entries
	return s
}

// Finish completes a generated set for the precision F.
func Finish[F float32 | float64](s Set, name string, constants []Constant) *Set {
	size := int(unsafe.Sizeof(F(0)))
	s.Name, s.ElemBytes = name, 2*size
	for i, entry := range s.entries {
		if s.Kernels[i].Diverts {
			s.Kernels[i].Run = diverting(s.Kernels[i].Kind, entry, s.Lanes, size == 8)
			continue
		}
		s.Kernels[i].Entry, s.Kernels[i].Run = entry, func(dst, src, table, constants unsafe.Pointer, nest *Nest, scale float64, stream *Stream) {
			Jump(dst, src, table, constants, nest, scale, stream, entry)
		}
	}
	s.index = new([kinds][MaxRadix + 1]*Kernel)
	for i, k := range s.Kernels {
		s.index[k.Kind][k.Radix] = &s.Kernels[i]
		s.Kernels[i].Freestanding = !k.Diverts
	}
	if s.Lanes == 1 {
		for kind, along := range InLanes {
			s.index[along] = s.index[kind]
		}
	}
	for direction, sign := range []float64{1, -1} {
		s.Constants[direction] = pages.FromHeap(len(constants) * LineBytes)
		table := unsafe.Slice((*[2]F)(s.Constants[direction]), len(constants)*LineBytes/s.ElemBytes)
		for i := range table {
			c := constants[i*s.ElemBytes/LineBytes]
			if c.Directed {
				c.Re, c.Im = sign*c.Re, sign*c.Im
			}
			table[i] = [2]F{F(c.Re), F(c.Im)}
			if c.Bits != 0 {
				table[i] = [2]F{fromBits[F](c.Bits), fromBits[F](c.Bits)}
			}
		}
	}
	return &s
}

func fromBits[F float](bits uint64) (x F) {
	if unsafe.Sizeof(x) == 4 {
		return F(math.Float32frombits(uint32(bits)))
	}
	return F(math.Float64frombits(bits))
}

// Find returns a kernel, or nil if the set has none of that kind and radix.
func (s *Set) Find(kind Kind, radix int) *Kernel {
	if radix > MaxRadix {
		return nil
	}
	return s.index[kind][radix]
}

// VectorBytes is the size of one vector.
func (s *Set) VectorBytes() int { return s.Lanes * s.ElemBytes }

// Sealed is a set as the public packages show it: printable, and nothing more.
type Sealed struct{ set *Set }

// Seal hides a set.
func Seal(s *Set) Sealed { return Sealed{s} }

// Open undoes Seal.
func Open(s Sealed) *Set { return s.set }

func (s Sealed) String() string {
	if s.set == nil {
		return "no kernels"
	}
	return fmt.Sprintf("%s complex%d, %d per vector", s.set.Name, 8*s.set.ElemBytes, s.set.Lanes)
}
