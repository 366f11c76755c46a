package main

import "slices"

// The first stages of a line that is padded to twice its length. The zeros cost no loads, and no additions.

var evenRadices = []int{2, 4, 6, 8, 10, 12, 14, 16, 20, 32}

var paddedKinds = []kind{
	{name: "PaddedScaled", radices: evenRadices, optional: true, prefetchSrc: true, build: func(g *graph, r int) {
		g.storeRows(g.butterfly(r, firstHalf(r, g.scaledRow)))
	}},
	{name: "PaddedDIFTranspose", radices: evenRadices, transposes: true, build: func(g *graph, r int) {
		g.difTranspose(r, firstHalf(r, g.row))
	}},
	{name: "PaddedWholeRow", radices: slices.DeleteFunc(slices.Clone(wholeRowRadices), isOdd), transposes: true, inRegisters: true, build: func(g *graph, r int) {
		g.wholeRow(r, firstHalf(r, g.scaledVector), g.storeAt)
	}},
}

func firstHalf(radix int, input func(j int) *node) func(j int) *node {
	return func(j int) *node {
		if j >= radix/2 {
			return nil
		}
		return input(j)
	}
}

func isOdd(n int) bool { return n%2 == 1 }
