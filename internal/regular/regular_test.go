//go:build unix

package regular

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// contents lists the files under the working folder, and what each holds or points to.
func contents(t *testing.T) string {
	t.Helper()
	var files []string
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Type() == fs.ModeSymlink:
			files = append(files, path+"@")
		default:
			var text []byte
			text, err = os.ReadFile(path)
			files = append(files, path+"="+string(text))
		}
		return err
	}))
	return strings.Join(files, " ")
}

func TestSavingThroughALinkWritesItsTarget(t *testing.T) {
	for want, links := range map[string][][2]string{
		"link@ target=new":                {{"link", "target"}},
		"a/b/target=new link@":            {{"link", "$PWD/a/b/target"}},
		"a/next@ a/target=new link@":      {{"link", "a/next"}, {"a/next", "target"}},
		"a/target=new link@ short@":       {{"link", "short/../target"}, {"short", "a/b"}},
		"a/b/up@ a/far=new link@ folder@": {{"link", "folder/up"}, {"folder", "a/b"}, {"a/b/up", "../far"}},
	} {
		t.Chdir(t.TempDir())
		must(t, os.MkdirAll("a/b", 0o777))
		for _, link := range links {
			must(t, os.Symlink(os.ExpandEnv(link[1]), link[0]))
		}
		for _, text := range []string{"first", "new"} { // the target is missing, and then there
			must(t, Replace("link", writing(text)))
		}
		got := contents(t)
		for file := range strings.FieldsSeq(want) {
			if !strings.Contains(" "+got+" ", " "+file+" ") || strings.Count(got, " ") != strings.Count(want, " ") {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestALinkThatLeadsNowhereIsAnErrorAndStays(t *testing.T) {
	for target, want := range map[string]error{"absent/file": fs.ErrNotExist, "absent/": fs.ErrNotExist, "link": syscall.ELOOP} {
		t.Chdir(t.TempDir())
		must(t, os.Symlink(target, "link"))
		if err := Replace("link", writing("new")); !errors.Is(err, want) || contents(t) != "link@" {
			t.Errorf("a link to %s gives %v, and leaves %s", target, err, contents(t))
		}
	}
}

func TestAFailedSaveLeavesTheOldFileAndASoundOneItsPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))
	err := Replace("file", func(w io.Writer) error { return errors.Join(writing("half")(w), io.ErrShortWrite) })
	if !errors.Is(err, io.ErrShortWrite) || contents(t) != "file=old" {
		t.Errorf("got %v, and %s", err, contents(t))
	}
	must(t, Replace("file", writing("new")))
	info, err := os.Stat("file")
	if err != nil || info.Mode().Perm() != 0o600 || contents(t) != "file=new" {
		t.Errorf("got %v, %v and %s", info, err, contents(t))
	}
}

func TestAKilledSaveLeavesNoDraft(t *testing.T) {
	const variable = "DLFFT_TEST_KILLED_SAVE"
	if path := os.Getenv(variable); path != "" {
		must(t, Replace(path, func(w io.Writer) error {
			return errors.Join(writing("half")(w), syscall.Kill(os.Getpid(), syscall.SIGKILL))
		}))
		return
	}
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("needs Linux's files with no name, and starts a process, which emulators cannot")
	}
	program, err := os.Executable()
	must(t, err)
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))
	for _, path := range []string{"file", "absent"} {
		child := exec.Command(program, "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+path)
		err := child.Run()
		if err == nil || err.Error() != "signal: killed" || contents(t) != "file=old" {
			t.Errorf("saving %s ended with %v, and left %s", path, err, contents(t))
		}
	}
}
