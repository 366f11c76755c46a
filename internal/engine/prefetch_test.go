package engine

import (
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/plan"
)

// prefetchedLines runs a transform on kernels that only follow their streams, as amd64's do, and gives the cache lines that they ask for.
func prefetchedLines(p *plan.Problem, c cputest.CPU, call Call) map[uintptr]bool {
	lines := map[uintptr]bool{}
	burst := func(s *kernel.Stream) {
		if s.Next >= s.End && s.More > 0 {
			s.More, s.End = s.More-1, s.End+uintptr(s.Stride)
			s.Next = s.End - uintptr(s.Run)
		}
		if s.Next >= s.End {
			return
		}
		for end := s.Next + kernel.BurstBytes; s.Next < end; s.Next += kernel.LineBytes {
			lines[s.Next/kernel.LineBytes] = true
		}
	}
	follow := func(_, _, _, _ unsafe.Pointer, nest *kernel.Nest, _ float64, first *kernel.Stream) {
		bytes := nest.StreamShare * nest.Loops[0].Count * nest.Loops[1].Count * nest.Loops[2].Count
		for range (bytes + kernel.BurstBytes/2) / kernel.BurstBytes {
			s := first
			for burst(s); s.Also != 0; burst(s) {
				s = (*kernel.Stream)(unsafe.Add(unsafe.Pointer(s), unsafe.Sizeof(*s)))
			}
		}
	}
	transform := must(newCompiler(planned(p, c), c.Description).compile(noLimit))
	transform.root.visit(1, func(s *statement, _ float64) { s.kernel = &kernel.Kernel{Run: follow} })
	call.Scale, call.Workers, call.Limit = 1, 1, noLimit
	if err := transform.Run(&call); err != nil {
		panic(err)
	}
	return lines
}

func TestAPlanPrefetchesAStackAndNotAFewItems(t *testing.T) {
	const stackElements = 1 << 20
	src, dst := make([]complex64, stackElements), make([]complex64, stackElements)
	share := func(lines map[uintptr]bool, data []complex64) float64 {
		const perLine = kernel.LineBytes / 8
		asked := 0
		for i := 0; i < len(data); i += perLine {
			if lines[uintptr(unsafe.Pointer(&data[i]))/kernel.LineBytes] {
				asked += perLine
			}
		}
		return float64(asked) / float64(len(data))
	}
	for _, c := range []cputest.CPU{cputest.Zen3, cputest.Zen4, cputest.SapphireRapids} {
		for _, side := range []int{16, 64, 100, 256} {
			p := dense{[]int{side, side}, []int{0, 1}}.problem(plan.ComplexChain, false)
			p.Repeat = plan.Axis{Src: side * side, Dst: side * side}
			call := Call{Dst: unsafe.Pointer(&dst[0]), Src: unsafe.Pointer(&src[0]), Items: stackElements / (side * side)}
			lines := prefetchedLines(p, c, call)
			if read, written := share(lines, src), share(lines, dst); read < 0.85 || written < 0.85 {
				t.Errorf("%d² for %v: only %.2f of the source and %.2f of the destination", side, c, read, written)
			}
			call.Dst, call.Items = call.Src, 2
			if lines := prefetchedLines(p, c, call); len(lines) > 0 {
				t.Errorf("%d² for %v: %d lines for two items in place", side, c, len(lines))
			}
		}
	}
}
