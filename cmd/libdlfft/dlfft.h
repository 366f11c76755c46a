/*
 * dlfft: fast Fourier transforms, filters, convolution and chains, on DLPack
 * tensors and on plain arrays. It is C99 or C++11; link with
 * `pkg-config --cflags --libs dlfft`.
 *
 * This header neither needs nor includes dlpack.h. Include yours (1.0 or later)
 * before it, after it, or not at all. dlfft_dlpack.h has DLPack's types, if you
 * lack them.
 *
 * Rules for every function:
 *  - Outputs come first. A call that fails has written none of them, unless
 *    its status is DLFFT_ERROR_INTERNAL.
 *  - No argument is kept after the call, except by the two imports.
 *  - Any thread may call, at any time, as long as no call writes memory that
 *    another uses.
 *  - The caller's floating-point mode changes no result, and is left as it was.
 *  - On Linux, a signal's handler may have to wait until its thread's call ends.
 *  - Calls work in a forked child, but a handle made before the fork is
 *    DLFFT_ERROR_FORKED there. So is every call, if the child cannot load the
 *    copy of the library that it needs.
 *  - The library cannot be unloaded.
 *
 * The end of this file says what the library's Go runtime means for its host.
 */
#ifndef DLFFT_H
#define DLFFT_H

#include <stddef.h>
#include <stdint.h>

#define DLFFT_VERSION "0.1.0"
#define DLFFT_MAX_RANK 64

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* ---- Statuses ---------------------------------------------------------- */

/* Later versions may add statuses. */
typedef enum dlfft_status {
  DLFFT_OK = 0,
  DLFFT_ERROR_ARGUMENT = 1,   /* NULL, an unset operand, a negative count or a bad size field */
  DLFFT_ERROR_HANDLE = 2,     /* a handle is zero, released or of another kind */
  DLFFT_ERROR_MALFORMED = 3,  /* a tensor's fields cannot describe memory */
  DLFFT_ERROR_VERSION = 4,    /* a tensor's DLPack major version is not 1 */
  DLFFT_ERROR_AXES = 5,       /* an axis is repeated or out of range, or none is given */
  DLFFT_ERROR_SHAPE = 6,      /* lengths disagree, or a transformed axis is empty */
  DLFFT_ERROR_DTYPE = 7,      /* an element type does not suit the call */
  DLFFT_ERROR_DEVICE = 8,     /* a tensor is not in CPU memory */
  DLFFT_ERROR_ALIGNMENT = 9,  /* data is not aligned to its float or double parts */
  DLFFT_ERROR_READ_ONLY = 10, /* a read-only tensor would become writable or be written */
  DLFFT_ERROR_OVERLAP = 11,   /* the destination overlaps itself or, in part, an input */
  DLFFT_ERROR_OPTION = 12,    /* an option has a bad value, or no meaning for the call */
  DLFFT_ERROR_SIMD = 13,      /* a SIMD level is unknown, or this CPU lacks it */
  DLFFT_ERROR_TOO_LARGE = 14, /* the call needs more memory than its limit or the system allows */
  DLFFT_ERROR_FORKED = 15,    /* a handle, or the library, did not survive a fork */
  DLFFT_ERROR_INTERNAL = 16,  /* a fault in dlfft; outputs may be partly written */
  DLFFT_ERROR_FILE = 17       /* a file of measurements is damaged, or cannot be read or written */
} dlfft_status;

/* A static description of any status. */
const char *dlfft_status_text(dlfft_status status);

/* The detailed message of this thread's last failure, or "". It is valid until
 * the thread fails again or ends. */
const char *dlfft_last_error(void);

/* ---- Element types ----------------------------------------------------- */

/* The three fields of a DLDataType in one number. A complex element is its
 * real part followed by its imaginary part. */
typedef uint32_t dlfft_dtype;

#define DLFFT_DTYPE(code, bits, lanes) (1u * (code) | 0x100u * (bits) | 0x10000u * (lanes))
#define DLFFT_FLOAT32 DLFFT_DTYPE(2, 32, 1)
#define DLFFT_FLOAT64 DLFFT_DTYPE(2, 64, 1)
#define DLFFT_COMPLEX64 DLFFT_DTYPE(5, 64, 1)
#define DLFFT_COMPLEX128 DLFFT_DTYPE(5, 128, 1)

