// Wisdom in FFTW's syntax: a heading and its entries, each in parentheses.
//
//   (fftw-3.3.10 fftw_wisdom #x458a31c8 #x92381c4c #x4f974889 #xcd46f97e
//     (fftw_codelet_n1fv_16_avx 0 #x11bdd #x11bdd #x0 #x1b2b0b2e #x7e3ae1e4 #x6d2d4b8a #x8b9c0f11)
//   )
//   (dlfft-1 fftw_wisdom
//     (measure r2c out-of-place axis 40 48 25 axis 48 1 1)
//   )
//
// The first kind is kept here only while the process has no FFTW to take it. Its heading names FFTW's version and
// solvers, and FFTW reads only its own, so just the lists with one heading merge. The second kind holds our notes.
#include "shared.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>

static const char fftws_maker[] = "(fftw-", our_maker[] = "(dlfft-1 ";

typedef struct list {
  struct list *next;
  void *entries;  // a tree of strings, for tsearch
  char heading[];
} list;

static list *lists;
static pthread_mutex_t keeping = PTHREAD_MUTEX_INITIALIZER;
static sigset_t holders_mask;

// Signals wait, since a handler that jumped out, or exported wisdom on its way to exit, would leave or find the lock held.
static void lock(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pthread_mutex_lock(&keeping);
  holders_mask = before;
}

