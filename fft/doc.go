// Package fft computes discrete Fourier transforms of complex and real data,
// in single and double precision, of any length, rank and layout.
//
// The forward transform along an axis of length n is
//
//	X[k] = Σ x[j]·exp(−2πi·j·k/n)
//
// and the inverse has the opposite sign. By default the inverse divides by the
// product of the transformed lengths, as in NumPy; see [Norm].
//
// [Forward2D] and [Forward] work on tensors, which may be strided views of
// another library's memory. A [Plan] works on row-major slices, and [FFT] on a
// single line. [ForwardReal], [RealPlan] and [RFFT] take real data,
// [ForwardTrig] and [TrigPlan] are cosine and sine transforms, and a [Filter]
// does a forward transform, a product and an inverse in one go. [Convolve] is
// linear convolution, [STFT] is the short-time transform, and a [Chain] fuses
// any steps around its transforms.
//
// Everything here may be called from many goroutines at once, as long as no
// call writes memory that another uses. A transform borrows its tensors and
// never closes them. A call that returns an error has written nothing, unless
// the error is [ErrInternal].
//
// # Layouts
//
// The rank is at most 64, and a transformed length at most 2³¹−1, or 2²⁴ on 32-bit systems. Data
// must be in CPU or pinned host memory, and aligned to the size of one real number. Only a view's
// own elements are read or written, never the gaps between them.
//
// In a destination, each stride must exceed the span of the smaller ones, leaving out axes of
// length 1. The check that two tensors are disjoint does bounded work, and gives ErrOverlap if it
// cannot decide.
//
// # Memory
//
// A warm call on a plan or a filter allocates nothing, with any number of workers. Nor does a warm
// call on tensors, up to rank 6. But idle scratch is capped, as [CacheInfo] says, and a call that
// needs more than the cap with one worker allocates it every time. That happens on a very long
// line, and for the calls listed below on a plane of 8192×8192 float32.
//
// An in-place 2D transform takes at most 16 MiB of scratch for each worker if its sides are at most
// 8192. Most of that is a copy of one plane, which planes above 12 MiB do without. With longer
// sides, it takes a small multiple of its longest line.
//
// Some calls also hold whole spectra in scratch, for each worker. Small or interleaved items are
// held several at a time.
//
//   - [InverseReal] holds one, out of place and over several axes.
//   - A real [Filter] holds one, unless its planes are large and have contiguous rows.
//   - A complex bank holds one, and a real bank two.
//
// A long line of small factors has tables far smaller than itself. It needs no copy of itself if it
// is contiguous and its length has a square factor, as powers of 2 and of 10 do. A line of prime
// length has tables of three times its size.
//
// Large tables and scratch come from the system, not from Go's heap, so that a refusal is an
// [ErrTooLarge].
package fft
