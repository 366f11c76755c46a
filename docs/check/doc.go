// Package check tests the manual, which is README.md and docs/*.md. It reads each example from its page and runs it,
// and it follows every link.
//
//	go test ./docs/check   # the links and the Go examples, in a few seconds
//	.ci/run manual         # the C and shell examples too, which install the libraries
//
// The label of a fenced block says how it is run. Any other label fails, and so does a block with none.
//
//	go         A page's Go blocks are, in order, the body of one function, which runs in an empty folder.
//	           Packages are imported for it, and check(err) fails on an error. A block may declare a name again.
//	c          Likewise the body of a function, which fails by returning 1. It has stdio.h and dlfft_dlpack.h.
//	sh         Commands, which must succeed. A page's commands share one shell, which starts in a copy of the
//	           repository, named dlfft. The README's run first, and every page can use what they install.
//	console    The same, with "$ " before each command. The other lines are output.
//	LANG NAME  A file, such as a whole program. It is saved as NAME for the commands that follow it.
//	python     Run by python/tests/test_manual.py.
//	text       No example, but a formula or a diagram.
//
// In Go and C, a comment after a call that prints is the line that it prints:
//
//	fmt.Println(spectrum) // [(3+0i) (-1+0i)]
//
// Output must have the lines that its page shows, in their order. In those, "..." stands for any text.
//
// A few shell blocks take minutes, and another script of CI runs their very commands. The table runElsewhere lists them.
package check
