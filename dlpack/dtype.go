package dlpack

import (
	"fmt"
	"reflect"
)

// TypeCode is a family of element types, numbered as DLPack's DLDataTypeCode.
type TypeCode uint8

// The families in DLPack 1.3. A handle may carry any other code.
const (
	Int               TypeCode = 0
	Uint              TypeCode = 1
	Float             TypeCode = 2
	OpaqueHandle      TypeCode = 3
	BFloat            TypeCode = 4
	Complex           TypeCode = 5
	Bool              TypeCode = 6
	Float8E3M4        TypeCode = 7
	Float8E4M3        TypeCode = 8
	Float8E4M3B11FNUZ TypeCode = 9
	Float8E4M3FN      TypeCode = 10
	Float8E4M3FNUZ    TypeCode = 11
	Float8E5M2        TypeCode = 12
	Float8E5M2FNUZ    TypeCode = 13
	Float8E8M0FNU     TypeCode = 14
	Float6E2M3FN      TypeCode = 15
	Float6E3M2FN      TypeCode = 16
	Float4E2M1FN      TypeCode = 17
)

// DType is the type of a tensor's elements. Values compare with ==.
//
// As DLPack requires, no tensor has an FP4 code without 4 bits, or an FP6 code
// without 6. Such a handle is an [ErrMalformed], and such an argument to [New]
// or [Wrap] an [ErrDType].
type DType struct {
	Code  TypeCode
	Bits  uint8  // of one lane; both parts of a complex number together
	Lanes uint16 // 1 unless an element is a short vector
}

// typeFamilies names each code. A family of one width is printed without it.
var typeFamilies = [...]struct {
	name      string
	usualBits uint8
}{
	Int:               {name: "int"},
	Uint:              {name: "uint"},
	Float:             {name: "float"},
	OpaqueHandle:      {name: "handle"},
	BFloat:            {name: "bfloat"},
	Complex:           {name: "complex"},
	Bool:              {"bool", 8},
	Float8E3M4:        {"float8_e3m4", 8},
	Float8E4M3:        {"float8_e4m3", 8},
	Float8E4M3B11FNUZ: {"float8_e4m3b11fnuz", 8},
	Float8E4M3FN:      {"float8_e4m3fn", 8},
	Float8E4M3FNUZ:    {"float8_e4m3fnuz", 8},
	Float8E5M2:        {"float8_e5m2", 8},
	Float8E5M2FNUZ:    {"float8_e5m2fnuz", 8},
	Float8E8M0FNU:     {"float8_e8m0fnu", 8},
	Float6E2M3FN:      {"float6_e2m3fn", 6},
	Float6E3M2FN:      {"float6_e3m2fn", 6},
	Float4E2M1FN:      {"float4_e2m1fn", 4},
}

// String gives names such as "complex64", "bfloat16" and, for four lanes,
// "float32x4". A type that DLPack 1.3 does not define is given in numbers.
func (d DType) String() string {
	name := d.laneName()
	switch {
	case name == "":
		return fmt.Sprintf("dtype(code %d, bits %d, lanes %d)", d.Code, d.Bits, d.Lanes)
	case d.Lanes != 1:
		return fmt.Sprintf("%sx%d", name, d.Lanes)
	}
	return name
}

func (d DType) laneName() string {
	if int(d.Code) >= len(typeFamilies) {
		return ""
	}
	switch family := typeFamilies[d.Code]; family.usualBits {
	case 0:
		return fmt.Sprint(family.name, d.Bits)
	case d.Bits:
		return family.name
	}
	return ""
}

func (d DType) width() int64 { return int64(d.Bits) * int64(d.Lanes) }

// size is an element's size, rounded up to at least one whole byte.
func (d DType) size() int64 { return max(1, (d.width()+7)/8) }

func (d DType) checkSized() error {
	if d.width() == 0 {
		return fmt.Errorf("%w: an element of %v has no size", ErrDType, d)
	}
	return nil
}

// checkBits refuses, as a kind of error, the widths that DLPack forbids a
// consumer to import. Only FP4 and FP6 have any, and padding does not lift the rule.
func (d DType) checkBits(kind error) error {
	switch d.Code {
	case Float4E2M1FN, Float6E2M3FN, Float6E3M2FN:
		if family := typeFamilies[d.Code]; d.Bits != family.usualBits {
			return fmt.Errorf("%w: %s must have %d bits, not %d", kind, family.name, family.usualBits, d.Bits)
		}
	}
	return nil
}

// Element is a Go type that has a DLPack equivalent.
type Element interface {
	~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// DTypeOf returns the DLPack type of T.
func DTypeOf[T Element]() DType {
	goType := reflect.TypeFor[T]()
	code := Int
	switch goType.Kind() {
	case reflect.Bool:
		code = Bool
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		code = Uint
	case reflect.Float32, reflect.Float64:
		code = Float
	case reflect.Complex64, reflect.Complex128:
		code = Complex
	}
	return DType{Code: code, Bits: uint8(8 * goType.Size()), Lanes: 1}
}
