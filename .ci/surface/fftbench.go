package main

import (
	"encoding/json"
	"fmt"
	"regexp"
)

// flagHelp matches a flag as package flag prints it: its name, argument and description.
var (
	flagHelp    = regexp.MustCompile(`(?m)^  (-\S+)( \S+)?\s+(.*)`)
	flagDefault = regexp.MustCompile(`\(default "?([^\s"]+)"?\)$`)
)

func listBenchmark(program string) error {
	help, err := run("", "env", "DLFFT_SIMD=portable", program, "-help") // or a default would follow the CPU
	if err != nil {
		return err
	}
	for _, flag := range flagHelp.FindAllStringSubmatch(help, -1) {
		if flag[2] == "" {
			fmt.Println("flag", flag[1], "is a switch")
		} else {
			fmt.Println("flag", flag[1], "takes a value")
		}
		if value := flagDefault.FindStringSubmatch(flag[3]); value != nil {
			fmt.Println("flag", flag[1], "defaults to", value[1])
		}
	}

	// These flags bring out every optional field.
	output, err := run("", program, "-sizes=8", "-iters=1", "-peers=dlfft-2", "-explain", "-floor", "-format=json")
	if err != nil {
		return err
	}
	var report any
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		return err
	}
	listFields("", report)
	return nil
}

func listFields(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			listFields(path+"."+name, field)
		}
	case []any:
		for _, element := range value {
			listFields(path+"[]", element)
		}
	case float64:
		fmt.Printf("json %s: number\n", path)
	default:
		fmt.Printf("json %s: %T\n", path, value)
	}
}