/* ---- Options ----------------------------------------------------------- */

/* n is the product of the transformed lengths. The first three are NumPy's. */
enum {
  DLFFT_NORM_BACKWARD = 0, /* the inverse is divided by n */
  DLFFT_NORM_ORTHO = 1,    /* both directions are divided by the root of n */
  DLFFT_NORM_FORWARD = 2,  /* the forward transform is divided by n */
  DLFFT_NORM_NONE = 3      /* neither is scaled, as in FFTW */
};

enum {
  DLFFT_CENTERED = 1,    /* complex transforms: fftshift(transform(ifftshift(x))) */
  DLFFT_CORRELATION = 2, /* filters and convolution: correlate instead */
  /* Cosine and sine transforms: weight the end points by the root of 2, as
   * SciPy's orthogonalize does, or do not. With neither, only DLFFT_NORM_ORTHO does. */
  DLFFT_ORTHOGONAL = 4,
  DLFFT_NOT_ORTHOGONAL = 8,
  /* Convolution: what lies beyond the ends of the elements abcd, as in
   * scipy.ndimage. With none of these, it is zeros. */
  DLFFT_EDGE_WRAP = 16,    /* abcd abcd abcd */
  DLFFT_EDGE_REFLECT = 32, /* dcba abcd dcba */
  DLFFT_EDGE_NEAREST = 64  /* aaaa abcd dddd */
};

/* Start from DLFFT_OPTIONS_INIT, or pass NULL for the defaults. A zero field
 * means its default; any other value is an error where it has no meaning.
 * Later versions may add fields at the end, which an older library accepts
 * while they are zero. */
typedef struct dlfft_options {
  size_t size;          /* sizeof(dlfft_options) */
  const char *simd;     /* "portable", "avx2", "avx512" or "neon"; default: the best */
  int64_t memory_limit; /* bytes of tables and scratch; default: 4 GiB, 512 MiB on 32-bit */
  int32_t norm;         /* a DLFFT_NORM_ value */
  int32_t workers;      /* threads at most; default: DLFFT_WORKERS, else GOMAXPROCS */
  int32_t bank;         /* how many kernels a new filter holds; default: one, and no bank axis */
  uint32_t flags;       /* DLFFT_CENTERED and the others above, joined with | */
  /* New plans and filters, dlfft_cache_warm, the _trig transforms, dlfft_chain_run and
   * dlfft_chain_explain: time other recipes for about this long at most, on memory of
   * their own. Later calls of the process with the same problem run the fastest, which
   * may change last bits. Default: no timing. */
  double measure_seconds;
} dlfft_options;

#define DLFFT_OPTIONS_INIT {sizeof(dlfft_options), NULL, 0, 0, 0, 0, 0, 0}

/* ---- Handles ----------------------------------------------------------- */

/* A handle is a checked id: never 0, and never used twice. Releasing one while
 * another thread uses it is safe, and that thread's call runs to its end. */
typedef struct dlfft_tensor { uint64_t id; } dlfft_tensor;
typedef struct dlfft_plan { uint64_t id; } dlfft_plan;
typedef struct dlfft_filter { uint64_t id; } dlfft_filter;
typedef struct dlfft_chain { uint64_t id; } dlfft_chain;
typedef struct dlfft_nufft { uint64_t id; } dlfft_nufft;

/* ---- Operands ---------------------------------------------------------- */

/* A tensor lent for the length of one call; its deleter is never run. Exactly
 * one field is set, by one of the three functions below. They are inline, so from
 * another language set that field yourself, and zero the others. */
typedef struct dlfft_operand {
  const struct DLManagedTensorVersioned *managed;
  const void *bare;
  dlfft_tensor handle;
} dlfft_operand;

/* The version and the read-only flag are checked. */
static inline dlfft_operand dlfft_managed(const struct DLManagedTensorVersioned *tensor) {
  dlfft_operand operand = {tensor, NULL, {0}};
  return operand;
}

/* dl_tensor is a DLTensor *, a type that only dlpack.h can name. It has no
 * read-only flag, so the caller vouches that a destination may be written. */
static inline dlfft_operand dlfft_bare(const void *dl_tensor) {
  dlfft_operand operand = {NULL, dl_tensor, {0}};
  return operand;
}

