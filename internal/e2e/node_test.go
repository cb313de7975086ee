//go:build unix

package e2e

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"example.com/usher/client"
)

// What a server logs when it has read a training's input, and when it has published the model.
const began, trained = "msg=training ", "msg=trained "

// A node is a running `usher serve`, with a client that never tries twice.
type node struct {
	*process
	*client.Client
	url string
}

var listening = regexp.MustCompile(`listening on (http://\S+)\n`)

// serve starts a node, and waits until it is ready.
func (u usher) serve(key string, flags ...string) *node {
	u.t.Helper()
	n := u.launch(key, flags...)
	n.awaitReadiness(http.StatusOK)
	return n
}

// launch starts a node, and waits only until it listens.
func (u usher) launch(key string, flags ...string) *node {
	u.t.Helper()
	n := &node{process: u.start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)}
	eventually(u.t, "the node listens", func() bool { return !n.running() || listening.MatchString(n.log.String()) })
	if !n.running() {
		u.t.Fatalf("%s ended at once", n)
	}
	n.url = listening.FindStringSubmatch(n.log.String())[1]
	n.Client = n.as(key)
	return n
}

// serveOnly starts a node that does no training.
func (u usher) serveOnly(key string, flags ...string) *node {
	u.t.Helper()
	return u.serve(key, append(flags, "--role", "serve")...)
}

func (n *node) as(key string) *client.Client {
	c := must(client.New(n.url, key))
	c.Retries, c.HTTP.Timeout = 0, patience
	return c
}

func (n *node) stop() {
	n.t.Helper()
	n.signal(syscall.SIGTERM)
	n.succeeds()
}

// request sends headers given as name, value, name, value.
func (n *node) request(method, path, body string, headers ...string) (status int, text string) {
	n.t.Helper()
	r := must(http.NewRequest(method, n.url+path, strings.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	response, err := n.HTTP.Do(r)
	n.ok(err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (n *node) awaitReadiness(want int) (why string) {
	n.t.Helper()
	eventually(n.t, "/readyz is "+http.StatusText(want), func() bool {
		var status int
		status, why = n.request("GET", "/readyz", "")
		return status == want
	})
	return why
}

func (n *node) hasMetric(line string) bool {
	_, metrics := n.request("GET", "/metrics", "")
	return strings.Contains(metrics, "\n"+line+"\n")
}

func (n *node) ok(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatalf("%s: %v", n, err)
	}
}

func (n *node) post(events ...client.Event) {
	n.t.Helper()
	_, err := n.Record(n.t.Context(), events...)
	n.ok(err)
}

func (n *node) postAll(events []client.Event) {
	n.t.Helper()
	for batch := range slices.Chunk(events, 1000) {
		n.post(batch...)
	}
}

func (n *node) ask(r client.Request) client.Answer {
	n.t.Helper()
	answer, err := n.Personalize(n.t.Context(), r)
	n.ok(err)
	return answer
}

// model is the version of the one that answers.
func (n *node) model() int64 {
	n.t.Helper()
	return n.ask(client.Request{Page: "/"}).Model
}

func (n *node) awaitModelAfter(version int64) {
	n.t.Helper()
	eventually(n.t, "a new model answers", func() bool { return n.model() > version })
}

// recommends reports whether a visitor is offered a page, which they are until they have seen it.
func (n *node) recommends(visitor, page string) bool {
	n.t.Helper()
	answer := n.ask(client.Request{Visitor: visitor, Page: "/", Limit: 100})
	return slices.ContainsFunc(answer.Recommendations, func(r client.Recommendation) bool { return r.Page == page })
}

func statusOf(err error) int {
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		return problem.Status
	}
	return 0
}

// isBusy reports whether an error is a 503 with Retry-After.
func isBusy(err error) bool {
	problem, ok := errors.AsType[*client.Problem](err)
	return ok && problem.Status == http.StatusServiceUnavailable && problem.RetryAfter > 0
}
