// Package kernel is the contract between the generated kernels and their callers.
//
// A kernel runs one straight-line body inside three nested loops. The body
// reads rows of whole vectors, a stride apart, and every lane is a separate
// transform. Nothing is masked: callers cover a ragged edge with a last vector
// that overlaps the one before.
package kernel

import "unsafe"

// Kind says what a kernel's body does. R is the radix and L the lane count.
type Kind uint8

// Going back, Multiply and Untangle conjugate their table entries; the others need
// a conjugate table. Unless noted, a body reads R source rows and writes R
// destination rows, and reads all before it writes any. A split twiddle has a factor for
// each lane, in two vectors of the table: L of (re, re), and L of (−im, im).
const (
	Plain            Kind = iota // a DFT; radix 1 copies
	Scaled                       // a DFT, times the scale
	DIT                          // decimation in time: rows 1… times R−1 table entries, then a DFT
	DITLanes                     // likewise, with a split twiddle for each row
	DIF                          // decimation in frequency: a DFT, then rows 1… times R−1 table entries
	ScaledDIF                    // that, times the scale
	Convolve                     // a DFT, times R table entries, then an inverse DFT
	ConvolveLanes                // likewise, with a table entry per lane
	DIFTranspose                 // DIF with split twiddles; each lane's outputs become a row
	TransposeDIT                 // the reverse: a row becomes each lane's inputs, for DITLanes
	Rows                         // a DFT along each of L contiguous rows
	ScaledRows                   // that, times the scale
	WholeRow                     // a DFT of one contiguous row of R·L, with R−1 split twiddles
	ScaledWholeRow               // likewise, once each vector is times the scale and, part by part, one more vector of the table
	Transpose                    // an L×L block
	TwiddleTranspose             // an L×L block times L×L table entries, transposed
	Multiply                     // a vector times one table entry and the scale
	MultiplyLanes                // a vector times L table entries and the scale
	Pick                         // copies the R source rows that int32 table entries name
	Place                        // adds the vector at constants, scales, and writes the R rows that the table names
	Negate                       // a vector times −1
	Reverse                      // a vector with its lanes in reverse
	ReverseReals                 // likewise its reals
	Reflect                      // the conjugate of a vector
	ReflectReversed              // that, with its lanes in reverse
	Zero                         // writes a vector of zeros
	Burn                         // multiply-adds on 13 rows, to measure their rate

	// The kinds whose input's second half is zeros, which they do not read.

	PaddedScaled
	PaddedDIFTranspose
	PaddedWholeRow // times the scale

	// The kinds around a real transform. Row 1 is row 0's partner, z′ to its z,
	// and * is the conjugate. Each Lanes kind takes a table entry per lane, and
	// has the lanes of a mirror image reversed.

	Pack      // L reals from each of two rows become the parts of a vector
	Unpack    // the reverse
	RealParts // the real parts of two rows become the parts of one
	Untangle  // with t = (z − z′*) times a table entry, gives z′* + t and its mirror image (z − t)*
	UntangleLanes
	UntangleRun      // UntangleLanes on R vectors, upwards from row 0 and downwards from row 1, a pair at a time
	SplitUntangleRun // likewise, with split twiddles
	Separate         // from z and its mirror image, gives (z + z′*)/2 and (z − z′*)/2i
	SeparateLanes
	Combine // gives z + i·z′ and its mirror image (z − i·z′)*
	CombineLanes
	WholeRealRow // WholeRow times the scale, untangled into R·L+1 bins by R/2 more pairs of vectors in the table

	// The kinds around a real row of odd length. R is odd, and H is (R+1)/2, or L if that is more. As after DIFTranspose,
	// a half row holds H bins in whole vectors, of which the last repeats some of the one before.

	HalveColumns   // a DFT, z. For k < H, z[k] + z*[R−k] and then z[k] − z*[R−k] each take a split twiddle. Lane l of those goes to half rows 2l and 2l+1
	UnhalveColumns // from those 2L half rows, a and b times their split twiddles give z[k] = a + b and z[R−k] = (a − b)* for k ≤ R/2, and then a DFT
	Unfold         // half row 0, and then the conjugates of half row 1 in reverse, make R+1 contiguous bins
	Fold           // the reverse

	// The kinds for R interleaved channels, with R below L. The rows on their side are the places in a channel: L of them, or 2L for reals.

	Deinterleave      // Transpose, but for the rows that it would write from R on
	DeinterleaveReals // likewise TransposeReals
	Interleave        // Transpose of R rows, repeated to make L. It writes its rows in order, so they may overlap
	InterleaveReals

	// The kinds for reals that lie 2L to a vector, each in a lane of its own. The table of the first two
	// has int32 numbers of 2R rows of reals and of R rows of bins, in 16R bytes, and then a factor
	// for each bin and real. A bin's row is two vectors, with the lanes in an order of their own.

	ToBins           // each bin is the sum of the reals times their factors
	FromBins         // each real is the sum of the real parts of the bins times their conjugate factors
	TransposeReals   // a 2L×2L block
	Matrix           // an R×R matrix, whose even rows are symmetric and odd ones antisymmetric. The table has the first ⌈R/2⌉ reals of each
	TransposedMatrix // its transpose, from the same table
	MatrixRows       // those two, along each of 2L contiguous rows
	TransposedMatrixRows

	// The kinds of a direct convolution. They add to the destination's one row the sum of R source rows,
	// each times a tap. Going back, they conjugate the taps.

	RealTaps        // on TapVectors neighbouring vectors, with R reals in the table
	ComplexTaps     // likewise, with R table entries
	RealLaneTaps    // on one vector, with a tap for each real. The table has R rows, which are DstStride apart
	ComplexLaneTaps // likewise, with a tap for each lane

	// The kinds whose table names their rows: as int32s, all that they read and then all that they write. From
	// the next multiple of 16 bytes on, it has a factor f for each row, and then a twiddle for each.
	// A Mirror kind has 2R rows for two DFTs, and takes each row z with the one that is as far from
	// the end, z′. Where two rows go to one place, that of the first DFT stays.

	Gather        // the rows times their factors, which are real unless R is 1, and then a DFT
	Scatter       // DIT, and then those products
	MirrorGather  // f·z + f′*·z′, and then the DFTs
	MirrorScatter // DIT, and then f·z + f*·z′

	// The kinds for the reals of a contiguous line and their bins. Row 1 falls, so it is in reverse.
	// The first two have a factor for each row in table entry 0, and the others two vectors that multiply part by part.

	Deal          // R vectors give their even reals to row 0, and their odd ones to row 1; if R is 1, all to both
	Undeal        // the reverse, with R of 2
	CrossToBins   // the real parts of row 0 and the imaginary parts of row 1 make z. The result is z and z swapped, times factors
	CrossFromBins // the real parts are a weighted sum of the parts of row 0, and the imaginary parts one of those of row 1

	// Likewise, but the table starts with the int32 places of six runs of one or two vectors, counted
	// in strides. The vectors of factors follow after 32 bytes or one vector, whichever is more.

	MirrorToBins   // the parts of the bins in run 4 and the falling run 5 are weighted sums of the reals in runs 0 and 1 and the falling 2 and 3
	MirrorFromBins // the reverse

	// The kinds that run another on several neighbouring vectors, with the same table entries. [Widened] lists them.

	WidePack
	WideUnpack
	WideUntangle
	WideSeparate
	WideCombine
	WideMultiply
	WideToBins
	WideFromBins

	// The elementwise kinds take 2L neighbouring elements, each by itself, from the source and perhaps the table.
	// They read no byte beyond those. [Kind.Description] has their formats. Portable sets lack them,
	// and use their twins in Go, which [Elementwise] gives.

	Modulus
	Power
	TakeReal
	Phase
	SetModulus
	Weight
	Widen
	RealModulus
	RealPower
	RealProduct
	RealSum
	RealDifference
	RealQuotient
	RealSqrt
	RealExp
	RealLog
	RealSin
	RealCos
	RealRaise // the source to the power of the table
	Minimum   // NaN if either is
	Maximum
	Less // a mask: every bit set where it holds, and none elsewhere
	LessOrEqual
	Equal
	RealAnd // of the bits
	RealXor
	And // of both parts with a mask
	Xor
	TakeImaginary
	Join // real parts from the source, and imaginary ones from the table
	Conjugate
	Sum
	Difference
	Product
	ConjugateProduct // with the table's conjugate
	Quotient
	QuotientByReal
	Angle
	Cis // cos x + i·sin x
	Sqrt
	Exp
	Log
	Sin
	Cos
	Raise
	FromInt8
	FromUint8
	FromInt16
	FromUint16
	FromFloat16
	FromBFloat16
	kinds
)

