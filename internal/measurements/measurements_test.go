package measurements

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

const version1, version2 = "testdata/version1.txt", "testdata/version2.txt"

func textOf(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func along(n, src, dst int64, operands ...int64) Axis { return Axis{n, src, dst, operands} }

var (
	zen        = CPU{"AuthenticAMD", 25, 1, "avx2", 32768, 524288}
	intel      = CPU{"GenuineIntel", 6, 143, "avx512", 49152, 2097152}
	inVersion2 = []*Entry{{
		zen,
		Problem{Operation: "complex", Item: []Axis{along(480, 640, 640), along(640, 1, 1)}, Batch: []Axis{along(8, 307200, -307200)}},
		Complete, map[string]string{"forward axis 0 method": "columns 12·10·4", "forward axis 0 tile": "32"},
	}, {
		zen,
		Problem{
			Operation: "filter", Double: true, Prepared: true, Operands: []Operand{{Format: "complex"}},
			Item: []Axis{along(48, 64, 64, 64), along(64, 1, 1, 1)}, Repeat: new(along(0, 3072, 9216)), Bank: new(along(3, 0, 3072, 3072)),
		},
		250 * time.Millisecond, map[string]string{"fused radices": ""},
	}, {
		intel,
		Problem{Operation: "real-inverse", Overwrite: true, Item: []Axis{along(4, 5e9, 1e10), along(30, 1, 1)}},
		Complete, map[string]string{},
	}, {
		intel,
		Problem{
			Operation: "real-to-real", Steps: []string{"Formula{x * in1 + in2}"}, InPlace: true,
			Operands: []Operand{{"real", false}, {"real", true}}, Item: []Axis{along(30, 1, 1, 0, 1)},
		},
		Complete, map[string]string{},
	}}
	inVersion1 = inVersion2[:3]
)

func TestAFileOfEachVersionOpensWholeHoweverItWasSaved(t *testing.T) {
	first, latest := textOf(t, version1), textOf(t, version2)
	checkOpens(t, first, inVersion1)
	checkOpens(t, latest, inVersion2)
	checkOpens(t, strings.TrimSuffix(latest, "end\n")+first, slices.Concat(inVersion2, inVersion1))
	checkOpens(t, strings.TrimSuffix(first, "end\n")+latest, slices.Concat(inVersion1, inVersion2))
}

func TestVersion1sStepsBecomePhases(t *testing.T) {
	const line, plane, bank = "", "axis 8 src 8 dst 8 operand 8", "bank 2 src 0 dst 8 operand 8"
	for _, c := range []struct{ operation, shape, step, want string }{
		{"complex", line, "2", "forward"}, {"centered", line, "2", "forward"},
		{"real", line, "2", "halve"}, {"real", plane, "3", "forward"},
		{"real-inverse", plane, "2", "inverse"}, {"real-inverse", line, "3", "unhalve"},
		{"filter", plane, "1", "forward"}, {"filter", plane, "2", "middle"}, {"filter", plane, "4", "inverse"},
		{"filter", line, "4", "inverse,transform 2 forward"}, {"filter", bank, "1", "forward"}, {"filter", bank, "4", "transform 2 forward"},
		{"real-filter", plane, "1", "halve"}, {"real-filter", plane, "2", "forward"}, {"real-filter", plane, "3", "middle"},
		{"real-filter", plane, "5", "inverse"}, {"real-filter", line, "6", "unhalve"},
		{"real-filter", bank, "5", "transform 2 inverse"}, {"real-filter", bank, "6", "transform 2 unhalve"},
	} {
		const form = "dlfft measurements 1\n%vproblem %s single\naxis 8 src 1 dst 1 operand 1\n%s\nchoose step %s axis 0 tile = 4\nend"
		entries, err := Parse(fmt.Appendf(nil, form, zen, c.operation, c.shape, c.step))
		want := map[string]string{}
		for phase := range strings.SplitSeq(c.want, ",") {
			want[phase+" axis 0 tile"] = "4"
		}
		if err != nil || !maps.Equal(entries[0].Choices, want) {
			t.Errorf("%+v: %v, with\n%s", c, err, Format(entries))
		}
	}
}

func checkOpens(t *testing.T, clean string, want []*Entry) {
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF and a BOM":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":      "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"stray spaces":     strings.NewReplacer(" ", " \t ", "\n", " \n ").Replace(clean),
		"no final newline": strings.TrimSpace(clean),
	} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v, with\n%s", name, err, Format(got))
		}
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	clean := textOf(t, version2)
	for _, c := range []struct{ old, new, want string }{
		{clean, "", "line 1: the file is empty"},
		{"dlfft", "fftw", `line 1: expected "dlfft measurements 2"`},
		{"measurements 2", "measurements 3", `line 1: the format has version "3"`},
		{"dlfft", "\xff\xfed\x00", "line 1: it is not UTF-8"},
		{"family 25", "family x", `line 3: "x" is not a whole number`},
		{"cpu AuthenticAMD family 25 model 1 level avx2 l1 32768 l2 524288", "", `line 5: "problem" needs a "cpu"`},
		{"complex single", "complex half", "line 5: expected"},
		{"complex single", "complex single fast", `line 5: "fast"`},
		{"problem complex single", "", `line 6: "axis" needs a "problem"`},
		{"problem complex single", "problem real single\nproblem complex single", "line 6: the problem before it has no axis"},
		{"axis 480", "axis 0", "line 6: the length is 0"},
		{"axis 480", "axis 99999999999999999999", "line 6: \"9"},
		{"axis 480 src", "axis 480 from", `line 6: expected "axis N src N`},
		{"  batch", strings.Repeat("axis 1 src 0 dst 0 operand 0\n", 62) + "batch", "line 70: the problem has more than 64"},
		{"tile = 32", "tile 32", "line 10: expected"},
		{"tile = 32", "method = 32", "line 10: \"forward axis 0 method\" is chosen twice"},
		{"tile = 32", "tile = 32\rend", "line 10: it has a carriage return"},
		{"bank 3", "repeat 3", "line 17: the problem has a repeat already"},
		{"250ms", "soon", `line 18: "soon"`},
		{"budget", "gadget", `line 18: no line starts with "gadget"`},
		{"Formula{x * in1 + in2}", "", "line 28: expected"},
		{"real destination", "real source", "line 30: expected"},
		{"operand 0 1", "operand", "line 31: expected"},
		{"end\n", "", "line 32: the file is cut short"},
		{"end\n", "end\nend\n", "line 34: there is text after"},
		{"end\n", "end\n" + strings.Repeat(strings.Repeat(" ", 1000)+"\n", 5000), "passes the limit"},
	} {
		if got, err := Parse([]byte(strings.Replace(clean, c.old, c.new, 1))); got != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	for n := range len(strings.TrimSpace(clean)) {
		if _, err := Parse([]byte(clean[:n])); err == nil {
			t.Errorf("the first %d bytes pass for a file", n)
		}
	}
}

