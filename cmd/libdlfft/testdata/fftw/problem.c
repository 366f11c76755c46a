// Drawing problems.
#include "problem.h"

#include <stdlib.h>

static int below(int n) { return rand() % n; }

static bool one_in(int n) { return below(n) == 0; }

static int random_length(int most) {
  static const int notable[] = {1, 2, 16, 17, 64, 97, 100, 128, 243, 257, 1024, 1366, 4096};
  int n = one_in(3) ? notable[below(sizeof notable / sizeof *notable)] : 1 + below(24);
  return n <= most ? n : 1 + below(most);
}

static void choose_lengths(problem *p) {
  p->rank = p->interface == SMALL_RANK ? 1 + below(3) : below(MOST_RANK + 1);
  p->batch_rank = p->interface < MANY ? 0 : p->interface == MANY ? 1 : below(3);
  int count = p->rank + p->batch_rank;
  for (int i = 0, first = below(MOST_AXES), room = MOST_POINTS; i < count; i++) {
    room /= p->n[(first + i) % count] = random_length(room);
  }
  if (p->batch_rank && one_in(50)) p->n[p->rank] = 0;
  for (int i = 0; i < p->rank; i++) p->kinds[i] = below(FFTW_RODFT11 + 1);
  for (int i = 0; i < p->rank; i++) {
    for (int j = 0; j < p->rank; j++) {  // any axis, since Fortran's guru reverses the kinds
      if (p->kinds[i] == FFTW_REDFT00 && p->n[j] == 1) p->kinds[i] = FFTW_RODFT00;
    }
  }
}

static bool is_halved(const problem *p) { return p->rank > 0 && (p->job == R2C || p->job == C2R); }

static side new_side(const problem *p, bool is_complex) {
  side s = {.is_complex = is_complex, .unit = is_complex && p->interface < SPLIT ? 2 : 1, .stride = 1};
  for (int i = 0; i < p->rank + p->batch_rank; i++) s.lengths[i] = p->n[i];
  if (is_complex && is_halved(p)) s.lengths[p->rank - 1] = p->n[p->rank - 1] / 2 + 1;
  return s;
}

static void set_embedded_strides(const problem *p, side *s) {
  for (int i = p->rank - 1, stride = s->stride; i >= 0; stride *= s->embedding[i--]) s->strides[i] = stride;
  s->strides[p->rank] = s->distance;
}

static void embed(const problem *p, side *s) {
  int volume = 1;
  s->has_embedding = p->interface == MANY && (p->is_fortran || one_in(2));
  for (int i = 0; i < p->rank; i++) volume *= s->embedding[i] = s->lengths[i] + (s->has_embedding ? below(3) : 0);
  bool is_padded = p->is_in_place && is_halved(p);
  if (p->interface == MANY && !is_padded && one_in(3)) {
    s->stride = p->n[p->rank] + below(2), s->distance = 1;  // the batch is innermost
  } else if (p->interface == MANY) {
    s->stride = is_padded ? 1 : 1 + below(2), s->distance = volume * s->stride + below(3);
  }
  set_embedded_strides(p, s);
}

// Any order of the axes, with gaps and reversals. One may have to be contiguous.
static void scatter(const problem *p, side *s, int contiguous) {
  int count = p->rank + p->batch_rank, order[MOST_AXES];
  bool is_shuffled = one_in(2);
  for (int i = 0; i < count; i++) {
    int j = is_shuffled ? below(i + 1) : i;
    order[i] = i, order[i] = order[j], order[j] = i < p->rank ? p->rank - 1 - i : i;
  }
  int stride = contiguous >= 0 ? s->lengths[contiguous] : 1 + one_in(4);
  for (int i = 0; i < count; i++) {
    s->strides[order[i]] = order[i] == contiguous ? 1 : one_in(8) ? -stride : stride;
    if (order[i] != contiguous) stride = stride * s->lengths[order[i]] + one_in(4);
  }
}

