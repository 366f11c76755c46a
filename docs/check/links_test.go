package check

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names the headings as GitHub does.
func (p page) anchors() []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

// links gives the targets that are in the repository, from its root.
func (p page) links() []string {
	var targets []string
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
		switch target := match[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, p.path+target)
		case !strings.Contains(target, "://"):
			targets = append(targets, path.Join(path.Dir(p.path), target))
		}
	}
	return targets
}

func TestLinks(t *testing.T) {
	for _, p := range append(manual(t), parsePage("CHANGELOG.md", readFile(t, "CHANGELOG.md"))) {
		for _, target := range p.links() {
			file, anchor, hasAnchor := strings.Cut(target, "#")
			if _, err := os.Stat(filepath.Join(root, file)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, file)
				continue
			}
			if hasAnchor && !slices.Contains(parsePage(file, readFile(t, file)).anchors(), anchor) {
				t.Errorf("%s links to %s, but that page has no such heading", p.path, target)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	pages := manual(t)
	listed := pages[0].links()
	for _, p := range pages[1:] {
		if !slices.Contains(listed, p.path) {
			t.Errorf("README.md has no link to %s", p.path)
		}
	}
}
