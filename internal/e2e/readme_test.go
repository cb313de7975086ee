//go:build unix

package e2e

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
)

const projectRoot = "../.."

// The test binary stands in for what go run and go install build, and local
// stand-ins for the reader's own log and site.
func TestTheReadmesCommands(t *testing.T) {
	web := httptest.NewServer(http.FileServerFS(fstest.MapFS{"index.html": {Data: []byte("<title>Home</title><p>Welcome to the nursery.")}}))
	defer web.Close()
	u := newUsher(t, "")
	check(os.Symlink(must(filepath.Abs(projectRoot+"/examples")), u.path("examples")))
	local := strings.NewReplacer("go run ./cmd/usher", "usher", "/var/log/nginx/access.log*", "examples/access.log", "https://example.com", web.URL)

	var ran []string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(string(must(os.ReadFile(projectRoot+"/README.md"))), -1) {
		for line := range strings.SplitSeq(local.Replace(block[1]), "\n") {
			words := strings.Fields(line)
			switch {
			case line == "go install ./cmd/usher" || line == "go test ./...":
				continue
			case line == "usher demo":
				p := u.start("demo")
				p.awaitWords("press Allow")
				p.signal(syscall.SIGINT)
				p.succeeds()
			case line == "usher serve":
				n := u.serve(u.newKey("secret"))
				n.awaitWords("proxy_pass")
				n.stop()
			case words[0] != "usher" || !strings.Contains(u.run(words[1:]...), "The segments were found"):
				t.Errorf("%q did not show a summary", line)
			}
			ran = append(ran, words[1])
		}
	}
	if want := []string{"demo", "learn", "learn", "serve"}; !slices.Equal(ran, want) {
		t.Errorf("ran %v, want %v", ran, want)
	}
}

func TestTheManualsLinks(t *testing.T) {
	project := os.DirFS(projectRoot)
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	anchor := strings.NewReplacer(" ", "-", ".", "", "`", "", ",", "", "'", "", ":", "")
	for _, page := range slices.Concat(must(fs.Glob(project, "*.md")), must(fs.Glob(project, "[de]*/*.md")), must(fs.Glob(project, "docs/*/*.md"))) {
		for _, found := range link.FindAllStringSubmatch(string(must(fs.ReadFile(project, page))), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := fs.Stat(project, target); err != nil {
				t.Errorf("%s links to %s, which is missing", page, target)
			} else if found[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(must(fs.ReadFile(project, target))), -1), func(h []string) bool {
				return anchor.Replace(strings.ToLower(h[1])) == found[2]
			}) {
				t.Errorf("%s links to #%s, which %s lacks", page, found[2], target)
			}
		}
	}
}