static void unlock(void) {
  sigset_t before = holders_mask;
  pthread_mutex_unlock(&keeping);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// No child must find the lock held by a thread that it lacks.
__attribute__((constructor)) static void watch_for_fork(void) { pthread_atfork(lock, unlock, unlock); }

bool is_list_of_fftws(const char *text) { return strncmp(text, fftws_maker, strlen(fftws_maker)) == 0; }

// A heading's second word names its precision.
static bool is_in_precision(const char *heading, const precision *p) {
  char prefix[8];
  return sscanf(heading, "%*s %7[a-z]", prefix) == 1 && strcmp(prefix, p->prefix) == 0;
}

static int compare(const void *a, const void *b) { return strcmp(a, b); }

// It makes the list if need be, and is NULL if memory has run out.
static list *list_headed(const char *heading, size_t length) {
  list **place = &lists;
  while (*place && (strlen((*place)->heading) != length || memcmp((*place)->heading, heading, length) != 0)) {
    place = &(*place)->next;
  }
  if (*place) return *place;
  *place = calloc(1, sizeof **place + length + 1);
  if (*place) memcpy((*place)->heading, heading, length);
  return *place;
}

static bool add_entry(list *l, const char *text, size_t length) {
  char *entry = l ? strndup(text, length) : NULL;
  char **node = entry ? tsearch(entry, &l->entries, compare) : NULL;
  if (!node || *node != entry) free(entry);
  return node;
}

static const char *after_space(const char *text) {
  while (isspace((unsigned char)*text)) text++;
  return text;
}

// The length of the entry that a text starts with, or 0. FFTW would refuse a whole list for one damaged entry.
static size_t entry_length(const char *text, bool is_fftws) {
  if (*text != '(') return 0;
  size_t length = 2 + strcspn(text + 1, "()");
  if (text[length - 1] != ')') return 0;
  if (!is_fftws) return length;
  char entry[256];
  int matched = 0;
  snprintf(entry, sizeof entry, "%.*s", (int)length, text);
  sscanf(entry, "(%*s %*d #x%*x #x%*x #x%*x #x%*x #x%*x #x%*x #x%*x )%n", &matched);
  return matched;
}

bool keep_list(const precision *p, const char *text) {
  bool is_fftws = is_list_of_fftws(text);
  bool is_ours = strncmp(text, our_maker, strlen(our_maker)) == 0;
  if (!is_ours && !(is_fftws && is_in_precision(text, p))) return false;
  const char *first = text + 1 + strcspn(text + 1, "()");
  const char *end = first;
  while (entry_length(end, is_fftws) > 0) end = after_space(end + entry_length(end, is_fftws));
  if (*end != ')') return false;

  size_t heading_length = first - text;
  while (isspace((unsigned char)text[heading_length - 1])) heading_length--;
  lock();
  list *l = list_headed(text, heading_length);
  bool is_kept = l;
  for (const char *entry = first; is_kept && entry < end;) {
    size_t length = entry_length(entry, is_fftws);
    is_kept = add_entry(l, entry, length);
    entry = after_space(entry + length);
  }
  unlock();
  return is_kept;
}

bool keeps_fftws_wisdom(const precision *p) {
  bool keeps = false;
  lock();
  for (list *l = lists; l; l = l->next) keeps |= l->entries && is_list_of_fftws(l->heading) && is_in_precision(l->heading, p);
  unlock();
  return keeps;
}

static FILE *printing;  // under the lock, since twalk passes on no argument

static void print_entry(const void *node, VISIT visit, int depth) {
  (void)depth;
  if (visit == postorder || visit == leaf) fprintf(printing, "  %s\n", *(char *const *)node);
}

static void print_list(const list *l, const char *separator) {
  fprintf(printing, "%s\n", l->heading);
  twalk(l->entries, print_entry);
  fprintf(printing, ")%s", separator);
}

void print_lists(FILE *file, const precision *p, const char *separator) {
  lock();
  printing = file;
  for (list *l = lists; l; l = l->next) {
    if (is_list_of_fftws(l->heading) && is_in_precision(l->heading, p)) print_list(l, separator);
  }
  for (list *l = lists; l; l = l->next) {
    if (!is_list_of_fftws(l->heading)) print_list(l, separator);
  }
  unlock();
}

void forget_lists(const precision *p) {
  lock();
  for (list **place = &lists; *place;) {
    list *l = *place;
    if (!is_in_precision(l->heading, p)) {
      place = &l->next;
      continue;
    }
    *place = l->next;
    tdestroy(l->entries, free);
    free(l);
  }
  unlock();
}

// The text is the caller's to free. It is NULL if memory has run out.
static char *note_for(const problem *p, rigour level) {
  static const char *const rigours[] = {"estimate", "measure", "patient", "exhaustive"};
  const request *r = &p->request;
  char *text = NULL;
  size_t length;
  FILE *file = open_memstream(&text, &length);
  if (!file) return NULL;
  fprintf(file, "(%s %s%s %s", rigours[level], r->is_split ? "split " : "", job_name(r),
          is_in_place(&r->arrays) ? "in-place" : "out-of-place");
  for (int i = 0; i < p->rank + p->batch_rank; i++) {
    dlfft_axis a = p->axes[i];
    if (i >= p->rank && a.length == 1) continue;
    fprintf(file, " %s %" PRId64, i < p->rank ? "axis" : "batch", a.length);
    if (a.length > 1) fprintf(file, " %" PRId64 " %" PRId64, a.src_stride, a.dst_stride);
    if (i < p->rank && r->job == R2R) fprintf(file, " kind %d", r->kinds[i]);
  }
  fputc(')', file);
  if (fclose(file) == 0) return text;
  free(text);
  return NULL;
}

static list *notes_of(const precision *p) {
  char heading[32];
  return list_headed(heading, snprintf(heading, sizeof heading, "%s%s_wisdom", our_maker, p->prefix));
}

void note_problem(const problem *p) {
  lock();
  char *note = note_for(p, rigour_of(p->request.flags));
  if (note) add_entry(notes_of(p->request.precision), note, strlen(note));
  free(note);
  unlock();
}

bool is_noted(const problem *p) {
  bool found = false;
  lock();
  list *notes = notes_of(p->request.precision);
  for (rigour level = rigour_of(p->request.flags); notes && level <= EXHAUSTIVE && !found; level++) {
    char *note = note_for(p, level);
    found = note && tfind(note, &notes->entries, compare);
    free(note);
  }
  unlock();
  return found;
}