// InLanes gives the kind that does the same with its lanes along the line. With one lane, the two are one.
var InLanes = map[Kind]Kind{Convolve: ConvolveLanes, Multiply: MultiplyLanes, Untangle: UntangleLanes, Separate: SeparateLanes, Combine: CombineLanes}

// InRuns gives the kind that does the same to RunVectors neighbouring vectors.
var InRuns = map[Kind]Kind{UntangleLanes: UntangleRun}

// RunVectors is the radix of the kinds for runs.
const RunVectors = 4

// A Wide kind takes that many of a narrow one's bodies at once.
type Wide struct {
	Kind   Kind
	Bodies int
}

// Widened gives those of the narrow kinds. Sets with one lane lack them.
var Widened = map[Kind]Wide{
	Pack: {WidePack, 4}, Unpack: {WideUnpack, 4}, Untangle: {WideUntangle, 4}, Separate: {WideSeparate, 4}, Combine: {WideCombine, 4},
	Multiply: {WideMultiply, 4}, ToBins: {WideToBins, 2}, FromBins: {WideFromBins, 2},
}

// TapVectors is how many vectors share each load of a tap, and MostTaps is the largest radix of the kinds for taps.
const TapVectors, MostTaps = 4, 8

// MaxRadix bounds the radix of every kernel.
const MaxRadix = 32