static inline dlfft_operand dlfft_handle(dlfft_tensor tensor) {
  dlfft_operand operand = {NULL, NULL, tensor};
  return operand;
}

/* ---- Transforms on tensors --------------------------------------------- */

/* A negative axis counts from the end, and (NULL, 0) means all axes. The other
 * axes are the batch. dst and src have one shape, one complex dtype and any
 * strides, and are either the same view or disjoint. */
dlfft_status dlfft_forward(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                           const dlfft_options *options);
dlfft_status dlfft_inverse(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                           const dlfft_options *options);

/* Real to complex, and back. The last of axes has length n in the real tensor
 * and n/2+1 in the complex one. For an in-place transform, both start at one
 * address with the same outer strides in bytes. Out of place, src is intact. */
dlfft_status dlfft_forward_real(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const dlfft_options *options);
dlfft_status dlfft_inverse_real(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const dlfft_options *options);

/* Types of cosine and sine transform. Unscaled, each is FFTW's and SciPy's. */
enum {
  DLFFT_DCT1 = 1, /* needs at least two points */
  DLFFT_DCT2 = 2, /* "the DCT" */
  DLFFT_DCT3 = 3,
  DLFFT_DCT4 = 4,
  DLFFT_DST1 = 5,
  DLFFT_DST2 = 6,
  DLFFT_DST3 = 7,
  DLFFT_DST4 = 8,
  DLFFT_DHT = 9,   /* the Hartley transform */
  DLFFT_R2HC = 10, /* the half spectrum, in FFTW's halfcomplex order */
  DLFFT_HC2R = 11  /* the inverse of that */
};

/* Cosine and sine transforms, with one kind for all of the axes, or one for each
 * in their order. dst and src are as for dlfft_forward, but may be real; of
 * complex data each part is transformed. The inverse undoes the kinds that it is
 * given. A norm counts an axis as 2(n-1) for DLFFT_DCT1, 2(n+1) for DLFFT_DST1,
 * 2n for the other cosines and sines, and n for the rest. */
dlfft_status dlfft_forward_trig(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const int *kinds, int nkinds, const dlfft_options *options);
dlfft_status dlfft_inverse_trig(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const int *kinds, int nkinds, const dlfft_options *options);

/* The recipe that dlfft_forward would run or, if just one tensor is real, that
 * a real transform would; no element is touched. A recipe is for people to read,
 * and its form may change. The text is valid until this thread asks for another
 * recipe or ends. */
dlfft_status dlfft_explain(const char **recipe, dlfft_operand dst, dlfft_operand src,
                           const int *axes, int naxes, const dlfft_options *options);

/* ---- Plans on arrays --------------------------------------------------- */

/* Prepares the transform over some axes of row-major items of one shape. With
 * a real dtype, shape is the real item's, and its spectrum is complex with the
 * last of axes cut to n/2+1. */
dlfft_status dlfft_plan_create(dlfft_plan *plan, dlfft_dtype dtype, const int64_t *shape, int rank,
                               const int *axes, int naxes, const dlfft_options *options);

/* Transform that many consecutive items; dst may be src. In place, each row of n
 * reals is padded to 2*(n/2+1), as for FFTW, and the halved axis must be the last. */
dlfft_status dlfft_plan_forward(dlfft_plan plan, void *dst, const void *src, int64_t items);
dlfft_status dlfft_plan_inverse(dlfft_plan plan, void *dst, const void *src, int64_t items);

/* See dlfft_explain. */
dlfft_status dlfft_plan_explain(const char **recipe, dlfft_plan plan);
dlfft_status dlfft_plan_release(dlfft_plan plan);

/* ---- Plans on strided arrays ------------------------------------------- */

/* Strides count the elements of their own array, and may be negative. The
 * source's may be zero. On a halved axis, length is that of the reals. */
typedef struct dlfft_axis {
  int64_t length, dst_stride, src_stride;
} dlfft_axis;

enum {
  DLFFT_LAYOUT_INVERSE = 1,    /* which goes without saying from complex to real */
  DLFFT_LAYOUT_IN_PLACE = 2,   /* dst will be src, even if their strides differ */
  DLFFT_LAYOUT_SPLIT = 4,      /* each part has its own array, and all strides count reals */
  DLFFT_LAYOUT_IF_MEASURED = 8 /* time nothing: DLFFT_ERROR_OPTION unless measure_seconds has been spent before */
};

