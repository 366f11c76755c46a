package cpu

import (
	"testing"
	"testing/fstest"

	"github.com/klauspost/cpuid/v2"
)

func TestEveryCoreOfAHybridCPUReportsTheSameCaches(t *testing.T) {
	var performance, efficiency cpuid.CPUInfo
	performance.Cache.L1D, performance.Cache.L2 = 48<<10, 1280<<10
	efficiency.Cache.L1D, efficiency.Cache.L2 = 32<<10, 2<<20
	if l1, l2 := caches(&performance); l1 != (Cache{48 << 10, 12}) || l2.Bytes != 1280<<10 {
		t.Errorf("a CPU with one kind of core has %v and %v", l1, l2)
	}
	performance.Enable(cpuid.HYBRID_CPU)
	efficiency.Enable(cpuid.HYBRID_CPU)
	l1, l2 := caches(&performance)
	if otherL1, otherL2 := caches(&efficiency); l1 != otherL1 || l2 != otherL2 || l1.Ways != 8 {
		t.Errorf("one core has %v and %v, and the other %v and %v", l1, l2, otherL1, otherL2)
	}
}

func TestEveryCoreOfAnArmCPUHasTheFirstOnesDesign(t *testing.T) {
	system := fstest.MapFS{firstCoreID: {Data: []byte("0x00000000412fd050\n")}}
	little, big := cpuid.CPUInfo{Family: 0x2f, Model: 0xd050}, cpuid.CPUInfo{Family: 0x4f, Model: 0xd0b0}
	for _, core := range []*cpuid.CPUInfo{&little, &big} {
		if family, model := design(core, system); family != little.Family || model != little.Model {
			t.Errorf("model %#x has family %#x and model %#x", core.Model, family, model)
		}
	}
	if family, model := design(&big, fstest.MapFS{}); family != big.Family || model != big.Model {
		t.Errorf("on another system it has family %#x and model %#x", family, model)
	}
}
