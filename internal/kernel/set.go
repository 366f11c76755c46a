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

	index *[kinds][MaxRadix + 1]*Kernel
}

// An Index is a set as the generator lists it, which takes a seventh of the room in a binary.
type Index struct {
	Lanes, Registers int
	Bodies           []Body

	// One of these has the code of each body, unless the set is only for planning.
	entries   []uintptr
	functions []Func
}

// A Body has those fields of a [Kernel].
type Body struct {
	Kind                     Kind
	Radix                    uint8
	Arithmetic, Instructions uint16
	Diverts                  bool
}

// Constant is a number that fills a vector. A directed one changes sign in the inverse.
type Constant struct {
	Re, Im   float64
	Directed bool
	Bits     uint64 // of each part, in place of the rest, unless 0
}

// LineBytes is the size of a cache line and of the widest vector.
const LineBytes = 64

// At gives an index the addresses of its assembly. As function values, its kernels would each add a wrapper to every binary.
func (x Index) At(entries []uintptr) Index {
	x.entries = entries
	return x
}

// InGo gives an index its functions.
func (x Index) InGo(functions []Func) Index {
	x.functions = functions
	return x
}

func (x Index) kernel(i int, double bool) Kernel {
	b := x.Bodies[i]
	k := Kernel{
		Kind: b.Kind, Radix: int(b.Radix), Arithmetic: int(b.Arithmetic), Instructions: int(b.Instructions),
		Diverts: b.Diverts, Freestanding: !b.Diverts,
	}
	switch {
	case x.functions != nil:
		k.Run = x.functions[i]
	case x.entries != nil && b.Diverts:
		k.Run = diverting(b.Kind, x.entries[i], x.Lanes, double)
	case x.entries != nil:
		entry := x.entries[i]
		k.Entry = entry
		k.Run = func(dst, src, table, constants unsafe.Pointer, nest *Nest, scale float64, stream *Stream) {
			Jump(dst, src, table, constants, nest, scale, stream, entry)
		}
	}
	return k
}

// Finish makes the set that an index lists, for the precision F.
func Finish[F float32 | float64](x Index, name string, constants []Constant) *Set {
	size := int(unsafe.Sizeof(F(0)))
	s := Set{Name: name, Lanes: x.Lanes, Registers: x.Registers, ElemBytes: 2 * size}
	s.Kernels, s.index = make([]Kernel, len(x.Bodies)), new([kinds][MaxRadix + 1]*Kernel)
	for i, b := range x.Bodies {
		s.Kernels[i] = x.kernel(i, size == 8)
		s.index[b.Kind][b.Radix] = &s.Kernels[i]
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
