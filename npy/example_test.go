package npy_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/npy"
)

func Example() {
	t, err := dlpack.FromSlice([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	if err != nil {
		log.Fatal(err)
	}
	var stream bytes.Buffer
	if err := npy.Write(&stream, t); err != nil { // or npy.Save(path, t)
		log.Fatal(err)
	}

	loaded, err := npy.Read(&stream) // or npy.Load(path), or npy.Map(path)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = loaded.Close() }()
	err = dlpack.Read(loaded, func(e *dlpack.Elements[float32]) error {
		fmt.Println(loaded, "ends in", *e.At(1, 2))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: float32[2 3] on cpu:0 ends in 6
}
