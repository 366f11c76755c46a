package tuning

import "github.com/dlfft/dlfft/internal/measurements"

// Passing measurements on to the new runtime of a forked child, which has none of this one's memory.

// A watch hears of each change to what is known. It is guarded by known's lock.
type watch struct {
	tell    func(text []byte, replaces bool) // nil if nobody watches
	entries int                              // in the texts that have not been replaced
}

var watcher watch

// WatchMeasurements has tell called, from now on, with the text of a file whenever what is known changes.
// The text adds to the earlier ones, or else replaces them all.
func WatchMeasurements(tell func(text []byte, replaces bool)) {
	known.Lock()
	defer known.Unlock()
	watcher = watch{tell, len(known.set)}
}

// tellAdded costs only as much as what is new, since a program may plan thousands of problems.
func (w *watch) tellAdded(entries []*measurements.Entry) {
	w.entries += len(entries)
	isMostlyStale := w.entries > 2*len(known.set)
	switch {
	case w.tell == nil || len(entries) == 0:
	case isMostlyStale:
		w.tellAll()
	default:
		w.tell(measurements.Format(entries), false)
	}
}

func (w *watch) tellAll() {
	w.entries = len(known.set)
	if w.tell != nil {
		w.tell(measurements.Format(known.set.Sorted()), true)
	}
}

// InheritMeasurements takes a watcher's texts, oldest first, and must come before any other call. They
// have the entries of DLFFT_MEASUREMENTS, so that file, which may now be out of reach, is not read again.
func InheritMeasurements(texts [][]byte) {
	for _, text := range texts {
		entries, err := measurements.Parse(text)
		if err != nil {
			continue // it is too long, which costs only its own entries
		}
		EnvironmentMeasurements = func() error { return nil }
		record(entries...)
	}
}
