package check

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var runShell = flag.Bool("shell", false, "run the C and shell examples, which install into the first pip on the PATH")

// runElsewhere gives the script of CI that runs a command that takes minutes. A block that ends with one is not run
// here, and that script must have each of its commands, word for word.
var runElsewhere = map[string]string{
	"go test ./...": ".ci/run",
	"make wheels":   ".ci/wheels",
}

var shellComment = regexp.MustCompile(` +# .*`)

// commands gives the lines of a shell block that a reader would type.
func (b block) commands() []string {
	var commands []string
	for line := range strings.Lines(shellComment.ReplaceAllString(b.code, "")) {
		command, hasPrompt := strings.CutPrefix(strings.TrimSpace(line), "$ ")
		if hasPrompt || b.language == "sh" {
			commands = append(commands, command)
		}
	}
	return commands
}

// scriptOfCI names the script that runs a block in this test's place, if any does.
func (b block) scriptOfCI() string {
	commands := b.commands()
	if !b.isShell() || len(commands) == 0 {
		return ""
	}
	return runElsewhere[commands[len(commands)-1]]
}

func TestCIRunsTheSlowCommands(t *testing.T) {
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			script := b.scriptOfCI()
			if script == "" {
				continue
			}
			code := regexp.MustCompile(`(?m)^\s*#.*`).ReplaceAllString(readFile(t, script), "")
			for _, command := range b.commands() {
				if !strings.Contains(code, command) {
					t.Errorf("%s:%d: %s does not run %q", p.path, b.line, script, command)
				}
			}
		}
	}
}

func saveAs(name, text string) string {
	return fmt.Sprintf("cat >%s <<'END OF FILE'\n%sEND OF FILE\n", name, text)
}

// shellScript saves a page's files and runs its commands. It also gives the blocks that it has taken.
func shellScript(p page) (script string, blocks []block) {
	for _, b := range p.blocks {
		switch {
		case b.file != "":
			script += saveAs(b.file, b.code)
		case b.isShell() && b.scriptOfCI() == "":
			script += strings.Join(b.commands(), "\n") + "\n"
		default:
			continue
		}
		blocks = append(blocks, b)
	}
	return script, blocks
}

const cProgramFormat = `#include <dlfft_dlpack.h>
#include <stdio.h>

static int page(void) {
%sreturn 0;
}

int main(void) {
  int status = page();
  if (status) puts(dlfft_last_error());
  return status;
}
`

// cScript builds a page's C blocks against the library that the README installs, and runs them.
func cScript(p page) (script string, blocks []block) {
	blocks = p.fragments("c")
	var body string
	for _, b := range blocks {
		body += fmt.Sprintf("{\n#line %d %q\n%s", b.line, p.path, b.code)
	}
	source := fmt.Sprintf(cProgramFormat, body+strings.Repeat("}", len(blocks)))
	return saveAs("blocks.c", source) + `export PKG_CONFIG_PATH=$HOME/.local/lib/pkgconfig LD_LIBRARY_PATH=$HOME/.local/lib
		cc -std=c99 -Wall -Wextra -pedantic -Werror -o blocks blocks.c $(pkg-config --cflags --libs dlfft) -lm
		./blocks`, blocks
}

// newHome makes a home folder that holds a copy of the repository, and gives the environment of a user who lives there.
// Go and pip keep their caches and settings, and -trimpath lets the copy use the builds of any other.
func newHome(t *testing.T) (clone string, environment []string) {
	home := t.TempDir()
	clone = filepath.Join(home, "dlfft")
	setUp := exec.Command("bash", "-euo", "pipefail", "-c", `mkdir "$0"
		git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$0"
		echo "XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}"
		echo "XDG_CONFIG_HOME=${XDG_CONFIG_HOME:-$HOME/.config}"
		echo "GOPATH=$(go env GOPATH)"
		echo "GOFLAGS=$(go env GOFLAGS) -trimpath"`, clone)
	setUp.Dir, setUp.Stderr = root, os.Stderr
	settings, err := setUp.Output()
	if err != nil {
		t.Fatal(err)
	}
	environment = append(os.Environ(), "HOME="+home)
	return clone, append(environment, strings.Split(strings.TrimSpace(string(settings)), "\n")...)
}

func TestShellAndCExamples(t *testing.T) {
	if !*runShell {
		t.Skip("installs the libraries; .ci/run manual passes -shell")
	}
	clone, environment := newHome(t)
	for _, p := range manual(t) {
		for _, scriptOf := range []func(page) (string, []block){shellScript, cScript} {
			script, blocks := scriptOf(p)
			if len(blocks) == 0 {
				continue
			}
			t.Run(fmt.Sprintf("%s:%d", path.Base(p.path), blocks[0].line), func(t *testing.T) {
				command := exec.Command("bash", "-euxo", "pipefail", "-c", script)
				command.Dir, command.Env = clone, environment
				run(t, command, blocks...)
			})
		}
	}
}