/* One transform, in one direction. The dtypes have one precision, and say which:
 * complex to complex; real to complex or back, with the last of axes halved; or
 * real to real, with a kind for each axis. With no axes, it is a copy. Later
 * versions may add fields at the end, as for dlfft_options. */
typedef struct dlfft_layout {
  size_t size; /* sizeof(dlfft_layout) */
  const dlfft_axis *axes;
  const dlfft_axis *batch; /* the loops around the transform, which may be empty */
  const int *kinds;
  int32_t naxes, nbatch;
  dlfft_dtype dst_dtype, src_dtype;
  uint64_t flags; /* DLFFT_LAYOUT_ values, joined with | */
} dlfft_layout;

/* Prepares a plan for dlfft_plan_run, and secures all the memory that running it
 * needs, from any number of threads. No two elements of dst may coincide. */
dlfft_status dlfft_plan_create_strided(dlfft_plan *plan, const dlfft_layout *layout,
                                       const dlfft_options *options);

/* Each address is that of element (0, 0, ...). A src apart from dst is intact.
 * Arrays that are misaligned, or overlap or are split otherwise than the layout
 * said, go through a copy; only then can memory be refused. The imaginary address
 * of a real array is NULL. */
dlfft_status dlfft_plan_run(dlfft_plan plan, void *dst, const void *src);
dlfft_status dlfft_plan_run_split(dlfft_plan plan, void *dst_real, void *dst_imag,
                                  const void *src_real, const void *src_imag);

/* ---- Filters ----------------------------------------------------------- */

/* Prepares the circular convolution of items of a real or complex dtype. The
 * kernel is row-major, has the items' dtype and shape, and its origin is
 * element 0. With options->bank = k, it is k kernels in a row. */
dlfft_status dlfft_filter_create(dlfft_filter *filter, dlfft_dtype dtype, const void *kernel,
                                 const int64_t *shape, int rank, const dlfft_options *options);

/* The same from a frequency response, the unscaled transform of a kernel. It is
 * complex in dtype's precision. With a real dtype its last axis is n/2+1 long,
 * and shape is still the real item's. */
dlfft_status dlfft_filter_create_response(dlfft_filter *filter, dlfft_dtype dtype,
                                          const void *response, const int64_t *shape, int rank,
                                          const dlfft_options *options);

/* Filters that many consecutive row-major items; dst may be src. A bank writes
 * k results for each item, to a dst that is disjoint from src. */
dlfft_status dlfft_filter_apply(dlfft_filter filter, void *dst, const void *src, int64_t items);

/* The same over the last axes of tensors with any strides. For a bank, dst has
 * one more axis, of length k, just before the filtered ones. */
dlfft_status dlfft_filter_apply_tensor(dlfft_filter filter, dlfft_operand dst, dlfft_operand src);

/* See dlfft_explain. */
dlfft_status dlfft_filter_explain(const char **recipe, dlfft_filter filter);
dlfft_status dlfft_filter_release(dlfft_filter filter);

/* Filters with a response that changes from call to call, over as many last
 * axes as it has. For a real src, the response's last axis is n/2+1 long. */
dlfft_status dlfft_apply_response(dlfft_operand dst, dlfft_operand src, dlfft_operand response,
                                  const dlfft_options *options);

/* ---- Convolution ------------------------------------------------------- */

/* The modes of scipy.signal.fftconvolve. */
enum {
  DLFFT_MODE_FULL = 0, /* wherever the two overlap */
  DLFFT_MODE_SAME = 1, /* the centre of the full result, in src's shape */
  DLFFT_MODE_VALID = 2 /* where one covers the other, so that no edge is read */
};

/* Linear convolution over as many last axes of src as the kernel has. All three
 * tensors have one dtype, real or complex. */
dlfft_status dlfft_convolve(dlfft_operand dst, dlfft_operand src, dlfft_operand kernel, int mode,
                            const dlfft_options *options);

/* Writes the rank lengths that dlfft_convolve's dst must have. */
dlfft_status dlfft_convolved_shape(int64_t *dst_shape, const int64_t *shape, int rank,
                                   const int64_t *kernel_shape, int kernel_rank, int mode);

