package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/reference"
)

func TestSizesAreReadAsPeopleTypeThem(t *testing.T) {
	for list, want := range map[string]string{
		"512":                      "1x512x512",
		"480x640":                  "1x480x640",
		"64X256×256":               "64x256x256",
		" 480 x 640 , 8\t16,,\n4 ": "1x480x640 1x8x8 1x16x16 1x4x4",
		"480\u00a0×\u00a0640":      "1x480x640",
	} {
		cases, err := ParseSizes(list, 2)
		var got []string
		for _, c := range cases {
			got = append(got, c.Size())
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, %v; want %q", list, got, err, want)
		}
	}
}

func TestBadSizesNameTheCause(t *testing.T) {
	for _, test := range []struct {
		list string
		rank int
		want string
	}{
		{" , ", 2, "no size"},
		{"8x", 2, `"8x"`},
		{"8x0", 2, `"0" is not a length`},
		{"1.5", 2, `"1.5" is not a length`},
		{"99999999999999999999", 1, "not a length"},
		{"1,024", 2, "thousands"},
		{"2x3x4x5", 2, "4 axes"},
		{"8x8", 3, "-rank 3"},
	} {
		if _, err := ParseSizes(test.list, test.rank); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q at rank %d: got %v, want %q", test.list, test.rank, err, test.want)
		}
	}
}

func TestLayoutsHaveTheirStrides(t *testing.T) {
	for layout, want := range map[Layout][]int{Dense: {50, 10, 1}, Padded: {120, 24, 1}, ChannelsLast: {1, 30, 3}} {
		if got := newBuffer(t, Case{Batch: 3, Sides: []int{5, 10}, Layout: layout}).Signal.Strides; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", layout, got, want)
		}
	}
}

func TestRealRowsArePaddedOnlyInPlace(t *testing.T) {
	for op, want := range map[Op][]int{Real: {60, 12, 1}, RealInverse: {60, 12, 1}, RealFilter: {60, 12, 1}, RealOut: {50, 10, 1}} {
		b := newBuffer(t, Case{Op: op, Batch: 3, Sides: []int{5, 10}, Layout: Dense})
		if !slices.Equal(b.Signal.Strides, want) || !slices.Equal(b.Spectrum.Strides, []int{30, 6, 1}) ||
			(b.Signal.Data() != b.Spectrum.Data()) != (op == RealOut) {
			t.Errorf("%v: the signal has strides %v at %p, and the spectrum %v at %p",
				op, b.Signal.Strides, b.Signal.Data(), b.Spectrum.Strides, b.Spectrum.Data())
		}
	}
}

func TestPartsOfASuiteKeepItsLargerPlanes(t *testing.T) {
	for name, want := range map[string]int{"standard": 24, "standard-256": 17, "Standard_1024": 9, "stacks": 21, "stacks-256": 10} {
		if cases, err := Suite(name, ""); err != nil || len(cases) != want {
			t.Errorf("%s: got %v, %v; want %d cases", name, cases, err, want)
		}
	}
}

func TestEveryLineIsBothSingleAndBatched(t *testing.T) {
	cases, err := Suite("lines", "")
	if err != nil || len(cases)%2 != 0 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	for pair := range slices.Chunk(cases, 2) {
		single, batched := pair[0], pair[1]
		if len(single.Sides) != 1 || single.Batch != 1 || batched.Batch < 2 || !slices.Equal(single.Sides, batched.Sides) || single.Double != batched.Double {
			t.Errorf("%v is beside %v", single, batched)
		}
	}
}

