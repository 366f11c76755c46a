package simd

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

// Emulated runs name the level that their CPU should be found to have.
func TestBestIsTheLastAvailableLevel(t *testing.T) {
	levels := Available()
	if levels[0] != Portable || levels[len(levels)-1] != Best() {
		t.Errorf("available %v, best %v", levels, Best())
	}
	if want := os.Getenv("DLFFT_TEST_BEST"); want != "" && Best().String() != want {
		t.Errorf("best is %v, want %s", Best(), want)
	}
}

func TestParseLevelTakesNamesAsTyped(t *testing.T) {
	for name, want := range map[string]Level{"portable": Portable, " AVX2 ": AVX2, "AVX-512": AVX512, "avx_512": AVX512, "avx 512": AVX512, "Neon": NEON} {
		if got, err := ParseLevel(name); got != want || err != nil {
			t.Errorf("ParseLevel(%q) = %v, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "sse2", "avx"} {
		if _, err := ParseLevel(name); !errors.Is(err, ErrLevel) || !strings.Contains(err.Error(), `"`+name+`"`) {
			t.Errorf("ParseLevel(%q): %v", name, err)
		}
	}
}

func TestEnvironmentCapsTheLevel(t *testing.T) {
	x86, arm := []Level{Portable, AVX2, AVX512}, []Level{Portable, NEON}
	for _, c := range []struct {
		detected []Level
		name     string
		want     []Level
	}{
		{x86, "", x86}, {x86, "avx512", x86}, {x86, "AVX2", x86[:2]}, {x86, "portable", x86[:1]}, {x86, "neon", x86[:1]},
		{x86[:2], "avx512", x86[:2]}, {arm, "avx2", arm}, {arm, "portable", arm[:1]},
	} {
		if got, err := capLevels(slices.Clone(c.detected), c.name); !slices.Equal(got, c.want) || err != nil {
			t.Errorf("%v capped at %q: %v, %v", c.detected, c.name, got, err)
		}
	}
	if _, err := capLevels(x86, "fast"); !errors.Is(err, ErrLevel) || !strings.Contains(err.Error(), "DLFFT_SIMD") {
		t.Errorf("an unknown cap gives %v", err)
	}
}

func TestOnlyAvailableLevelsPassTheCheck(t *testing.T) {
	for l := Portable - 1; l <= NEON+1; l++ {
		set, err := Kernels(l, false)
		if err == nil {
			err = Check(l)
		}
		if slices.Contains(Available(), l) {
			if err != nil || !strings.HasPrefix(set.String(), l.String()) {
				t.Errorf("%v: %v, %v", l, set, err)
			}
		} else if !errors.Is(err, ErrLevel) || !strings.Contains(err.Error(), l.String()) {
			t.Errorf("%v: %v", l, err)
		}
	}
}
