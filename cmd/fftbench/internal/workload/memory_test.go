package workload

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestASystemWithoutHugePagesSaysWhy(t *testing.T) {
	system := func(mode string) fstest.MapFS {
		return fstest.MapFS{"enabled": {Data: []byte(mode)}, "hpage_pmd_size": {Data: []byte("2097152\n")}}
	}
	for _, test := range []struct {
		folder fstest.MapFS
		want   string
	}{
		{nil, "no transparent huge pages"},
		{system("always madvise [never]\n"), "turned off"},
		{system("always [madvise] never\n"), "2097152 <nil>"},
		{system("[always] madvise never\n"), "2097152 <nil>"},
	} {
		if got := fmt.Sprintln(hugePageBytes(test.folder)); !strings.Contains(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestHugeBuffersStartAtTheirOffsetInAdvisedMemory(t *testing.T) {
	page, err := hugePageBytes(os.DirFS(hugePageFolder))
	if err != nil {
		t.Skip(err)
	}
	for _, length := range []int{3, page / 8} {
		b := newBuffer(t, Case{Op: ComplexOut, Batch: 1, Sides: []int{length}, Layout: Dense, Offset: 16, HugePages: true})
		b.Fill()
		for _, a := range []Array{b.Signal, b.Spectrum} {
			start := uintptr(a.Data())
			if start%uintptr(page) != 16 || !isAdvised(t, start) || !isAdvised(t, start+uintptr(len(a.Memory))-1) {
				t.Errorf("%v: the memory at %#x is not 16 bytes into advised huge pages", b.Case, start)
			}
		}
	}
}

// isAdvised reports whether an address's mapping has the flag that MADV_HUGEPAGE sets.
func isAdvised(t *testing.T, address uintptr) bool {
	t.Helper()
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Skip(err)
	}
	for _, mapping := range regexp.MustCompile(`(?ms)^[0-9a-f]+-.*?^VmFlags:.*?$`).FindAllString(string(mappings), -1) {
		var start, end uintptr
		if _, err := fmt.Sscanf(mapping, "%x-%x", &start, &end); err == nil && start <= address && address < end {
			return strings.Contains(mapping, " hg")
		}
	}
	return false
}
