//go:build !unix

package guard

import "testing"

func pages(_ testing.TB, size, _ int) []byte { return make([]byte, size) }
