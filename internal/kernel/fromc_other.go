//go:build !(amd64 || arm64) || purego || !linux

package kernel

// EntriesForC gives zeros, since C cannot call this build's kernels.
func EntriesForC() (canCall, call uintptr) { return 0, 0 }

// LastWordsForC gives zeros too.
func (k *Kernel) LastWordsForC() (argument, entry uintptr) { return 0, 0 }
