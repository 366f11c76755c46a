package npy_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/npy"
)

// spellings are all of a 2×12 array of uint8.
var spellings = map[string]string{
	"NumPy's":        "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 12), }",
	"no last comma":  "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 12)}",
	"no spaces":      "{'descr':'u1','fortran_order':False,'shape':(2,12,),}",
	"more spaces":    " { 'descr' : '=u1' ,\n\t'fortran_order' : False , 'shape' : ( 2 ,\n12 ) } ",
	"keys reordered": "{'shape': (2, 12), 'fortran_order': False, 'descr': '<u1'}",
	"double quotes":  `{"descr": ">u1", "fortran_order": False, "shape": (2, 12)}`,
	"Python 2":       "{'descr': '|u1', 'fortran_order': False, 'shape': (2L, 12L), }",
	"Unicode keys":   "{u'descr': u'|u1', U\"fortran_order\": False, u'shape': (2L, 12L), }",
	"a letter":       dictionary("B", "False", "(2, 12)"),
	"a word":         dictionary("uint8", "False", "(2, 12)"),
	"long padding":   dictionary("|u1", "False", "(2, 12)") + strings.Repeat(" ", 65400),
}

func TestEverySpellingAndVersionOpens(t *testing.T) {
	data := []byte("twenty-four bytes of it.")
	for name, text := range spellings {
		for _, version := range []byte{1, 2, 3} {
			t.Run(name, func(t *testing.T) {
				inEveryWay(t, fileOf(version, text, data...), func(t *testing.T, tensor *dlpack.Tensor, err error) {
					must(t, err)
					checkTensor(t, tensor, []int{2, 12}, data)
				})
			})
		}
	}
}

func ofShape(shape string) []byte { return fileOf(1, dictionary("<f8", "False", shape)) }

func ofDescr(descr string) []byte { return fileOf(1, dictionary(descr, "False", "()")) }

