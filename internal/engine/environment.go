package engine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// ErrOption is wrapped when an option or a variable of the environment has a bad value.
var ErrOption = errors.New("bad option")

// The C library replaces these before any call, since it keeps GOMAXPROCS as low as its callers allow.
var (
	// DefaultWorkers is for a call that sets none, while DLFFT_WORKERS is unset.
	DefaultWorkers = func() int { return runtime.GOMAXPROCS(0) }
	// HelpersStarted is told how many helpers there are, whenever that grows.
	HelpersStarted = func(int) {}
)

// EnvironmentWorkers gives DLFFT_WORKERS, as it was at the first call. It is 0 while that is unset or blank.
var EnvironmentWorkers = sync.OnceValues(func() (int, error) { return parseWorkers(os.Getenv("DLFFT_WORKERS")) })

func parseWorkers(text string) (int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%w: DLFFT_WORKERS must be a whole number of at least 1, not %q", ErrOption, text)
	}
	return n, nil
}