/* The same two over only some axes of src; (NULL, 0) means all that the kernel
 * has. The kernel's axes match the last of src, and along those not listed the
 * two broadcast as in NumPy, so each item may have a kernel of its own. Where src
 * is broadcast, DLFFT_MODE_SAME keeps only the middle kernel. */
dlfft_status dlfft_convolve_axes(dlfft_operand dst, dlfft_operand src, dlfft_operand kernel,
                                 const int *axes, int naxes, int mode,
                                 const dlfft_options *options);
dlfft_status dlfft_convolved_shape_axes(int64_t *dst_shape, const int64_t *shape, int rank,
                                        const int64_t *kernel_shape, int kernel_rank,
                                        const int *axes, int naxes, int mode);

/* Prepares dlfft_convolve for items of one shape, as a filter that keeps the
 * kernel's spectrum. The kernel is row-major, and has the items' dtype and rank.
 * Each result has the shape that dlfft_convolved_shape gives, and dst is always
 * disjoint from src. */
dlfft_status dlfft_filter_create_convolution(dlfft_filter *filter, dlfft_dtype dtype,
                                             const void *kernel, const int64_t *kernel_shape,
                                             const int64_t *shape, int rank, int mode,
                                             const dlfft_options *options);

/* The length, from n up to the next power of two, that the planner expects to be fastest
 * for transforms of dtype. It may differ between machines and between versions. */
dlfft_status dlfft_next_fast_len(int64_t *length, dlfft_dtype dtype, int64_t n);

/* ---- Tensor handles ---------------------------------------------------- */

/* Take ownership of a tensor on any device, without copying elements. Its dtype
 * may be any but an FP4 or FP6 type that does not have 4 or 6 bits. Its deleter
 * runs once, after the last handle, export and call that uses it, on that user's
 * thread. An import always consumes: on any failure, the deleter has
 * run. A legacy tensor counts as writable. */
dlfft_status dlfft_tensor_import(dlfft_tensor *tensor, struct DLManagedTensorVersioned *managed);
dlfft_status dlfft_tensor_import_legacy(dlfft_tensor *tensor, struct DLManagedTensor *managed);

/* A new row-major CPU tensor of zeros, aligned to 64 bytes. */
dlfft_status dlfft_tensor_allocate(dlfft_tensor *tensor, dlfft_dtype dtype, const int64_t *shape,
                                   int rank);

/* Set size before the call. Later versions may add fields at the end, which an
 * older library sets to zero. */
typedef struct dlfft_tensor_info {
  size_t size; /* sizeof(dlfft_tensor_info) */
  void *data;  /* element (0, 0, ...), valid until the handle is released;
                  NULL if the tensor is empty or not in CPU memory */
  dlfft_dtype dtype;
  int32_t device_type; /* a DLDeviceType */
  int32_t device_id;
  int32_t read_only;
  int64_t rank;
  int64_t shape[DLFFT_MAX_RANK];
  int64_t strides[DLFFT_MAX_RANK]; /* in elements */
} dlfft_tensor_info;

dlfft_status dlfft_tensor_inspect(dlfft_tensor_info *info, dlfft_tensor tensor);

/* A second handle to the same memory, released on its own. */
dlfft_status dlfft_tensor_share(dlfft_tensor *shared, dlfft_tensor tensor);

/* A managed tensor over the same memory, which may outlive the handle. Its
 * consumer calls the deleter once, from any thread. That does nothing in a child
 * forked since the export. A read-only tensor has no legacy export. */
dlfft_status dlfft_tensor_export(struct DLManagedTensorVersioned **managed, dlfft_tensor tensor);
dlfft_status dlfft_tensor_export_legacy(struct DLManagedTensor **managed, dlfft_tensor tensor);

dlfft_status dlfft_tensor_release(dlfft_tensor tensor);

/* ---- Chains ------------------------------------------------------------ */