var badFiles = []struct {
	content []byte
	want    error
	mention string
}{
	{[]byte("1,2,3\n4,5,6\n"), npy.ErrFormat, `starts with "1,2,3\n"`},
	{[]byte("no"), npy.ErrFormat, `starts with "no"`},
	{[]byte("PK\x03\x04\x14\x00\x00\x00"), npy.ErrFormat, "zip archive"},
	{fileOf(0, ""), npy.ErrFormat, "version is 0.0"},
	{fileOf(4, ""), npy.ErrFormat, "version is 4.0"},
	{[]byte("\x93NUMPY\x01\x01\x00\x00"), npy.ErrFormat, "version is 1.1"},
	{[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"), npy.ErrFormat, "claims 4294967295 bytes"},
	{[]byte("\x93NUMPY\x03\x00\x00\x00\x01\x00"), npy.ErrFormat, "claims 65536 bytes"},
	{[]byte("\x93NUMPY\x01\x00\xff\xff{"), io.ErrUnexpectedEOF, "1 of the 65535 bytes of the header"},
	{[]byte("\x93NUMPY\x01\x00\x00\x00"), npy.ErrFormat, "newline"},
	{bytes.ReplaceAll(ofShape("(0,)"), []byte("\n"), []byte("\r\n")), npy.ErrFormat, "newline"},

	{fileOf(1, "[1, 2]"), npy.ErrFormat, "not a dictionary"},
	{fileOf(1, "{"), npy.ErrFormat, "not a dictionary"},
	{fileOf(1, "{}"), npy.ErrFormat, "no descr"},
	{fileOf(1, "{'descr': '<f8', 'shape': ()}"), npy.ErrFormat, "no fortran_order"},
	{fileOf(1, "{'descr': '<f8' 'shape': ()}"), npy.ErrFormat, "cannot parse"},
	{fileOf(1, "{'descr': f8, 'fortran_order': True, 'shape': ()}"), npy.ErrFormat, "not a string"},
	{fileOf(1, dictionary("<f8", "1", "()")), npy.ErrFormat, "not True or False"},
	{ofShape("(), 'shape': (2,)"), npy.ErrFormat, `"shape" twice`},
	{ofShape("(), 'units': 'm'"), npy.ErrFormat, "more keys"},

	{ofShape("3"), npy.ErrFormat, "not a tuple"},
	{ofShape("(3)"), npy.ErrFormat, "not a tuple"},
	{ofShape("(,)"), npy.ErrFormat, "not a tuple"},
	{ofShape("(2,,3)"), npy.ErrFormat, "not a tuple"},
	{ofShape("(2.5,)"), npy.ErrFormat, "not a tuple"},
	{ofShape("(010,)"), npy.ErrFormat, "not a tuple"},
	{ofShape("(2, -1)"), npy.ErrFormat, "axis 1 has negative length -1"},
	{ofShape("(" + strings.Repeat("1,", 65) + ")"), npy.ErrFormat, "65 axes"},
	{ofShape("(" + strings.Repeat("1,", 30000) + ")"), npy.ErrFormat, "shape takes 60002 bytes"},
	{ofShape("(99999999999999999999,)"), dlpack.ErrTooLarge, "cannot be addressed"},
	{ofShape("(2305843009213693952,)"), dlpack.ErrTooLarge, "cannot be addressed"},
	{ofShape("(65536, 65536, 65536, 65536)"), dlpack.ErrTooLarge, "cannot be addressed"},
	{ofShape("(0, 1073741824, 1073741824)"), dlpack.ErrTooLarge, "cannot be addressed"},
	{ofShape("(2000, 2000)"), io.ErrUnexpectedEOF, "0 of the 32000000 bytes of float64[2000 2000]"},
	{append(ofShape("(250000000,)"), 1, 2, 3), io.ErrUnexpectedEOF, "3 of the 2000000000 bytes"},

	{fileOf(3, "{'descr': [('σ', '<f4')], 'fortran_order': False, 'shape': (), }"), dlpack.ErrDType, "structured"},
	{ofDescr("|O"), dlpack.ErrDType, "an object"},
	{ofDescr("|S5"), dlpack.ErrDType, "a byte string"},
	{ofDescr("<U5"), dlpack.ErrDType, "a Unicode string"},
	{ofDescr("<M8[ns]"), dlpack.ErrDType, "a datetime"},
	{ofDescr("<f16"), dlpack.ErrDType, "a long double"},
	{ofDescr("<g"), dlpack.ErrDType, "a long double"},
	{fileOf(1, "{u'descr': [(u'x', '<f4')], u'fortran_order': False, u'shape': (), }"), dlpack.ErrDType, "structured"},
	{ofDescr("<i3"), dlpack.ErrDType, `"<i3" is not a known`},
	{ofDescr(""), dlpack.ErrDType, `"" is not a known`},
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	for _, test := range badFiles {
		inEveryWay(t, test.content, func(t *testing.T, tensor *dlpack.Tensor, err error) {
			if checkError(t, err, test.want, test.mention); tensor != nil {
				t.Errorf("got %v with the error", tensor)
			}
		})
	}
}

func TestRefusingAllocatesLittle(t *testing.T) {
	for _, test := range badFiles {
		path, before := onDisk(t, test.content), allocated()
		_, _ = npy.Load(path)
		_, _ = npy.Read(bytes.NewReader(test.content))
		if spent := allocated() - before; spent > 2<<20 {
			t.Errorf("%s: allocated %d bytes", test.mention, spent)
		}
	}
}

func TestAFileCutAnywhereIsTruncated(t *testing.T) {
	whole := fileOf(2, dictionary("<i2", "True", "(2, 2)"), 1, 0, 2, 0, 3, 0, 4, 0)
	for length := 1; length < len(whole); length++ {
		inEveryWay(t, whole[:length], func(t *testing.T, _ *dlpack.Tensor, err error) {
			checkError(t, err, npy.ErrFormat, "bytes of")
			checkError(t, err, io.ErrUnexpectedEOF, "")
		})
	}
	_, err := npy.Load(onDisk(t, nil))
	checkError(t, err, npy.ErrFormat, "it is empty")
}

// FuzzRead requires a known error, or an array that survives being written and read again.
func FuzzRead(f *testing.F) {
	add := func(content []byte) {
		if len(content) < 1000 { // long inputs slow the fuzzer down
			f.Add(content)
		}
	}
	for _, test := range badFiles {
		add(test.content)
	}
	data := bytes.Repeat([]byte{0, 1, 2, 0xff}, 24)
	for _, text := range spellings {
		add(fileOf(1, text, data...))
	}
	for i, descr := range []string{"|b1", ">f2", ">c16"} {
		add(fileOf(byte(i+1), dictionary(descr, "True", "(2, 1, 3)"), data...))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		tensor, err := npy.Read(bytes.NewReader(content))
		if err != nil {
			known := []error{npy.ErrFormat, dlpack.ErrDType, dlpack.ErrTooLarge}
			if len(content) > 0 && !slices.ContainsFunc(known, func(kind error) bool { return errors.Is(err, kind) }) {
				t.Fatalf("an error of no known kind: %v", err)
			}
			return
		}
		file := written(t, opened(t)(tensor, nil))
		again := opened(t)(npy.Read(bytes.NewReader(file)))
		if tensor.ByteSize() > len(content) || again.String() != tensor.String() || !bytes.Equal(written(t, again), file) {
			t.Fatalf("%d bytes gave %v, and then %v", len(content), tensor, again)
		}
	})
}
