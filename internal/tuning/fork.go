package tuning

// Passing measurements on to the new runtime of a forked child, which has none of this one's memory.

import "github.com/dlfft/dlfft/internal/measurements"

// watcher is guarded by known.
var watcher func(text []byte)

// WatchMeasurements has watch called, from now on, with all that is known whenever that grows.
func WatchMeasurements(watch func(text []byte)) {
	known.Lock()
	defer known.Unlock()
	watcher = watch
}

func tellWatcher(set measurements.Set) {
	if watcher != nil {
		watcher(measurements.Format(set.Sorted()))
	}
}

// InheritMeasurements takes a watcher's text, and must come before any other call. The text has
// the entries of DLFFT_MEASUREMENTS, so that file, which may now be out of reach, is not read again.
func InheritMeasurements(text []byte) error {
	entries, err := measurements.Parse(text)
	if err == nil {
		EnvironmentMeasurements = func() error { return nil }
		record(entries, nil)
	}
	return err
}
