// Wisdom is the text of dlfft's measurements.
//
// FFTW's own wisdom is declined, but kept, and exported again before ours. FFTW ignores what follows
// its wisdom, so a program that reads its file and writes it back leaves one that serves both.
#include "shared.h"

#include <ctype.h>
#include <pthread.h>

// Far more than either kind of wisdom has. It ends a stream that never does.
enum { MOST_BYTES = 64 << 20 };

static pthread_mutex_t keeping = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) { pthread_mutex_lock(&keeping); }

static void unlock(void) { pthread_mutex_unlock(&keeping); }

// No child must find the lock held by a thread that it lacks.
__attribute__((constructor)) static void watch_for_fork(void) { pthread_atfork(lock, unlock, unlock); }

static void keep_fftws(precision *p, char *text) {
  lock();
  free(p->fftws_wisdom);
  p->fftws_wisdom = text;
  unlock();
}

char *export_wisdom(precision *p) {
  const char *ours;
  char *text;
  if (!load_library() || dlfft.measurements_export(&ours) != DLFFT_OK) ours = "";
  lock();
  int length = asprintf(&text, "%s%s%s", p->fftws_wisdom ? p->fftws_wisdom : "", p->fftws_wisdom ? "\n" : "", ours);
  unlock();
  return length < 0 ? NULL : text;
}

bool export_wisdom_to_path(precision *p, const char *path) {
  char *text = export_wisdom(p);
  FILE *file = path && text && *text ? fopen(path, "we") : NULL;
  bool written = file && fputs(text, file) >= 0;
  free(text);
  return file && fclose(file) == 0 && written;
}

typedef struct {
  fftw_read_char_func read_char;
  void *data;
  long count;
  int last;  // read, and not taken, unless it is EOF
} reader;

static int next(reader *r) { return r->last = ++r->count > MOST_BYTES ? EOF : r->read_char(r->data); }

static void skip_space(reader *r) {
  while (next(r) != EOF && isspace((unsigned char)r->last)) continue;
}

// These copy one kind of wisdom, from the last character on, and say whether they found its end.
static bool copy_parentheses(reader *r, FILE *copy) {
  int depth = 0;
  do {
    fputc(r->last, copy);
    depth += (r->last == '(') - (r->last == ')');
  } while (depth > 0 && next(r) != EOF);
  return depth == 0;
}

static bool copy_measurements(reader *r, FILE *copy) {
  char line[sizeof "end"];  // without its spaces
  size_t length = 0;
  for (;; next(r)) {
    if (r->last != EOF) fputc(r->last, copy);
    if (r->last == '\n' || r->last == EOF) {
      if (length == strlen("end") && memcmp(line, "end", length) == 0) return true;
      if (r->last == EOF) return false;
      length = 0;
    } else if (!isspace((unsigned char)r->last) && length < sizeof line) {
      line[length++] = r->last;
    }
  }
}

static char *take(reader *r, bool (*copy_part)(reader *, FILE *)) {
  char *text = NULL;
  size_t length;
  FILE *copy = open_memstream(&text, &length);
  if (!copy) return NULL;
  bool is_whole = copy_part(r, copy);
  r->last = EOF;
  if (fclose(copy) == 0 && is_whole) return text;
  free(text);
  return NULL;
}

// It keeps FFTW's part for a precision, unless that is NULL.
static bool import(precision *keeper, reader *r) {
  skip_space(r);
  if (r->last == '(') {
    char *fftws = take(r, copy_parentheses);
    if (!fftws) return false;
    if (keeper && strncmp(fftws, "(fftw-", strlen("(fftw-")) == 0) {
      keep_fftws(keeper, fftws);
    } else {
      free(fftws);
    }
    skip_space(r);
  }
  char *ours = r->last == 'd' ? take(r, copy_measurements) : NULL;
  bool imported = ours && load_library() && dlfft.measurements_import(NULL, NULL, ours) == DLFFT_OK;
  free(ours);
  return imported;
}

bool import_wisdom(precision *p, fftw_read_char_func read_char, void *data) {
  return read_char && import(p, &(reader){.read_char = read_char, .data = data});
}

static int read_file(void *file) { return getc((FILE *)file); }

bool import_wisdom_from_file(precision *p, FILE *file) {
  reader r = {.read_char = read_file, .data = file, .last = EOF};
  bool imported = file && import(p, &r);
  if (r.last != EOF) ungetc(r.last, file);  // the other precision's wisdom may follow
  return imported;
}

static int read_text(void *place) {
  const unsigned char **text = place;
  return **text ? *(*text)++ : EOF;
}

bool import_wisdom_from_text(precision *p, const char *text) { return text && import_wisdom(p, read_text, &text); }

bool import_wisdom_from_path(precision *p, const char *path) {
  FILE *file = path ? fopen(path, "re") : NULL;
  bool imported = import_wisdom_from_file(p, file);
  if (file) fclose(file);
  return imported;
}

// No program writes that file back, so its wisdom must not displace that of the program's own.
bool import_system_wisdom(const precision *p) { return import_wisdom_from_path(NULL, p->system_wisdom); }

void forget_wisdom(precision *p) {
  keep_fftws(p, NULL);
  if (is_loaded()) dlfft.measurements_forget(p->real);
}
