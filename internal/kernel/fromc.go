//go:build (amd64 || arm64) && !purego && linux

package kernel

import "unsafe"

// EntriesForC gives the addresses of two functions with C's calling convention, by which a
// thread that has been in Go before runs freestanding kernels without entering Go again.
// They are zero in a build that lacks them.
//
//	bool can_call(void);                 // whether a kernel's check of the stack would pass
//	void call(const uintptr_t words[8]); // a [Func]'s first six arguments, and then those of LastWordsForC
func EntriesForC() (canCall, call uintptr)

// LastWordsForC gives the two words that name the kernel. It must stay reachable while C uses them.
func (k *Kernel) LastWordsForC() (argument, entry uintptr) {
	if k.Entry != 0 {
		return 0, k.Entry
	}
	return uintptr(unsafe.Pointer(k)), entryOfRunInGo()
}

// runInGo has a kernel where a [Func] has its stream.
//
//nolint:unused // assembly takes its address
func runInGo(dst, src, table, constants unsafe.Pointer, nest *Nest, scale float64, k *Kernel) {
	k.Run(dst, src, table, constants, nest, scale, nil)
}

// entryOfRunInGo gives the address at which it takes its arguments on the stack, as assembly does.
func entryOfRunInGo() uintptr
