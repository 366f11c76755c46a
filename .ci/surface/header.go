package main

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	macroName    = regexp.MustCompile(`(?m)^#define (DLFFT_\w+)`)
	functionName = regexp.MustCompile(`\b(dlfft_\w+)\s*\(`)
)

// listHeader lets the C compiler read the header, and reads the debugging information that it
// writes. That lacks macros and prototypes, so a probe declares an enum or a pointer for each.
func listHeader(header string) error {
	cc := func(source string, flags ...string) (string, error) {
		return run(source, append([]string{"cc", "-include", header, "-x", "c", "-"}, flags...)...)
	}
	text, err := cc("", "-E", "-dD")
	if err != nil {
		return err
	}
	var probe string
	for _, match := range macroName.FindAllStringSubmatch(text, -1) {
		constant := fmt.Sprintf("enum { probe_%s = %[1]s };\n", match[1])
		if _, err := cc(constant, "-fsyntax-only"); err == nil {
			probe += constant
		} else if match[1] != "DLFFT_H" {
			fmt.Println("macro", match[1])
		}
	}
	for _, match := range functionName.FindAllStringSubmatch(text, -1) {
		probe += fmt.Sprintf("__typeof__(%s) *probe_%[1]s;\n", match[1])
	}

	dir, err := os.MkdirTemp("", "surface")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	object := filepath.Join(dir, "probe.o")
	if _, err := cc(probe, "-c", "-g", "-fno-eliminate-unused-debug-types", "-o", object); err != nil {
		return err
	}
	file, err := elf.Open(object)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := file.DWARF()
	if err != nil {
		return err
	}
	return listEntries(data)
}

func listEntries(data *dwarf.Data) error {
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if entry == nil {
			return err
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		name = strings.TrimPrefix(name, "probe_")
		if !strings.HasPrefix(strings.ToLower(name), "dlfft_") {
			continue
		}
		switch entry.Tag {
		case dwarf.TagEnumerator:
			fmt.Println("constant", name, "=", entry.Val(dwarf.AttrConstValue))
		case dwarf.TagTypedef, dwarf.TagVariable:
			t, err := data.Type(entry.Val(dwarf.AttrType).(dwarf.Offset))
			if err != nil {
				return err
			}
			listType(name, t)
		}
	}
}

func listType(name string, t dwarf.Type) {
	if pointer, ok := t.(*dwarf.PtrType); ok {
		if function, ok := pointer.Type.(*dwarf.FuncType); ok {
			fmt.Printf("function %s: %v\n", name, function)
			return
		}
	}
	switch t := t.(type) {
	case *dwarf.EnumType:
		fmt.Printf("type %s: enum %s, %d bytes\n", name, t.EnumName, t.Size())
	case *dwarf.StructType:
		if len(t.Field) > 0 && t.Field[0].Name == "size" {
			fmt.Printf("type %s: %v, may grow\n", name, t)
		} else {
			fmt.Printf("type %s: %v, %d bytes in %d fields\n", name, t, t.Size(), len(t.Field))
		}
		for i, f := range t.Field {
			fmt.Printf("type %s field %d: %s %v, %d bytes at %d\n", name, i, f.Name, f.Type, f.Type.Size(), f.ByteOffset)
		}
	default:
		fmt.Printf("type %s: %v\n", name, t)
	}
}