func TestRandomEntriesAreReadAsWritten(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		axes := func(n int) (list []Axis) {
			for range n {
				list = append(list, along(1+random.Int64N(1<<40), int64(random.Uint64()), random.Int64N(9)-4, random.Int64N(2)))
			}
			return list
		}
		set := Set{}
		for range random.IntN(6) {
			e := *inVersion2[random.IntN(len(inVersion2))]
			e.CPU.Model, e.Problem.Item, e.Problem.Batch = random.Int64N(3), axes(1+random.IntN(3)), axes(random.IntN(3))
			e.Budget = time.Duration(random.Int64() >> random.IntN(64))
			set.Add(&e)
		}
		if got, err := Parse(Format(set.Sorted())); err != nil || !reflect.DeepEqual(got, set.Sorted()) {
			t.Fatalf("seed %d: %v, for\n%s", seed, err, Format(set.Sorted()))
		}
	}
}

func FuzzParse(f *testing.F) {
	clean := textOf(f, version2)
	for _, seed := range []string{clean, textOf(f, version1), clean[:len(clean)/2], "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), string(Format(nil)), ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		entries, err := Parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("%q names no line", err)
			}
			return
		}
		if again, err := Parse(Format(entries)); err != nil || !reflect.DeepEqual(again, entries) {
			t.Fatalf("%v, after saving\n%s", err, Format(entries))
		}
	})
}

func TestWhichProblemsShareAnEntry(t *testing.T) {
	for _, c := range []struct {
		rows, columns         int64
		prepared              bool
		withPlan, withBatches bool
	}{{256, 256, false, true, false}, {255, 256, false, false, false}, {1, 1 << 20, false, false, false}, {4, 4, true, true, true}, {1, 16, true, false, false}} {
		alone := Problem{Prepared: c.prepared, Item: []Axis{{Len: c.rows}, {Len: c.columns}}}
		plan, batch := alone, alone
		plan.Repeat, batch.Batch = &Axis{Src: 1}, []Axis{{Len: 2}}
		if key := KeyOf(zen, alone); (key == KeyOf(zen, plan)) != c.withPlan || (key == KeyOf(zen, batch)) != c.withBatches {
			t.Errorf("not so: %+v", c)
		}
	}
}

func TestWritingReplacesAFileWholeOrNotAtAll(t *testing.T) {
	dir, set, tooMany := t.TempDir(), Set{}, Set{}
	path := filepath.Join(dir, "measurements.txt")
	set.Add(inVersion2...)
	for i := range 5000 {
		tooMany.Add(&Entry{Problem: Problem{Operation: fmt.Sprintf("%0900d", i)}})
	}
	if err := errors.Join(os.WriteFile(path, nil, 0o600), Write(path, set)); err != nil {
		t.Fatal(err)
	}
	for want, err := range map[string]error{
		"limit": Write(path, tooMany), "regular": Write(dir, set), "empty": Write("", set), "absent": Write(filepath.Join(dir, "absent", "file"), set),
	} {
		if !errors.Is(err, ErrFile) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 || textOf(t, path) != textOf(t, version2) {
		t.Errorf("%v were left, with\n%s", files, textOf(t, path))
	}
	if _, err := Read(path + "x"); !errors.Is(err, ErrFile) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if runtime.GOOS != "linux" {
		return
	}
	reader, err := os.Open(path)
	link := filepath.Join(dir, "link")
	if err := errors.Join(err, os.Symlink(path, link), Write(link, nil)); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	before, _ := reader.Stat()
	if after, _ := os.Stat(path); os.SameFile(before, after) || after.Mode() != before.Mode() || textOf(t, path) != string(Format(nil)) {
		t.Errorf("saving through a link did not replace its target, in mode %v", before.Mode())
	}
}
