package engine

import (
	"runtime"
	"sync/atomic"
	"testing"
	"unsafe"
)

func TestEachTaskRunsOnceWithScratchOfItsOwn(t *testing.T) {
	for _, workers := range []int{1, 3, 1000} {
		var runs [50]atomic.Int32
		err := RunTasks(len(runs), workers, 100, func(task int, scratch unsafe.Pointer) {
			own := unsafe.Slice((*byte)(scratch), 100)
			own[0], own[99] = byte(task), byte(task)
			runtime.Gosched()
			if uintptr(scratch)%64 == 0 && own[0] == byte(task) && own[99] == byte(task) {
				runs[task].Add(1)
			}
		})
		for task := range runs {
			if err != nil || runs[task].Load() != 1 {
				t.Fatalf("%d workers: task %d ran well %d times; the error is %v", workers, task, runs[task].Load(), err)
			}
		}
	}
}

func TestALoanTakesOnlyIdleScratchOfAboutItsSize(t *testing.T) {
	DropIdleScratch()
	first, err := Borrow(4000, "a test")
	if err != nil {
		t.Fatal(err)
	}
	first.Release()
	for _, bytes := range []int{4001, 1000, 3900} {
		next, err := Borrow(bytes, "a test")
		if isSame := next.Data() == first.Data(); err != nil || isSame != (bytes == 3900) {
			t.Errorf("a loan of %d has the memory of one of 4000: %v; the error is %v", bytes, isSame, err)
		}
	}
}
