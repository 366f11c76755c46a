package npy

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dlfft/dlfft/dlpack"
)

// NumPy's descr is a byte order, a kind and a size in bytes, as in "<c16".
const (
	littleEndian = "<"
	bigEndian    = ">"
	anyOrder     = "|"
	orderMarks   = littleEndian + bigEndian + anyOrder + "="
)

var nativeOrder = func() string {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return littleEndian
	}
	return bigEndian
}()

var orderNames = map[string]string{littleEndian: "little-endian", bigEndian: "big-endian"}

// dtypes has every type that both NumPy and DLPack know, by its kind and size.
var dtypes = func() map[string]dlpack.DType {
	all := map[string]dlpack.DType{}
	add := func(kind string, code dlpack.TypeCode, sizes ...uint8) {
		for _, size := range sizes {
			all[fmt.Sprint(kind, size)] = dlpack.DType{Code: code, Bits: 8 * size, Lanes: 1}
		}
	}
	add("b", dlpack.Bool, 1)
	add("i", dlpack.Int, 1, 2, 4, 8)
	add("u", dlpack.Uint, 1, 2, 4, 8)
	add("f", dlpack.Float, 2, 4, 8)
	add("c", dlpack.Complex, 8, 16)
	return all
}()

// spellings gives the kind and size for NumPy's other names of a type: a letter or a word.
// The sizes of C's long and of a pointer are this machine's, as they are for NumPy.
var spellings = func() map[string]string {
	pointer, long := strconv.Itoa(strconv.IntSize/8), strconv.Itoa(strconv.IntSize/8)
	if runtime.GOOS == "windows" {
		long = "4"
	}
	all := map[string]string{}
	for _, line := range []string{
		"b1 ? bool bool_",
		"i1 b int8 byte", "i2 h int16 short", "i4 i int32 intc", "i8 q int64 longlong",
		"u1 B uint8 ubyte", "u2 H uint16 ushort", "u4 I uint32 uintc", "u8 Q uint64 ulonglong",
		"i" + long + " l long", "i" + pointer + " n p int int_ intp",
		"u" + long + " L ulong", "u" + pointer + " N P uint uintp",
		"f2 e float16 half", "f4 f float32 single", "f8 d float64 double float", "f16 g longdouble float128",
		"c8 F complex64 csingle", "c16 D complex128 cdouble complex", "c32 G clongdouble complex256",
	} {
		names := strings.Fields(line)
		for _, name := range names[1:] {
			all[name] = names[0]
		}
	}
	return all
}()

// refusedKinds names NumPy's other types, by how their descr starts.
var refusedKinds = map[string]string{
	"O": "an object", "S": "a byte string", "U": "a Unicode string", "V": "a void",
	"M8": "a datetime", "m8": "a timedelta",
	"f12": "a long double", "f16": "a long double", "c24": "a complex long double", "c32": "a complex long double",
}

// parseDescr gives the order as littleEndian or bigEndian, and as nativeOrder where it does not matter.
func parseDescr(descr string) (dtype dlpack.DType, order string, err error) {
	name := descr
	if strings.IndexAny(descr, orderMarks) == 0 {
		order, name = descr[:1], descr[1:]
	}
	name = cmp.Or(spellings[name], name)
	dtype, ok := dtypes[name]
	if !ok {
		for start, kind := range refusedKinds {
			if strings.HasPrefix(name, start) {
				return dtype, "", fmt.Errorf("%w: %.40q is %s dtype, which no tensor has", errDType, descr, kind)
			}
		}
		return dtype, "", fmt.Errorf("%w: %.40q is not a known kind and size, such as \"<f8\"", errDType, descr)
	}
	if orderNames[order] == "" || sizeOf(dtype) == 1 {
		order = nativeOrder
	}
	return dtype, order, nil
}

func formatDescr(dtype dlpack.DType) (string, error) {
	for name, known := range dtypes {
		switch {
		case known != dtype:
		case sizeOf(dtype) == 1:
			return anyOrder + name, nil
		default:
			return nativeOrder + name, nil
		}
	}
	return "", fmt.Errorf("%w: NumPy has no %v", errDType, dtype)
}

func sizeOf(dtype dlpack.DType) int { return int(dtype.Bits / 8) }

// swapBytes changes the byte order of elements. The two parts of a complex one keep their places.
func swapBytes(data []byte, dtype dlpack.DType) {
	size := sizeOf(dtype)
	if dtype.Code == dlpack.Complex {
		size /= 2
	}
	for number := range slices.Chunk(data, size) {
		switch size {
		case 2:
			binary.LittleEndian.PutUint16(number, binary.BigEndian.Uint16(number))
		case 4:
			binary.LittleEndian.PutUint32(number, binary.BigEndian.Uint32(number))
		case 8:
			binary.LittleEndian.PutUint64(number, binary.BigEndian.Uint64(number))
		}
	}
}

// normalizeBools is needed because NumPy takes any byte but 0 as true, and Go only 1.
func normalizeBools(data []byte) {
	for i, b := range data {
		data[i] = min(b, 1)
	}
}
