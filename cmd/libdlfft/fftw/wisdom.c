// Importing and exporting wisdom. Its text is FFTW's own wisdom, our notes (see lists.c), and dlfft's measurements.
//
// FFTW reads its part and ignores the rest, so one file serves a program with this library and without it.
// A plus sign after a closing parenthesis says that another part follows.
#include "shared.h"

#include <ctype.h>

// Far more than any wisdom has. It ends a stream that never does.
enum { MOST_BYTES = 64 << 20 };

static const char separator[] = "+\n";
static const char first_heading[] = "dlfft measurements 1\n", latest_heading[] = "dlfft measurements 2\n";

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

// The lines of imported measurements, each text with its heading and without its end. An export falls back on
// them where no runtime can start, so that a program that rewrites its file does not lose them.
static char *imported_lines;  // under FFTW's lock

static void keep_lines(const char *lines, size_t length) {
  lock_fftw();
  const char *before = imported_lines ? imported_lines : "";
  char *joined;
  if (!memmem(before, strlen(before), lines, length) && asprintf(&joined, "%s%.*s", before, (int)length, lines) >= 0) {
    free(imported_lines);
    imported_lines = joined;
  }
  unlock_fftw();
}

// The text has a last line of "end". One with no entries needs no runtime.
static bool import_measurements(const char *text) {
  const char *lines = strchr(text, '\n');
  const char *end = strrchr(text, 'e');
  if (!lines || lines > end) return false;
  bool is_our_version = starts_with(text, first_heading) || starts_with(text, latest_heading);
  if (is_our_version && lines + strspn(lines, "\n") == end) return true;
  dlfft_status status = load_library() ? dlfft.measurements_import(NULL, NULL, text) : DLFFT_ERROR_TOO_LARGE;
  bool lacks_runtime = status == DLFFT_ERROR_TOO_LARGE || status == DLFFT_ERROR_FORKED;
  if (status != DLFFT_OK && !(lacks_runtime && is_our_version)) return false;
  keep_lines(text, end - text);
  return true;
}

static void print_measurements(FILE *file) {
  const char *text;
  bool may_have_any = is_loaded() || (getenv("DLFFT_MEASUREMENTS") && load_library());
  if (may_have_any && dlfft.measurements_export(&text) == DLFFT_OK) {
    fputs(text, file);
    return;
  }
  lock_fftw();
  fprintf(file, "%s\nend\n", imported_lines ? imported_lines : latest_heading);
  unlock_fftw();
}

// It is false if memory has run out.
static bool print_fftws_wisdom(FILE *file, precision *p) {
  char *(*export)(void) = FFTWS(p, export_wisdom_to_string);
  if (!export) return true;
  lock_fftw();
  char *text = export();
  unlock_fftw();
  char *end = text ? strrchr(text, ')') : NULL;
  if (end) fprintf(file, "%.*s)%s", (int)(end - text), text, separator);
  free(text);
  return end;
}

char *export_wisdom(precision *p) {
  char *text = NULL;
  size_t length;
  FILE *file = open_memstream(&text, &length);
  if (!file) return NULL;
  bool is_whole = print_fftws_wisdom(file, p);
  print_lists(file, p, separator);
  print_measurements(file);
  is_whole &= !ferror(file);
  if (fclose(file) == 0 && is_whole) return text;
  free(text);
  return NULL;
}

bool export_wisdom_to_path(precision *p, const char *path) {
  char *text = export_wisdom(p);
  FILE *file = path && text ? fopen(path, "we") : NULL;
  bool written = file && fputs(text, file) >= 0;
  free(text);
  return file && fclose(file) == 0 && written;
}

typedef struct {
  fftw_read_char_func read_char;
  void *data;
  long count;
  int last;       // read, and not taken, unless it is EOF
  bool may_peek;  // or else a character past the wisdom would be lost to the program
  bool is_systems;
} reader;

static int next(reader *r) {
  r->count++;
  r->last = r->count > MOST_BYTES ? EOF : r->read_char(r->data);
  return r->last;
}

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

// Moves to the part that follows a list, if there is one. Measurements may follow without a plus sign.
static bool find_next_part(reader *r) {
  bool is_announced = next(r) == *separator;
  if (is_announced || (r->may_peek && isspace((unsigned char)r->last))) skip_space(r);
  return is_announced || (r->may_peek && r->last == 'd');
}

static bool import_fftws_list(precision *p, const reader *r, const char *list) {
  int (*import)(const char *) = FFTWS(p, import_wisdom_from_string);
  // No program writes the system's file back, so its list must not come before that of the program's own.
  if (!import) return !r->is_systems && keep_list(p, list);
  lock_fftw();
  bool imported = import(list);
  unlock_fftw();
  return imported;
}

// If the text has wisdom of FFTW's, the verdict is on that alone, as it would be without this library.
static bool import(precision *p, reader *r) {
  enum { PRECISIONS = 2 };
  char *notes[PRECISIONS];
  int note_count = 0;
  bool has_fftws = false, took_fftws = false, has_more = true;
  skip_space(r);
  while (has_more && r->last == '(') {
    char *list = take(r, copy_parentheses);
    has_more = list && find_next_part(r);
    if (list && is_list_of_fftws(list)) {
      has_fftws = true;
      took_fftws |= import_fftws_list(p, r, list);
      free(list);
    } else if (list && note_count < PRECISIONS) {
      notes[note_count++] = list;
    } else {
      free(list);
    }
  }
  char *measurements = has_more && r->last == 'd' ? take(r, copy_measurements) : NULL;
  bool took_ours = measurements && import_measurements(measurements);
  free(measurements);
  for (int i = 0; i < note_count; i++) {
    took_ours = took_ours && keep_list(p, notes[i]);
    free(notes[i]);
  }
  return has_fftws ? took_fftws : took_ours;
}

bool import_wisdom(precision *p, fftw_read_char_func read_char, void *data) {
  return read_char && import(p, &(reader){.read_char = read_char, .data = data});
}

static int read_file(void *file) { return getc((FILE *)file); }

static bool import_file(precision *p, FILE *file, bool is_systems) {
  reader r = {.read_char = read_file, .data = file, .last = EOF, .may_peek = true, .is_systems = is_systems};
  bool imported = file && import(p, &r);
  if (r.last != EOF) ungetc(r.last, file);  // the other precision's wisdom may follow
  return imported;
}

bool import_wisdom_from_file(precision *p, FILE *file) { return import_file(p, file, false); }

static int read_text(void *place) {
  const unsigned char **text = place;
  return **text ? *(*text)++ : EOF;
}

bool import_wisdom_from_text(precision *p, const char *text) {
  return text && import(p, &(reader){.read_char = read_text, .data = &text, .may_peek = true});
}

static bool import_path(precision *p, const char *path, bool is_systems) {
  FILE *file = path ? fopen(path, "re") : NULL;
  bool imported = import_file(p, file, is_systems);
  if (file) fclose(file);
  return imported;
}

bool import_wisdom_from_path(precision *p, const char *path) { return import_path(p, path, false); }

// FFTW may have been built to look elsewhere.
bool import_system_wisdom(precision *p) {
  bool imported = import_path(p, p->system_wisdom, true);
  int (*import)(void) = FFTWS(p, import_system_wisdom);
  if (!import) return imported;
  lock_fftw();
  imported |= import();
  unlock_fftw();
  return imported;
}

void forget_wisdom(precision *p) {
  forget_lists(p);
  TELL_FFTW(p, forget_wisdom, ());
  if (is_loaded()) dlfft.measurements_forget(p->real);
}