/* What a step does, and the fields of dlfft_step that it reads. */
enum {
  DLFFT_STEP_FFT = 1,                /* options; it makes reals complex */
  DLFFT_STEP_IFFT = 2,               /* options */
  DLFFT_STEP_RFFT = 3,               /* options; it halves the last of the chain's axes */
  DLFFT_STEP_IRFFT = 4,              /* options, length */
  DLFFT_STEP_TRIG = 5,               /* options, kinds and count */
  DLFFT_STEP_INVERSE_TRIG = 6,       /* options, kinds and count */
  DLFFT_STEP_MULTIPLY = 7,           /* operand */
  DLFFT_STEP_MULTIPLY_CONJUGATE = 8, /* operand, whose conjugate is taken */
  DLFFT_STEP_SET_MODULUS = 9,        /* operand, or NULL for a modulus of 1; the phase stays */
  DLFFT_STEP_ABS = 10,
  DLFFT_STEP_ABS2 = 11,
  DLFFT_STEP_REAL = 12,
  DLFFT_STEP_RESIZE = 13, /* shape and count, anchor; it crops, or pads with zeros */
  DLFFT_STEP_SUM = 14,    /* axis */
  DLFFT_STEP_MAP = 15,    /* operand, which is a formula such as "x * exp(-1j * phase)" */
  DLFFT_STEP_KEEP = 16,   /* operand: the name by which later steps read the value so far */
  DLFFT_STEP_SUM_AXES = 17, /* kinds and count, which list axes, or NULL for all; a length of 1 keeps them */
  DLFFT_STEP_FRAMES = 18,      /* shape and count, which give a frame's one length; length, which is the hop */
  DLFFT_STEP_OVERLAP_ADD = 19, /* length, which is the hop */
  DLFFT_STEP_ZOOM = 20,        /* shape and count, which list dlfft_zoom_axis */
  DLFFT_STEP_RESAMPLE = 21     /* shape and count */
};

/* A zoom gives X[k] = sum of x[j] * exp(-2 pi i * j * (start + k * step)), for k below
 * length. Its step's shape points at the start of an array with one of these for each
 * of the chain's axes: .shape = &axes[0].length. */
typedef struct dlfft_zoom_axis {
  int64_t length;
  double start, step; /* in cycles per sample */
} dlfft_zoom_axis;

/* What stays in place when an axis changes its length. */
enum {
  DLFFT_ANCHOR_START = 0,  /* index 0 */
  DLFFT_ANCHOR_CENTER = 1, /* index n/2, which stays the centre */
  DLFFT_ANCHOR_MODES = 2   /* a spectrum's lowest frequencies */
};

/* The fields that a step does not read must be zero. */
typedef struct dlfft_step {
  int32_t action;               /* a DLFFT_STEP_ value */
  int32_t axis;                 /* an axis of the array that reaches the step */
  const char *operand;          /* the name under which each call gives it */
  const dlfft_options *options; /* only norm and flags; NULL for the defaults */
  int64_t length;               /* of the reals along the last of the chain's axes, unless the action says otherwise */
  const int *kinds;             /* as for dlfft_forward_trig */
  const int64_t *shape;         /* a length for each of the chain's axes */
  int32_t count;                /* of kinds, or of shape */
  int32_t anchor;               /* a DLFFT_ANCHOR_ value */
} dlfft_step;

typedef struct dlfft_named_operand {
  const char *name;
  dlfft_operand tensor;
} dlfft_named_operand;

/* Lists up to 64 steps, which each item goes through while it is in cache. They
 * transform and resize the given axes of the source; (NULL, 0) means all. */
dlfft_status dlfft_chain_create(dlfft_chain *chain, const dlfft_step *steps, int nsteps,
                                const int *axes, int naxes);

/* src is real or complex, or else of 8- or 16-bit integers, float16 or bfloat16,
 * which are computed in single precision. Each operand that the steps name is
 * given once, is real or complex in that precision, and broadcasts as in NumPy.
 * All may have any strides. Each input is the same view as dst or disjoint from
 * it, and one of rank 0 stands for a number. The options are workers, simd,
 * memory_limit and measure_seconds. */
dlfft_status dlfft_chain_run(dlfft_chain chain, dlfft_operand dst, dlfft_operand src,
                             const dlfft_named_operand *operands, int noperands,
                             const dlfft_options *options);

/* Describes a row-major dst for those inputs, with NULL for its data. Set
 * info->size before the call. No element is touched. */
dlfft_status dlfft_chain_result(dlfft_tensor_info *info, dlfft_chain chain, dlfft_operand src,
                                const dlfft_named_operand *operands, int noperands);