static void lay_out(const problem *p, side *s) {
  if (p->interface <= MANY) {
    embed(p, s);
  } else {
    scatter(p, s, p->is_in_place && is_halved(p) ? p->rank - 1 : -1);
  }
}

// Gives s the memory of a complex side or of one like itself. Rows of reals are padded.
static void overlay(const problem *p, side *s, const side *other) {
  int scale = s->is_complex == other->is_complex ? 1 : 2, last = p->rank - 1;
  for (int i = 0; i < MOST_AXES; i++) s->strides[i] = other->strides[i] * scale;
  for (int i = 0; i < MOST_RANK; i++) s->embedding[i] = other->embedding[i];
  s->has_embedding = other->has_embedding, s->stride = other->stride, s->distance = other->distance * scale;
  if (is_halved(p)) s->strides[last] = 1, s->embedding[last] *= 2;
}

// Gives the parts their places, past the memory that is taken, with room for strides of either sign.
static void place(problem *p, side *s, bool is_interleaved, bool is_exchanged) {
  long reach = 2;
  for (int i = 0; i < p->rank + p->batch_rank; i++) reach += (long)s->lengths[i] * abs(s->strides[i]) * s->unit;
  long first = p->reals + reach + below(4), second = is_interleaved ? first + 1 : first + 2 * reach;
  s->real_at = is_exchanged ? second : first, s->imag_at = is_exchanged ? first : second;
  p->reals = second + reach;
}

static void choose_layout(problem *p) {
  p->in = new_side(p, p->job == COMPLEX || p->job == C2R), p->out = new_side(p, p->job == COMPLEX || p->job == R2C);
  side *wide = p->job == R2C ? &p->out : &p->in, *other = p->job == R2C ? &p->in : &p->out;
  lay_out(p, wide);
  bool is_transposed = p->interface > MANY && wide->is_complex == other->is_complex && one_in(4);
  if (p->is_in_place && !is_transposed) {
    overlay(p, other, wide);
  } else {
    lay_out(p, other);
  }
  // The split planners can describe interleaved arrays, and go backward if the parts are exchanged.
  bool is_split = p->interface >= SPLIT, is_interleaved = !is_split || one_in(2) || (p->is_in_place && p->job != COMPLEX);
  bool is_exchanged = is_split && (p->job == COMPLEX || !p->is_in_place) && one_in(2);
  for (int i = 0; is_split && is_interleaved && i < MOST_AXES; i++) {
    wide->strides[i] *= 2, other->strides[i] *= other->is_complex ? 2 : 1;
  }
  place(p, other, is_interleaved, is_exchanged && other->is_complex);
  long taken = p->reals;
  place(p, wide, is_interleaved, is_exchanged);
  if (!p->is_in_place) return;
  // The other side may reach further, between the parts and past them.
  if (!is_interleaved) *(is_exchanged ? &wide->real_at : &wide->imag_at) += taken;
  other->real_at = wide->real_at, other->imag_at = wide->imag_at;
  p->reals += 2 * taken;
}

problem random_problem(unsigned seed) {
  static const unsigned flags[] = {FFTW_ESTIMATE, FFTW_MEASURE, FFTW_UNALIGNED, FFTW_DESTROY_INPUT, FFTW_CONSERVE_MEMORY};
  srand(seed);
  problem p = {.job = below(JOBS)};
  p.interface = below(p.job == R2R ? SPLIT : INTERFACES);
  p.is_fortran = p.interface != GURU64 && p.interface != SPLIT64 && one_in(3);
  p.is_single = one_in(2), p.is_in_place = one_in(2), p.has_new_arrays = one_in(2);
  p.sign = one_in(2) ? FFTW_FORWARD : FFTW_BACKWARD;
  p.threads = 1 + below(3);
  p.flags = flags[below(sizeof flags / sizeof *flags)];
  choose_lengths(&p);
  choose_layout(&p);
  return p;
}
