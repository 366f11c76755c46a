//go:build cgo && unix && !race && !asan

package cproducer_test

const sanitized = false