/* See dlfft_explain. */
dlfft_status dlfft_chain_explain(const char **recipe, dlfft_chain chain, dlfft_operand dst,
                                 dlfft_operand src, const dlfft_named_operand *operands,
                                 int noperands, const dlfft_options *options);
dlfft_status dlfft_chain_release(dlfft_chain chain);

/* ---- Non-uniform FFTs -------------------------------------------------- */

/* Prepares the sums between the modes f, an array of a complex dtype and of rank
 * 1 to 3, and the values c at points x that lie anywhere. Neither is scaled:
 *
 *   forward (type 2):  c[j] = sum over k of f[k] * exp(sign * i * k.x[j])
 *   adjoint (type 1):  f[k] = sum over j of c[j] * exp(-sign * i * k.x[j])
 *
 * points has a tensor for each axis of shape: float32 or float64 radians, of rank
 * 1 and one length, which may be 0. One that is not finite is DLFFT_ERROR_ARGUMENT.
 * sign is -1 or +1. Along an axis of n modes, k rises from -(n/2); if fft_order is
 * not 0, it runs 0, 1, ..., -1.
 *
 * tolerance is the relative error in the 2-norm. The least is 1e-6 in single
 * precision and 1e-14 in double, and a smaller one is DLFFT_ERROR_OPTION. 0 means
 * 1e-4 and 1e-6. The options are workers, simd and memory_limit. */
dlfft_status dlfft_nufft_create(dlfft_nufft *nufft, dlfft_dtype dtype, const int64_t *shape, int rank,
                                const dlfft_operand *points, double tolerance, int sign,
                                int fft_order, const dlfft_options *options);

/* From modes to values, and from values to modes. The last axes of the one tensor
 * have the modes, and the last axis of the other has the points. The axes before
 * those are the batch, and agree. Both have any strides, and they are disjoint. */
dlfft_status dlfft_nufft_forward(dlfft_nufft nufft, dlfft_operand dst, dlfft_operand src);
dlfft_status dlfft_nufft_adjoint(dlfft_nufft nufft, dlfft_operand dst, dlfft_operand src);

/* See dlfft_explain. */
dlfft_status dlfft_nufft_explain(const char **recipe, dlfft_nufft nufft);

/* Waits for the calls that are using it, and gives its memory back at once. */
dlfft_status dlfft_nufft_release(dlfft_nufft nufft);

/* ---- The library ------------------------------------------------------- */

/* Static texts: the library's own DLFFT_VERSION, and the name of the SIMD level
 * that calls use by default. */
dlfft_status dlfft_version(const char **version);
dlfft_status dlfft_simd_level(const char **name);

/* The count in DLFFT_WORKERS, or 0 if that is unset or blank; a bad value is
 * DLFFT_ERROR_OPTION. The variable is read once. If this is the first call into
 * the library, it sees a setenv() of that or of DLFFT_MEASUREMENTS made since the
 * process started, and no other thread may use the environment meanwhile. */
dlfft_status dlfft_environment_workers(int32_t *workers);

/* How many CPUs the process may use, which may be more than the calling thread
 * may. The library's threads run on those. */
dlfft_status dlfft_cpu_count(int32_t *count);

/* Calls work(job, i) once for each i from 0 to count-1, on any threads and in
 * any order, and returns when all of those calls have. It runs inside a call of
 * the library, under the same rules as a deleter. */
typedef void dlfft_parallel_loop(void (*work)(void *job, int i), void *job, int count, void *context);

/* Makes this thread's later calls share their work through loop, such as an
 * OpenMP loop, and not with the library's own threads. NULL undoes that, as does
 * a fork for the child. count is at most a call's workers. No result changes. */
dlfft_status dlfft_lend_threads(dlfft_parallel_loop *loop, void *context);

/* Calls on tensors keep their plans in a cache. Set size before the call, as
 * for dlfft_tensor_info. */
typedef struct dlfft_cache_info {
  size_t size; /* sizeof(dlfft_cache_info) */
  size_t plans;
  int64_t bytes;         /* that the plans hold */
  int64_t limit;         /* on bytes */
  int64_t scratch_bytes; /* kept idle for later calls */
  int64_t hits;
  int64_t misses;
} dlfft_cache_info;

