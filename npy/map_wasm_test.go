package npy_test

import (
	"errors"
	"testing"

	"github.com/dlfft/dlfft/npy"
)

func TestMappingIsUnsupported(t *testing.T) {
	_, err := npy.Map(onDisk(t, ofShape("(0,)")))
	checkError(t, err, errors.ErrUnsupported, "cannot map")
}
