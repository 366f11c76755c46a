// Resave opens the .npy files of a folder in every way and writes them again, for
// python/tests/go/test_npy.py to compare with NumPy. It prints the outcomes as
// JSON, by file and by way.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/npy"
)

type outcome struct {
	Error   string `json:"error"`
	DType   string `json:"dtype"`
	Written []byte `json:"written"`
}

type opener func(path string) (*dlpack.Tensor, error)

var ways = map[string]opener{
	"load":         npy.Load,
	"map":          npy.Map,
	"map_writable": npy.MapWritable,
	"read": func(path string) (*dlpack.Tensor, error) {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return npy.Read(bytes.NewReader(content))
	},
	"copy": loadAnd((*dlpack.Tensor).Copy),
	"stride": loadAnd(func(t *dlpack.Tensor) (*dlpack.Tensor, error) {
		if shape := t.Shape(); len(shape) > 0 {
			return t.Slice(0, shape[0]-1, -1, -2)
		}
		return t.Share()
	}),
}

func loadAnd(derive func(*dlpack.Tensor) (*dlpack.Tensor, error)) opener {
	return func(path string) (*dlpack.Tensor, error) {
		t, err := npy.Load(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = t.Close() }()
		return derive(t)
	}
}

func resave(path string, open opener) outcome {
	t, err := open(path)
	if err != nil {
		return outcome{Error: err.Error()}
	}
	defer func() { _ = t.Close() }()
	var written bytes.Buffer
	if err := npy.Write(&written, t); err != nil {
		log.Fatal(err)
	}
	return outcome{DType: t.DType().String(), Written: written.Bytes()}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: resave FOLDER")
	}
	files, err := os.ReadDir(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	outcomes := map[string]map[string]outcome{}
	for _, file := range files {
		outcomes[file.Name()] = map[string]outcome{}
		for way, open := range ways {
			outcomes[file.Name()][way] = resave(filepath.Join(os.Args[1], file.Name()), open)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(outcomes); err != nil {
		log.Fatal(err)
	}
}
