package check

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

// A page is a Markdown file.
type page struct {
	path   string // from the root
	prose  string // all that is outside the blocks
	blocks []block
}

// A block is a fenced block.
type block struct {
	language string
	file     string // the name to save it as, if it has one
	line     int    // of the page, where its code starts
	code     string
}

var fence = regexp.MustCompile("(?ms)^ *(?:```|~~~)(\\S*) *(.*?)\n(.*?)^ *(?:```|~~~)$")

func parsePage(path, text string) page {
	p := page{path: path, prose: fence.ReplaceAllString(text, "")}
	for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		p.blocks = append(p.blocks, block{
			language: text[at[2]:at[3]],
			file:     text[at[4]:at[5]],
			line:     strings.Count(text[:at[6]], "\n") + 1,
			code:     text[at[6]:at[7]],
		})
	}
	return p
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// manual gives every page, with the README first.
func manual(t *testing.T) []page {
	t.Helper()
	files, err := filepath.Glob("../*.md")
	if len(files) == 0 {
		t.Fatalf("docs has no pages: %v", err)
	}
	pages := []page{parsePage("README.md", readFile(t, "README.md"))}
	for _, file := range files {
		path := "docs/" + filepath.Base(file)
		pages = append(pages, parsePage(path, readFile(t, path)))
	}
	return pages
}

// fragments gives the blocks of a language that are not whole files.
func (p page) fragments(language string) []block {
	return slices.DeleteFunc(slices.Clone(p.blocks), func(b block) bool { return b.language != language || b.file != "" })
}

func (b block) isShell() bool { return b.file == "" && (b.language == "sh" || b.language == "console") }

// notRun gives the blocks that no test would run.
func (p page) notRun() []block {
	var left []block
	for i, b := range p.blocks {
		isRun := slices.Contains([]string{"go", "c", "sh", "console", "python", "text"}, b.language)
		if b.file != "" {
			isRun = slices.ContainsFunc(p.blocks[i:], block.isShell)
		}
		if !isRun {
			left = append(left, b)
		}
	}
	return left
}

var printComment = regexp.MustCompile(`(?m)^\s*(?:fmt\.Print\w*|printf|puts)\(.*?\);? +// (.*)$`)

// shown gives the lines that the blocks claim to print.
func shown(blocks []block) []string {
	var lines []string
	for _, b := range blocks {
		for _, match := range printComment.FindAllStringSubmatch(b.code, -1) {
			lines = append(lines, match[1])
		}
		if b.language != "console" {
			continue
		}
		for line := range strings.Lines(b.code) {
			if !strings.HasPrefix(line, "$ ") {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// notPrinted gives the shown lines from the first that the output lacks. Runs of spaces do not matter.
func notPrinted(shown []string, output string) []string {
	tidy := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	for line := range strings.Lines(output) {
		if len(shown) == 0 {
			break
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(tidy(shown[0])), `\.\.\.`, ".*")
		if regexp.MustCompile("^" + pattern + "$").MatchString(tidy(line)) {
			shown = shown[1:]
		}
	}
	return shown
}

// run requires a command to succeed, and to print what the blocks show.
func run(t *testing.T, command *exec.Cmd, blocks ...block) {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if missing := notPrinted(shown(blocks), string(output)); len(missing) > 0 {
		t.Errorf("the page shows %q, but the output is:\n%s", missing[0], output)
	}
}

func TestEveryBlockIsRun(t *testing.T) {
	for _, p := range manual(t) {
		for _, b := range p.notRun() {
			t.Errorf("%s:%d: nothing runs this block, whose label is %q; see go doc ./docs/check", p.path, b.line, b.language)
		}
	}
}

func TestABlockThatNothingRunsIsNoticed(t *testing.T) {
	for _, text := range []string{"```\nx\n```", "~~~bash\nx\n~~~", "- item\n  ```cpp\n  x\n  ```", "```sh\nx\n```\n```c app.c\nx\n```"} {
		if left := parsePage("page.md", text).notRun(); len(left) != 1 {
			t.Errorf("in %q, found %v", text, left)
		}
	}
}

func TestOutputMustBeAsShown(t *testing.T) {
	p := parsePage("page.md", "```go\nfmt.Println(f(x)) // [1 2]\n```\n```console\n$ run\nin ... ms\n```")
	for output, isAsShown := range map[string]bool{
		"[1 2]\nin 5 ms\n":        true,
		"[1  2]\nmore\nin 5 ms\n": true,
		"[1 2] 3\nin 5 ms\n":      false,
		"in 5 ms\n[1 2]\n":        false,
		"[1 2]\n":                 false,
	} {
		if missing := notPrinted(shown(p.blocks), output); (len(missing) == 0) != isAsShown {
			t.Errorf("%q lacks %q", output, missing)
		}
	}
}