dlfft_status dlfft_cache_inspect(dlfft_cache_info *info);
dlfft_status dlfft_cache_set_limit(int64_t bytes);
dlfft_status dlfft_cache_clear(void);

/* Builds the plans that transforms of row-major tensors of this dtype and
 * shape will look up. */
dlfft_status dlfft_cache_warm(dlfft_dtype dtype, const int64_t *shape, int rank, const int *axes,
                              int naxes, const dlfft_options *options);

/* Writes all that the process has measured (see measure_seconds) or loaded to a
 * text file, which is replaced atomically. */
dlfft_status dlfft_measurements_save(const char *path);

/* Adds a saved file's entries, and counts them. Those for another CPU are
 * skipped; saving keeps them. Either output may be NULL. A damaged file changes
 * nothing. The file that DLFFT_MEASUREMENTS names is loaded before the first call. */
dlfft_status dlfft_measurements_load(int64_t *loaded, int64_t *skipped, const char *path);

/* The same two with the file's text, which is valid as a recipe is. */
dlfft_status dlfft_measurements_export(const char **text);
dlfft_status dlfft_measurements_import(int64_t *loaded, int64_t *skipped, const char *text);

/* Drops all that was measured or loaded in the precision of dtype. */
dlfft_status dlfft_measurements_forget(dlfft_dtype dtype);

/* Stops the calls that are measuring on other threads, each after its present
 * trial. They succeed, and record nothing of what they had not finished. It is
 * not for a signal handler. */
dlfft_status dlfft_measurements_interrupt(void);

#ifdef __cplusplus
}
#endif

/* ---- The Go runtime, on Linux ------------------------------------------ */

/* docs/c.md has what most hosts need. These are the remaining details.
 *
 * Exit. The process still ends with the host's last thread, within 0.1 s,
 * provided that /proc is there.
 *
 * Signals. Handlers, ignored signals and masks stay as they are, and the library's
 * threads take no signal but a fault. A handler waits while its thread is in Go.
 * A calling thread is given a signal stack of 1 MiB if it has none. Go may send it
 * a stray SIGURG, which is ignored by default. The library takes no signal away
 * from sigwait or signalfd. Its functions are not async-signal-safe.
 *
 * Short calls. Holding signals back takes two system calls. A short call on a plan,
 * a filter or borrowed tensors does without them from about its 64th time, since it
 * then runs without entering Go. Chains, linear convolutions, split arrays and
 * tensor handles always enter it. On each entry from another coroutine's stack, Go
 * looks up the thread's stack again, which is slow.
 *
 * Deleters. A deleter runs with signals blocked and in the default floating-point
 * mode. It may call the library. It must return: no C++ exception or longjmp may
 * cross the library. It must not fork and then return in the child.
 *
 * CPUs. The library's threads run on every CPU that was allowed to the loading
 * thread, that is allowed to any thread at the first call, or that is one of
 * OpenMP's places. So a pinned caller does not confine them, and taskset does.
 *
 * Floating point. Calls and workers round to nearest, keep subnormals and do not trap.
 *
 * Open files. Go raises the soft limit as it starts, and the first call puts it
 * back before it returns.
 *
 * Memory. The memory of released plans and filters, and of allocated tensors of up
 * to 32 MiB, waits for the garbage collector.
 *
 * ulimit -v and -d. Starting needs about 1.7 GB of address space, and 9 MB more for
 * each CPU. Some stays in reserve for Go's heap and threads. Calls are
 * DLFFT_ERROR_TOO_LARGE while the runtime cannot start, or while the reserve has been
 * drawn on and cannot be refilled. Once it has started, releases and
 * dlfft_cache_clear still work. Go can end the process if a limit is lowered below
 * what is already in use.
 *
 * ulimit -u. Once the runtime has started, a call that is refused more threads runs
 * on those that there are. Four are kept spare, and Go ends the process only if it
 * needs more than those at once.
 *
 * Fork. The child keeps the measurements and the cache's limit, and makes cached
 * plans again. It never runs the deleter of a tensor that the parent imported. It
 * may use the memory of an earlier export. Its copy of the library takes as much memory
 * as the library's file, which need not still exist. If the copy cannot be loaded,
 * only dlfft_cpu_count still works. */

#endif
