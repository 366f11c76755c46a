package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A Loan is scratch that a plan holds for its whole life, which may be just one call. Fresh pages would cost such a plan more than its work.
// The memory is not cleared. It starts on a cache line, and lasts until it is released or unreachable.
type Loan struct{ w *workspace }

// Borrow takes idle scratch that is at most a quarter larger than those bytes, or else new memory.
// The system's refusal is an ErrTooLarge, which says what the memory was for.
func Borrow(bytes int, what string) (Loan, error) {
	w := takeIdleBetween(bytes, bytes+bytes/4)
	if w != nil {
		return Loan{w}, nil
	}
	block, err := Allocate(bytes, what)
	if err != nil {
		return Loan{}, err
	}
	return Loan{&workspace{frame{scratch: block.Data}, block}}, nil
}

// Data is the memory's start.
func (l Loan) Data() unsafe.Pointer { return l.w.scratch }

// Release makes it idle scratch.
func (l Loan) Release() { l.w.shelve() }

// A Task does one numbered part of some work. Its scratch starts on a cache line, and may have any contents.
type Task func(task int, scratch unsafe.Pointer)

func (do Task) runTask(f *frame, _ *partition, task, _ int) { do(task, f.scratch) }

// RunTasks lends the workers and their scratch to work that is no recipe. It does tasks 0 to count−1 in any
// order, on up to that many workers, and passes on any panic. If it fails, for want of scratch, it has done none.
func RunTasks(count, workers, scratchBytes int, do Task) error {
	if count == 0 {
		return nil
	}
	scratchBytes += -scratchBytes & (kernel.LineBytes - 1)
	w, err := takeWorkspace(scratchBytes)
	if err != nil {
		return err
	}
	defer w.release()
	workers = min(workers, count, recipe.MaxWorkers)
	if workers > 1 && share(&w.frame, do, partition{}, count, workers, scratchBytes) {
		return nil
	}
	for task := range count {
		do(task, w.scratch)
	}
	return nil
}
