// The planners of one precision.

#define LIST(...) __VA_ARGS__

#define PLANNER(name, parameters, arguments, ours) FUNCTION(X(plan), name, parameters, arguments, ours)

// In these, r is the request that the parameters make. The last parameters and arguments follow the arrays.
#define SMALL_RANKS(name, source, result, last, arguments, r)                                                          \
  PLANNER(plan_##name##_1d, (int n, source *in, result *out, LIST last), (n, in, out, LIST arguments),                 \
          plan_basic(r, 1, &n))                                                                                        \
  PLANNER(plan_##name##_2d, (int n0, int n1, source *in, result *out, LIST last), (n0, n1, in, out, LIST arguments),   \
          plan_basic(r, 2, (int[]){n0, n1}))                                                                           \
  PLANNER(plan_##name##_3d, (int n0, int n1, int n2, source *in, result *out, LIST last),                              \
          (n0, n1, n2, in, out, LIST arguments), plan_basic(r, 3, (int[]){n0, n1, n2}))

#define ANY_RANK(name, source, result, last, arguments, r)                                                             \
  PLANNER(plan_##name, (int rank, const int *n, source *in, result *out, LIST last),                                   \
          (rank, n, in, out, LIST arguments), plan_basic(r, rank, n))                                                  \
  PLANNER(plan_many_##name,                                                                                            \
          (int rank, const int *n, int howmany, source *in, const int *inembed, int istride, int idist, result *out,   \
           const int *onembed, int ostride, int odist, LIST last),                                                     \
          (rank, n, howmany, in, inembed, istride, idist, out, onembed, ostride, odist, LIST arguments),               \
          plan_many(r, rank, n, howmany, (spacing){inembed, istride, idist}, (spacing){onembed, ostride, odist}))      \
  GURUS(name, (source *in, result *out, LIST last), (in, out, LIST arguments), r)

#define GURUS(name, last, arguments, r)                                                                                \
  PLANNER(plan_guru_##name, (int rank, const X(iodim) *dims, int batch_rank, const X(iodim) *batch, LIST last),        \
          (rank, dims, batch_rank, batch, LIST arguments), plan_guru(r, rank, dims, batch_rank, batch))                \
  PLANNER(plan_guru64_##name, (int rank, const X(iodim64) *dims, int batch_rank, const X(iodim64) *batch, LIST last),  \
          (rank, dims, batch_rank, batch, LIST arguments), plan_guru64(r, rank, dims, batch_rank, batch))

static request whole(job j, void *in, void *out, unsigned flags) {
  return (request){.precision = &own, .job = j, .arrays = {.in = in, .out = out}, .flags = flags};
}

static request dft(void *in, void *out, int sign, unsigned flags) {
  request r = whole(COMPLEX, in, out, flags);
  r.is_backward = sign != FFTW_FORWARD;
  return r;
}

static request r2r(void *in, void *out, const X(r2r_kind) *kinds, unsigned flags) {
  request r = whole(R2R, in, out, flags);
  r.kinds = kinds;
  return r;
}

static request split(job j, real *ri, real *ii, real *ro, real *io, unsigned flags) {
  return (request){.precision = &own, .job = j, .arrays = {ri, ii, ro, io}, .flags = flags, .is_split = true};
}

#define EVERY_RANK(...) SMALL_RANKS(__VA_ARGS__) ANY_RANK(__VA_ARGS__)

EVERY_RANK(dft, X(complex), X(complex), (int sign, unsigned flags), (sign, flags), dft(in, out, sign, flags))
EVERY_RANK(dft_r2c, real, X(complex), (unsigned flags), (flags), whole(R2C, in, out, flags))
EVERY_RANK(dft_c2r, X(complex), real, (unsigned flags), (flags), whole(C2R, in, out, flags))
ANY_RANK(r2r, real, real, (const X(r2r_kind) *kinds, unsigned flags), (kinds, flags), r2r(in, out, kinds, flags))

PLANNER(plan_r2r_1d, (int n, real *in, real *out, X(r2r_kind) kind, unsigned flags), (n, in, out, kind, flags),
        plan_basic(r2r(in, out, &kind, flags), 1, &n))
PLANNER(plan_r2r_2d, (int n0, int n1, real *in, real *out, X(r2r_kind) kind0, X(r2r_kind) kind1, unsigned flags),
        (n0, n1, in, out, kind0, kind1, flags),
        plan_basic(r2r(in, out, (X(r2r_kind)[]){kind0, kind1}, flags), 2, (int[]){n0, n1}))
PLANNER(plan_r2r_3d,
        (int n0, int n1, int n2, real *in, real *out, X(r2r_kind) kind0, X(r2r_kind) kind1, X(r2r_kind) kind2, unsigned flags),
        (n0, n1, n2, in, out, kind0, kind1, kind2, flags),
        plan_basic(r2r(in, out, (X(r2r_kind)[]){kind0, kind1, kind2}, flags), 3, (int[]){n0, n1, n2}))

GURUS(split_dft, (real *ri, real *ii, real *ro, real *io, unsigned flags), (ri, ii, ro, io, flags),
      split(COMPLEX, ri, ii, ro, io, flags))
GURUS(split_dft_r2c, (real *in, real *ro, real *io, unsigned flags), (in, ro, io, flags), split(R2C, in, NULL, ro, io, flags))
GURUS(split_dft_c2r, (real *ri, real *ii, real *out, unsigned flags), (ri, ii, out, flags), split(C2R, ri, ii, out, NULL, flags))
