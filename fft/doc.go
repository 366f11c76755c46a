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
package fft
