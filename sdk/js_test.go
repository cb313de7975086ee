//go:build unix

package sdk

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"example.com/usher/client"
	"example.com/usher/internal/testenv"
	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/web/setup"
	"example.com/usher/internal/web/webtest"
)

func TestJavaScript(t *testing.T) {
	t.Parallel()
	node, npm := testenv.Program(t, "node"), testenv.Program(t, "npm")
	modules, err := filepath.Abs("../node_modules")
	webtest.Must(t, err)
	if _, err := os.Stat(filepath.Join(modules, "react-dom")); err != nil {
		testenv.Missing(t, "react-dom (run npm ci)")
	}
	app := t.TempDir()
	write(t, app, "package.json", `{"type": "module"}`)
	output(t, exec.Command(npm, "install", "--offline", "--no-audit", "--prefix", app, build(t, "js")))
	for _, name := range []string{"react", "react-dom", "@types"} {
		webtest.Must(t, os.Symlink(filepath.Join(modules, name), filepath.Join(app, "node_modules", name)))
	}
	webtest.Must(t, os.CopyFS(app, os.DirFS("js/test")))
	u := startShop(t)

	t.Run("Node", func(t *testing.T) { u.test(t, app, node, "client.test.js") })
	t.Run("types", func(t *testing.T) {
		u.test(t, app, filepath.Join(modules, ".bin/tsc"), "--noEmit", "--strict", "--skipLibCheck", "--jsx", "react-jsx", "--module", "nodenext", "--types", "react", "page.tsx")
	})
	t.Run("browser", func(t *testing.T) { inBrowser(t, u, app) })
}

func inBrowser(t *testing.T, u *usher, app string) {
	bundle := esbuild.Build(esbuild.BuildOptions{EntryPoints: []string{filepath.Join(app, "page.tsx")}, Bundle: true, JSX: esbuild.JSXAutomatic})
	if len(bundle.Errors) > 0 {
		t.Fatal(bundle.Errors[0].Text)
	}
	token, err := client.SignToken(u.identity, "reader", time.Hour)
	webtest.Must(t, err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/page.js":
			w.Write(bundle.OutputFiles[0].Contents)
		case "/token":
			io.WriteString(w, token)
		default:
			line := strings.Replace(setup.TagLine(u.front+"/usher", u.public), "<script", `<script data-token-url="/token"`, 1)
			fmt.Fprintf(w, `<!doctype html><meta charset="utf-8"><style>button { height: 2em }</style>%s<main></main><script src="/page.js"></script>`, line)
		}
	}))
	defer site.Close()
	u.allow(site.URL)
	u.call("/v1/events", `{"events": [{"user": "reader", "page": "/stove"}]}`)

	tab := browser.Start(t).Tab(t)
	tab.Go(site.URL + "/tent")
	tab.Expect("document.querySelector('main').textContent + document.title", "Half priceTent pegs/tent")
	tab.Click("#agree")
	tab.Expect("document.querySelector('#mine').textContent", "Stove")
	tab.Click("#mine a")
	tab.Click("header button")
	tab.Click("#dearer")
	tab.Expect("document.querySelector('#cheap').textContent", "Stove")
	webtest.Eventually(t, "impressions and clicks are counted", func() bool {
		type event struct{ Type, Name, Page, Variant string }
		seen := map[event]bool{}
		for _, e := range webtest.Decode[struct{ Events []event }](t, u.call("/v1/users/reader/data", "")).Events {
			e.Variant, _, _ = strings.Cut(e.Variant, "/") // either of the campaign's
			seen[e] = true
		}
		return seen[event{"impression", "mine", "/stove", ""}] && seen[event{"click", "mine", "/stove", ""}] &&
			seen[event{"impression", "hero", "", "sale"}] && seen[event{"click", "hero", "", "sale"}]
	})

	made := func(key string) string {
		return fmt.Sprintf("new Usher(%q, %q, {timeout: 60000})", u.front+"/usher", key)
	}
	tab.Expect(made(u.public)+`.recommend({list: "together", pages: ["/tent"]}).then((list) => list.items[0].title)`, "Tent pegs")
	tab.Eval(made(token) + `.track({type: "goal", goal: "from a browser"}), true`)
	u.await("/v1/users/reader/data", "", "from a browser")
	tab.Wait(`try { ` + made("usher_secret_X") + ` } catch (error) { error.message.includes("reached a browser") }`)
	if errors := tab.Errors(); len(errors) > 0 {
		t.Errorf("the console has %q", errors)
	}

	u.hung.Store(true)
	tab.Click("#refuse")
	tab.Expect("document.querySelector('main').textContent", "Welcome")
}

func TestTheTagsTypesHaveEachCallOfTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/tag.md")
	webtest.Must(t, err)
	types, err := os.ReadFile("js/src/tag.ts")
	webtest.Must(t, err)
	calls := regexp.MustCompile("`\\[(\"\\w+\")").FindAllStringSubmatch(string(manual), -1)
	if len(calls) == 0 {
		t.Fatal("the manual has no calls")
	}
	for _, call := range calls {
		if !strings.Contains(string(types), call[1]) {
			t.Errorf("the type Call in sdk/js/src/tag.ts lacks %s", call[1])
		}
	}
}
