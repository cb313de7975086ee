package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"golang.org/x/sync/errgroup"
)

const (
	connections = 16
	probes      = 50           // requests of a load whose replies are read, before wrk sends them all
	serial      = "@@@@@@@@@@" // in a request, stands for a number that no other has
)

//go:embed load.lua
var loadScript string

type request struct {
	method, path, body string
	header             map[string]string
}

type object = map[string]any

func withJSON(method, path string, body object) request {
	return request{method: method, path: path, body: string(must(json.Marshal(body)))}
}

// A load is what wrk sends, round and round.
type load struct {
	requests []request
	want     string // in most replies, or they are not the real thing

	connections int // if not the usual number
	batch       int // how many things a request carries, if that is what counts
	unit        string
}

func newLoad(want string, n int, next func(i int) request) load {
	l := load{want: want, connections: connections, batch: 1, unit: "requests"}
	for i := range n {
		l.requests = append(l.requests, next(i))
	}
	return l
}

func (l load) wanting(text string) load {
	l.want = text
	return l
}

func (l load) counting(batch int, unit string) load {
	l.batch, l.unit = batch, unit
	return l
}

func (s *server) prepare(r request) *http.Request {
	prepared := must(http.NewRequest(r.method, s.url+r.path, strings.NewReader(r.body)))
	prepared.Header.Set("User-Agent", "")
	prepared.Header.Set("Accept-Encoding", "identity")
	if s.key != "" {
		prepared.Header.Set("Authorization", "Bearer "+s.key)
	}
	for name, value := range r.header {
		prepared.Header.Set(name, value)
	}
	return prepared
}

// send returns the body of a reply that is 2xx and not empty.
func (s *server) send(r request) (string, error) {
	number := fmt.Sprintf("p%09d", time.Now().UnixMicro()%1e9)
	r.path, r.body = strings.ReplaceAll(r.path, serial, number), strings.ReplaceAll(r.body, serial, number)
	reply, err := http.DefaultTransport.RoundTrip(s.prepare(r))
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && (reply.StatusCode/100 != 2 || len(body) == 0 && reply.StatusCode != http.StatusNoContent) {
		err = fmt.Errorf("%s %s: %s: %.300s", r.method, r.path, reply.Status, body)
	}
	return string(body), err
}

// sendAll sends each request once, two at a time.
func (s *server) sendAll(requests []request) result {
	return s.during(func() result {
		var senders errgroup.Group
		senders.SetLimit(http.DefaultMaxIdleConnsPerHost)
		began := time.Now()
		for _, r := range requests {
			senders.Go(func() error {
				_, err := s.send(r)
				return err
			})
		}
		check(senders.Wait())
		return result{wall: time.Since(began)}.per(len(requests), "requests")
	})
}

// during adds to a result what the server used meanwhile.
func (s *server) during(measure func() result) result {
	before := cpuTime(s.pid)
	r := measure()
	r.cpu, r.peak = cpuTime(s.pid)-before, peakMemory(s.pid)
	return r
}

// probe reads some replies of a load, and returns the length of the shortest.
func (s *server) probe(l load) (shortest int) {
	sample, good := l.requests[:min(probes, len(l.requests))], 0
	for i, r := range sample {
		reply := must(s.send(r))
		if strings.Contains(reply, l.want) {
			good++
		}
		if i == 0 || len(reply) < shortest {
			shortest = len(reply)
		}
	}
	if 2*good <= len(sample) {
		fail("only %d of %d replies hold %s", good, len(sample), l.want)
	}
	return shortest
}

func (b *bench) wrk(s *server, l load) result { return b.wrkUntil(b.ctx, b.seconds, s, l) }

// wrkUntil loads a server for some seconds, or until ctx ends. One failed request fails the row.
func (b *bench) wrkUntil(ctx context.Context, seconds int, s *server, l load) result {
	wrk, shortest := need("wrk"), s.probe(l)
	script := b.write("load.lua", func(w io.Writer) { io.WriteString(w, loadScript) })
	file := b.write("requests", func(w io.Writer) {
		for _, r := range l.requests {
			check(s.prepare(r).Write(w))
			w.Write([]byte{0})
		}
	})
	firstSerial := time.Now().UnixMicro() % 1e9
	cmd := exec.CommandContext(ctx, wrk, "--threads", "1", "--connections", strconv.Itoa(l.connections), "--duration", strconv.Itoa(seconds),
		"--timeout", "30", "--script", script, s.url, "--", file, strconv.FormatInt(firstSerial, 10))
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return s.during(func() result {
		output, err := cmd.CombinedOutput()
		_, figures, _ := bytes.Cut(output, []byte("figures:"))
		var replies, size, errors int
		var wall, median, p99 time.Duration
		if _, unread := fmt.Sscan(string(figures), &replies, &size, &errors, &wall, &median, &p99); unread != nil {
			fail("wrk: %v: %s", err, output)
		}
		if errors > 0 || replies == 0 || size < replies*shortest {
			fail("%d errors in %d replies, of %d bytes in all", errors, replies, size)
		}
		const µs = time.Microsecond
		return result{wall: wall * µs, median: median * µs, p99: p99 * µs}.per(replies*l.batch, l.unit)
	})
}

// host serves from this process, until the group of rows ends.
func (b *bench) host(handler http.HandlerFunc) *server {
	s := httptest.NewServer(handler)
	b.cleanups = append(b.cleanups, s.Close)
	return &server{url: s.URL, pid: os.Getpid()}
}

// bare is a server that replies with 600 fixed bytes, and does not read the request's body.
func (b *bench) bare() *server {
	reply := fmt.Appendf(nil, `{"text":"%589s"}`, "")
	return b.host(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Write(reply)
	})
}

// besideBare sends the same load to a bare server.
func (b *bench) besideBare(work string, r result, l load) result {
	return r.beside("bare net/http", b.baseline(work, func() result { return b.wrk(b.bare(), l.wanting("")) }))
}

// loadRow is the row of a load on a server.
func (b *bench) loadRow(work string, db database, s func() *server, makeLoad func() load, targets ...target) {
	b.row(work, db, func() result {
		need("wrk")
		l := makeLoad()
		return b.besideBare(work, b.wrk(s(), l), l)
	}, targets...)
}
