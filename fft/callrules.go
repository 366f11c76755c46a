package fft

import (
	"cmp"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/callrules"
)

// Package nufft takes the same options as this one, and checks its tensors by the same rules.
// It reaches them through package callrules, so that they need no public names.
func init() {
	callrules.Resolve = func(options any) (callrules.Settings, error) {
		s, err := resolve(options.([]Option), commonOptions)
		return callrules.Settings{Workers: s.workers, Level: s.level, Limit: s.limit}, err
	}
	callrules.CheckAddress = checkAddress
	callrules.CheckDestination = func(dst, src dlpack.View) error {
		err := checkWritable(dst)
		if err != nil || hasNoElement(dst) {
			return err
		}
		if hasNoElement(src) {
			return checkDistinct(dst)
		}
		return cmp.Or(checkDistinct(dst), checkApart(dst, src, "source", outOfPlaceRule))
	}
}

var outOfPlaceRule = &rule{text: ", and this transform does not work in place"}

func hasNoElement(v dlpack.View) bool {
	for axis := range v.Rank() {
		if v.Len(axis) == 0 {
			return true
		}
	}
	return false
}