func TestEverySuiteIsValid(t *testing.T) {
	for _, name := range SuiteNames() {
		cases, err := Suite(name, "1")
		if err != nil || len(cases) == 0 {
			t.Errorf("%s: %d cases, %v", name, len(cases), err)
		}
		for _, c := range cases {
			if err := c.Validate(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestRandomSuiteIsHalfSmoothInBothPrecisions(t *testing.T) {
	for range 100 {
		seed := fmt.Sprintf("%016x", rand.Uint64())
		cases, err := Suite("random", seed)
		if err != nil || len(cases) != 50 {
			t.Fatalf("seed %s: %d cases, %v", seed, len(cases), err)
		}
		kinds := map[[2]bool]int{}
		for _, c := range cases {
			kinds[[2]bool{isSmooth(c.Points(), 7), c.Double}]++
			if slices.Min(c.Sides) < 8 || slices.Max(c.Sides) > 3000 {
				t.Errorf("seed %s: %v is out of range", seed, c)
			}
		}
		want := map[[2]bool]int{{true, false}: 13, {true, true}: 12, {false, false}: 13, {false, true}: 12}
		if !reflect.DeepEqual(kinds, want) {
			t.Errorf("seed %s: counts by smooth and double are %v", seed, kinds)
		}
	}
}

func TestStacksAreSmoothAndJustFill64MiBInEveryOperation(t *testing.T) {
	for seed := range 20 {
		for _, name := range []string{"stacks", "random-stacks"} {
			cases, err := Suite(name, fmt.Sprint(seed))
			if err != nil || len(cases) < 20 {
				t.Fatalf("%s, seed %d: %d cases, %v", name, seed, len(cases), err)
			}
			for _, c := range cases {
				if !isSmooth(c.Points(), 7) || slices.Min(c.Sides) < 16 || slices.Max(c.Sides) > 1024 {
					t.Errorf("%s, seed %d: %v", name, seed, c)
				}
				for _, c.Op = range Ops() {
					signal, _ := c.Filled().arrays()
					item := signal.Bytes() / signal.Shape[0]
					if signal.Bytes() < 64<<20 || signal.Bytes()-item >= 64<<20 {
						t.Errorf("%s, seed %d: %v takes %d bytes in %v", name, seed, c.Filled(), signal.Bytes(), c.Op)
					}
				}
			}
		}
	}
}

func TestAHashAndItsAbbreviationDrawTheSameShapes(t *testing.T) {
	full, _ := Suite("random", "0123abcdef0123abcdef0123abcdef0123abcdef")
	short, _ := Suite("Random", " 0123ABC\n")
	other, _ := Suite("random", "0123abd")
	if !reflect.DeepEqual(full, short) || reflect.DeepEqual(full, other) {
		t.Errorf("got\n%v\n%v\n%v", full, short, other)
	}
}

func TestReferenceAgreesWithAWiderDFT(t *testing.T) {
	seed := rand.Uint64()
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	shapes := [][]int{{1, 1}, {1, 4099}, {1, 4096}}
	for range 30 {
		shapes = append(shapes, []int{1 + random.IntN(3), 1 + random.IntN(20), 1 + random.IntN(40), 1 + random.IntN(9)}[:2+random.IntN(3)])
	}
	for _, shape := range shapes {
		c := Case{Batch: shape[0], Sides: shape[1:], Double: true, Layout: Dense}
		buffer := newBuffer(t, c)
		buffer.Fill()
		data := Elements[complex128](buffer.Signal)
		copy(data, reference.Forward(data, shape, []int{1, 2, 3}[:len(c.Sides)]))
		if got := buffer.RelativeError(); !(got < 2e-15) {
			t.Errorf("%v: relative error %g", c, got)
		}
	}
}

func TestCosineAndSineReferenceAgreesWithAWiderOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for op := DCT1; op <= DST4; op++ {
		for _, n := range []int{2, 3, 8, 17, 100, 257, 1024} {
			line, reals := randomLine(random, n, op), make([]float64, n)
			for j, value := range line {
				reals[j] = real(value)
			}
			var want []complex128
			for _, value := range reference.Trigonometric(reals, op >= DST1, int(op.String()[3]-'0')) {
				want = append(want, complex(value, 0))
			}
			if got := reference.RelativeError(op.spectrumOf(line), want, 1); !(got < 2e-15) {
				t.Errorf("%v of %d: relative error %g", op, n, got)
			}
		}
	}
}

func TestBuffersStartAtTheirOffset(t *testing.T) {
	for offset := 0; offset < CacheLine; offset += 4 {
		buffer := newBuffer(t, Case{Batch: 1, Sides: []int{3}, Layout: Dense, Offset: offset})
		if got := uintptr(buffer.Signal.Data()) % CacheLine; got != uintptr(offset) {
			t.Errorf("got offset %d, want %d", got, offset)
		}
	}
}

func TestDoingNothingIsWrongForEveryOperation(t *testing.T) {
	for _, op := range Ops() {
		buffer := newBuffer(t, Case{Op: op, Batch: 2, Sides: []int{6, 5}, Layout: Dense})
		_, dst := buffer.Ends()
		dst.write(buffer.reference.output, 1) // as an earlier library would have left it
		right := buffer.RelativeError()
		buffer.Fill()
		if wrong := buffer.RelativeError(); !(right < 1e-7 && wrong > 0.5) {
			t.Errorf("%v: the error is %g for the answer, and %g for no work", op, right, wrong)
		}
	}
}

func TestReserveKeepsRepeatedTransformsInRange(t *testing.T) {
	for _, length := range []int{1, 2, 1000, 1 << 16} {
		for _, wanted := range []int{1, 7, 1000} {
			buffer := newBuffer(t, Case{Batch: 1, Sides: []int{length}, Layout: Dense})
			buffer.Fill()
			value := &Elements[float32](buffer.Signal)[0]
			first := *value
			for range 100 {
				calls := buffer.Reserve(wanted)
				lowest := *value / first
				*value *= float32(math.Pow(float64(length), float64(calls)/2))
				if highest := *value / first; calls < 1 || calls > wanted || lowest < 0x1p-60 || highest > 0x1p80 {
					t.Fatalf("length %d: %d of %d calls go from %g to %g", length, calls, wanted, lowest, highest)
				}
			}
		}
	}
}

func newBuffer(t *testing.T, c Case) *Buffer {
	t.Helper()
	b, err := NewBuffer(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Free)
	return b
}
