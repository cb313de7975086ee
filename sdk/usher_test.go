//go:build unix

package sdk

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/usher/internal/cli"
	"example.com/usher/internal/web/webtest"
)

const asUsher = "USHER_TEST_AS_USHER"

// TestMain lets the test binary stand in for usher.
func TestMain(m *testing.M) {
	if os.Getenv(asUsher) != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

// An usher is a running `usher serve` with one campaign, behind a front that can make it seem unwell.
//
//	/usher/       passes requests on, unless hung is set
//	/hung/        never answers
//	/trickle/     answers a byte at a time, for ever
//	/down/        drops the connection
//	/flaky/NAME/  has Usher act on the first two requests, but answers them with 429 and 503
//	/late/NAME/   drops the first connection
//	/count/NAME/  passes requests on, and /count/NAME says how many it did
type usher struct {
	t                        *testing.T
	folder, front            string
	secret, public, identity string
	hung                     atomic.Bool
}

func startUsher(t *testing.T) *usher {
	u := &usher{t: t, folder: t.TempDir()}
	key := func(kind string) string { return strings.TrimSpace(u.run("", "key", "create", kind)) }
	u.secret, u.public, u.identity = key("secret"), key("public"), key("identity")
	u.run(`[campaigns.sale]
		slot = "hero"
		goal = "order"
		variants.a = {title = "Half price", link = "/stove"}
		variants.b = {title = "Half price", link = "/stove"}`, "settings", "apply")
	serve := u.command("serve", "--listen", "127.0.0.1:0")
	log, err := serve.StderrPipe()
	webtest.Must(t, err)
	webtest.Must(t, serve.Start())
	t.Cleanup(func() { serve.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, address, ok := strings.Cut(lines.Text(), "listening on "); ok {
			go io.Copy(io.Discard, log)
			u.startFront(address)
			return u
		}
	}
	t.Fatal("usher serve ended at once")
	return nil
}

func (u *usher) startFront(address string) {
	target, err := url.Parse(address)
	webtest.Must(u.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	var requests sync.Map
	count := func(r *http.Request, more int32) int32 {
		n, _ := requests.LoadOrStore(r.PathValue("name"), new(atomic.Int32))
		return n.(*atomic.Int32).Add(more)
	}
	pass := func(w http.ResponseWriter, r *http.Request) {
		http.StripPrefix(strings.Replace(strings.TrimSuffix(r.Pattern, "/"), "{name}", r.PathValue("name"), 1), proxy).ServeHTTP(w, r)
	}
	hang := func(r *http.Request, while func() bool) {
		io.Copy(io.Discard, r.Body) // or the server would not notice that the client has gone
		for r.Context().Err() == nil && u.t.Context().Err() == nil && while() {
			time.Sleep(20 * time.Millisecond)
		}
		panic(http.ErrAbortHandler)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/usher/", func(w http.ResponseWriter, r *http.Request) {
		if u.hung.Load() {
			hang(r, u.hung.Load)
		}
		pass(w, r)
	})
	mux.HandleFunc("/hung/", func(_ http.ResponseWriter, r *http.Request) { hang(r, func() bool { return true }) })
	mux.HandleFunc("/down/", func(_ http.ResponseWriter, r *http.Request) { hang(r, func() bool { return false }) })
	mux.HandleFunc("/trickle/", func(w http.ResponseWriter, r *http.Request) {
		hang(r, func() bool {
			io.WriteString(w, " ")
			return http.NewResponseController(w).Flush() == nil
		})
	})
	mux.HandleFunc("/flaky/{name}/", func(w http.ResponseWriter, r *http.Request) {
		if n := count(r, 1); n <= 2 {
			pass(httptest.NewRecorder(), r)
			http.Error(w, "<h1>A proxy's page</h1>", []int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[n-1])
			return
		}
		pass(w, r)
	})
	mux.HandleFunc("/late/{name}/", func(w http.ResponseWriter, r *http.Request) {
		if count(r, 1) == 1 {
			panic(http.ErrAbortHandler)
		}
		pass(w, r)
	})
	mux.HandleFunc("/count/{name}/", func(w http.ResponseWriter, r *http.Request) {
		count(r, 1)
		pass(w, r)
	})
	mux.HandleFunc("/count/{name}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, count(r, 0)) })
	front := httptest.NewServer(mux)
	u.t.Cleanup(front.Close)
	u.front = front.URL
}

func (u *usher) command(arguments ...string) *exec.Cmd {
	self, err := os.Executable()
	webtest.Must(u.t, err)
	cmd := exec.CommandContext(u.t.Context(), self, arguments...)
	cmd.Dir, cmd.Env = u.folder, append(os.Environ(), asUsher+"=1", "USHER_DB=usher.db", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (u *usher) run(input string, arguments ...string) string {
	u.t.Helper()
	cmd := u.command(arguments...)
	cmd.Stdin = strings.NewReader(input)
	return output(u.t, cmd)
}

// startShop has three products. Those who view the tent go on to its pegs.
func startShop(t *testing.T) *usher {
	u := startUsher(t)
	write(t, u.folder, "pages.csv", "url,title,text,categories,price\n/tent,Tent,Sleeps two,Camping,189\n/pegs,Tent pegs,Steel,Camping,4.5\n/stove,Stove,Burns gas,Cooking,35\n")
	events := "visitor,page,time\n"
	for i := range 20 {
		at := time.Now().Add(time.Duration(i-30) * time.Hour)
		events += fmt.Sprintf("v%d,/tent,%d\nv%d,/pegs,%d\n", i, at.Unix(), i, at.Unix()+60)
	}
	u.run(events, "learn", "-", "--pages", "pages.csv")
	u.await(`/v1/personalize`, `{"page": "/tent", "slots": ["hero"]}`, "Tent pegs", "Half price")
	return u
}

// call posts to the server with the secret key, or gets if there is no body.
func (u *usher) call(path, body string) string {
	u.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequest(method, u.front+"/count/own"+path, strings.NewReader(body))
	webtest.Must(u.t, err)
	request.Header.Set("Authorization", "Bearer "+u.secret)
	response, err := http.DefaultClient.Do(request)
	webtest.Must(u.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	webtest.Must(u.t, err)
	return string(reply)
}

// await calls until the reply has all the words.
func (u *usher) await(path, body string, words ...string) {
	u.t.Helper()
	for _, word := range words {
		webtest.Eventually(u.t, path+" has "+word, func() bool { return strings.Contains(u.call(path, body), word) })
	}
}

// allow makes an origin the site's, and waits until the server knows.
func (u *usher) allow(origin string) {
	u.t.Helper()
	u.run(fmt.Sprintf("site.origins = [%q]", origin), "settings", "apply")
	request, err := http.NewRequest(http.MethodOptions, u.front+"/usher/v1/events", nil)
	webtest.Must(u.t, err)
	request.Header.Set("Origin", origin)
	webtest.Eventually(u.t, "the origin is allowed", func() bool {
		response, err := http.DefaultClient.Do(request)
		webtest.Must(u.t, err)
		response.Body.Close()
		return response.Header.Get("Access-Control-Allow-Origin") == origin
	})
}

// test runs a package's own tests in a folder, and tells them of this server.
func (u *usher) test(t *testing.T, folder string, command ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.WaitDelay = folder, time.Second
	cmd.Env = append(os.Environ(), "FRONT="+u.front, "SECRET_KEY="+u.secret, "PUBLIC_KEY="+u.public, "IDENTITY_KEY="+u.identity)
	output(t, cmd)
}

// build returns the file that the release script would make of a package.
func build(t *testing.T, name string) string {
	t.Helper()
	folder := t.TempDir()
	output(t, exec.Command("./build", folder, name))
	files, err := os.ReadDir(folder)
	if err != nil || len(files) != 1 {
		t.Fatalf("the build made %v, %v", files, err)
	}
	return filepath.Join(folder, files[0].Name())
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &messages)
	}
	return string(out)
}

func write(t *testing.T, folder, name, text string) {
	t.Helper()
	webtest.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
}
