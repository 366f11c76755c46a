package main

// What -help prints before the flags, and after them.

const usage = `fftbench times dlfft's transforms, alone or beside other libraries. It checks every result first.

Usage: fftbench [flags]

Examples:
  fftbench                                    a short suite, in a few seconds
  fftbench -sizes 512,480x640,64x256x256      two single planes, and a batch of 64 planes
  fftbench -sizes 64x64x64 -rank 3            one volume
  fftbench -suite stacks -peers mkl,fftw      batches of 64 MiB, beside other libraries
  fftbench -op real -sizes 1024 -profile      where the time of a real transform goes
  fftbench -sizes 8x480x640 -measure          what choosing a recipe by timing would gain

docs/fftbench.md explains the output and the method.

Flags:
`

const reference = `
Flags take one dash or two. Lists are separated by commas or spaces, and letter case does not matter.
The exit status is 1 for a wrong result or a failed run. It is 2 for a bad flag, an impossible size,
or a peer that is missing or cannot do the operation, and then nothing has run.

Sizes:
  A lone 512 is 512 on every transformed axis. Sizes run after any suites, and each runs once.
  A size may take 4 GiB, with axes up to 2^24 (512 MiB and 2^22 on 32-bit systems), or half that
  length for a cosine or sine transform. For real data it is the real side's shape.
  In place, a real row of n is padded to hold n/2+1 complex elements, and -layout applies to those
  complex rows. So real-out is the only real transform or filter that takes channels-last.
  Out of place, the source and the result have the same layout and offset.

Operations, with the arithmetic that GFLOP/s counts for N points. No inverse is scaled:
  complex, inverse, centered   Forward, Inverse, and Forward with WithCentered, in place: 5·N·log2(N)
  complex-out                  Forward, out of place: the same
  real, real-inverse           ForwardReal and InverseReal, in place: half as much
  real-out                     ForwardReal, out of place: half as much
  dct1 to dct4, dst1 to dst4   ForwardTrig of that kind on every axis, in place, unscaled: half as much
  filter                       Filter.Apply in place, or ApplyTensor if not dense: twice as much
  real-filter                  a real Filter.ApplyTensor, in place: 5·N·log2(N)
  A filter has one response for the whole batch, prepared off the clock.

Suites:
  short                        ten varied sizes, one of them a stack
  stacks                       21 stacks with sides from 16 to 1024, a third in double precision.
                               A stack is the smallest batch that takes 64 MiB in that -op and -dtype
  standard                     24 sizes from 1024x8x8 to 4096x4096, with video and prime sizes
  stacks-256, standard-256,    those of their sizes whose planes have at least 256² or 1024² points
  standard-1024
  unaligned                    standard, 16 bytes off a cache line
  tiny, cached, large          batches from 4² to 32²; planes from 48² to 512²; from 2048² to 8192²
  video, primes, thin          frames and photographs; sides with large prime factors; long thin planes
  complex128                   twelve sizes in double precision
  padded, channels-last        views with those layouts
  1d                           lengths from 256 to 2^22, single and batched
  lines                        the same from 128, with 360, 1000, 6000, 44100 and 10^6 too
  3d                           volumes from 32³ to 256³
  random                       fifty planes with sides from 8 to 3000, uniform in their logarithm, in
                               both precisions. Half have a factor above 7. Small ones are batched
  random-stacks                twenty stacks with sides from 16 to 1024 and factors up to 7

Peers:
  mkl                          DFTI, the batch in one call, DFTI_COMPLEX_COMPLEX storage; no cosine or sine
  mkl-bare                     beside a filter, MKL's two transforms alone, with no product
  fftw                         the guru interface, the batch in one call, FFTW_MEASURE with no time limit
  gonum                        its 1D transform along each axis; no filters, dct4 or dst4. Type 2 is
                               halved on the clock, to have FFTW's scale
  go-dsp                       likewise; no filters, cosine or sine. A real row costs a whole complex one
  dlfft-complex, dlfft-real    dlfft's plain forward transform of the same shape, with its own GFLOP/s
  dlfft-steps                  a filter made of dlfft's transforms and a separate product
  dlfft-N                      dlfft with N workers. With N equal to -workers, its ratio shows the noise
  No other library does centered. MKL_ENABLE_INSTRUCTIONS=AVX2 holds MKL to AVX2.

With -plan:
  dlfft and its dlfft- peers make an fft.Plan, RealPlan or TrigPlan off the clock, and the timed call
  is its method on slices. A channels-last batch is one item, whose last axis is not transformed.
  The padded layout and the filters are refused. Every other flag describes the plan's problem.

With -huge:
  Every library's source and result start -offset bytes into a huge page, if the kernel finds one.
  It needs Linux, and /sys/kernel/mm/transparent_hugepage/enabled must not be "never". Where that is
  "always", a run without -huge may get huge pages too.
`
