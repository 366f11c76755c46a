// These tests run a C compiler, and wasm cannot start one.
//go:build !wasm

package dlpack_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

func officialInclude(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("DLPACK_INCLUDE")
	if dir == "" {
		const advice = "set DLPACK_INCLUDE to the directory that holds dlpack/dlpack.h, version 1.3"
		if os.Getenv("CI") == "true" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	return dir
}

func TestLayoutMatchesOfficialHeader(t *testing.T) {
	compile := append(strings.Fields(cmp.Or(os.Getenv("CC"), "cc")),
		"-std=c11", "-fsyntax-only", "-I", officialInclude(t), "-I", ".", filepath.Join("testdata", "abi_check.c"))
	if out, err := exec.Command(compile[0], compile[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", compile, err, out)
	}
}

// officialEnum returns an enum's values by their names, in lower case and without the prefix.
func officialEnum(t *testing.T, enum string) map[string]int {
	t.Helper()
	header, err := os.ReadFile(filepath.Join(officialInclude(t), "dlpack", "dlpack.h"))
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(header), "} "+enum+";")
	body := before[strings.LastIndex(before, "typedef enum")+1:]
	values := map[string]int{}
	for _, match := range regexp.MustCompile(`(?m)^\s*kDL(\w+) = (\d+)`).FindAllStringSubmatch(body, -1) {
		if values[strings.ToLower(match[1])], err = strconv.Atoi(match[2]); err != nil {
			t.Fatal(err)
		}
	}
	if len(values) == 0 {
		t.Fatalf("the header has no %s", enum)
	}
	return values
}

func TestEveryOfficialDeviceHasItsName(t *testing.T) {
	for want, value := range officialEnum(t, "DLDeviceType") {
		if got := dlpack.DeviceType(value).String(); strings.ReplaceAll(got, "_", "") != want {
			t.Errorf("device type %d prints as %q, want %q", value, got, want)
		}
	}
}

func TestEveryOfficialTypeCodeHasItsName(t *testing.T) {
	for name, value := range officialEnum(t, "DLDataTypeCode") {
		bits, want := uint8(8), strings.TrimPrefix(name, "opaque")+"8"
		if name == "bool" {
			want = name
		} else if strings.Contains(name, "_") {
			bits, want = name[len("float")]-'0', name
		}
		if got := (dlpack.DType{Code: dlpack.TypeCode(value), Bits: bits, Lanes: 1}).String(); got != want {
			t.Errorf("type code %d prints as %q, want %q", value, got, want)
		}
	}
}
