//go:build !unix

package guard

import "testing"

func stripes(_ testing.TB, count, open, page int) []byte { return make([]byte, count*(open+page)) }