// Func is the signature of every kernel. Tables of complex numbers must be
// followed by one spare element, which a load may touch, except for Multiply and MultiplyLanes.
type Func func(dst, src, table, constants unsafe.Pointer, nest *Nest, scale float64, stream *Stream)

// Depth is the number of loops that a kernel runs by itself.
const Depth = 3

// Nest holds a call's strides and loops, in bytes. The generator knows its layout.
type Nest struct {
	SrcStride, DstStride int
	SrcAhead, DstAhead   int // how far ahead to prefetch; 0 for not at all
	Loops                [Depth]Loop
	StrideSteps          [Depth]StrideStep // for the kinds that have mirror images
	StreamShare          int               // the bytes of the stream for each body; if 0, the stream may be nil
}

// BurstBytes is what a kernel prefetches of a stream at once. Less would cost more in counting, and more would stall it.
const BurstBytes = 4 * LineBytes

// A Stream is memory that a kernel prefetches in order, a burst whenever its bodies' shares
// come to one. A run takes whole bursts. The kernel advances it. Only amd64's prefetch.
type Stream struct {
	Next, End         uintptr // of the run in hand
	More, Run, Stride int     // how many runs follow, their bytes, and those from each to the next
	Also              int     // if not 0, the Stream that follows it in memory takes a share too
	Near              int     // if not 0, it is wanted in the first-level cache, and otherwise in the second
}

// A StrideStep is added to the strides after each round of a loop, like that loop's steps.
type StrideStep struct{ Src, Dst int }

// Loop is one level of a nest, innermost first. Its steps are added after
// each round, on top of those of the loops inside it. Count is at least 1.
type Loop struct{ Count, Src, Dst, Table int }

// Kernel is a generated function with the size of its body.
type Kernel struct {
	Kind         Kind
	Radix        int
	Arithmetic   int
	Instructions int
	Run          Func
	Entry        uintptr // if it is in assembly; [Jump] to this is Run with one call less

	// Diverts says that the assembly leaves unusual elements to the kind's twin. Only Run may then call it.
	Diverts bool

	// Freestanding says that C may call it behind the runtime's back. So it must not allocate,
	// store a pointer outside its own variables, lock or panic. Every generated kernel is, unless it diverts.
	Freestanding bool
}
