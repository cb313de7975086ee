//go:build unix

package e2e

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/usher/client"
	"example.com/usher/internal/store/storetest"
)

// ridesOut checks a loaded node through an outage of its database, from begin to end.
func ridesOut(t *testing.T, u usher, begin, end func()) {
	key, ledger := u.learnSmallSite(), u.newLedger(smallSiteViews)
	n := u.serveOnly(key)
	regular := view(1)
	eventually(t, "a visitor's history is cached", func() bool { return !n.recommends(regular.Visitor, regular.Page) })
	stop := ledger.load(n)
	ledger.awaitAcknowledgements(20)

	begin()
	if why := n.awaitReadiness(http.StatusServiceUnavailable); !strings.Contains(why, "database") {
		t.Errorf("/readyz says %q", why)
	}
	// Nothing below could end if it waited for the database.
	ledger.awaitFailures(3 * writers)
	equal(t, "a cached history is forgotten", n.recommends(regular.Visitor, regular.Page), false)
	equal(t, "a stranger gets recommendations", n.recommends("stranger", regular.Page), true)
	equal(t, "the model for a user", n.ask(client.Request{User: "u1", Page: "/"}).Model, 1)
	_, prefillErr := n.Prefill(t.Context(), client.PrefillRequest{User: "u1", Form: "transfer"})
	for what, err := range map[string]error{
		"registering": n.PutUser(t.Context(), client.User{ID: "u99"}),
		"erasing":     n.EraseUser(t.Context(), "u1"),
		"a new page":  n.PutPages(t.Context(), client.Page{URL: "/new"}),
		"prefilling":  prefillErr,
	} {
		if !isBusy(err) {
			t.Errorf("%s: got %v; want 503 and Retry-After", what, err)
		}
	}
	status, _ := n.request("GET", "/healthz", "")
	equal(t, "/healthz", status, http.StatusOK)
	equal(t, "the metrics say that it is not ready", n.hasMetric("usher_ready 0"), true)

	end()
	n.awaitReadiness(http.StatusOK)
	ledger.awaitAcknowledgements(20)
	stop()
	ledger.failuresWereBusy()
	ledger.settle(n)
	u.run("train")
	n.awaitModelAfter(1)
}

func TestPostgresRestartsUnderLoad(t *testing.T) {
	t.Parallel()
	server := storetest.StartPostgres(t)
	ridesOut(t, newUsher(t, server.NewDatabase(t)), func() { server.Stop(t) }, func() { server.Start(t) })
}

func TestPostgresFallsSilentUnderLoad(t *testing.T) {
	t.Parallel()
	address := must(url.Parse(newPostgres(t)))
	link := newRelay(t, address.Host)
	address.Host = link.Addr().String()
	ridesOut(t, newUsher(t, address.String()), link.cut, link.mend)
}

// A relay stands for the network between a node and its database. While it is
// cut nothing passes, and nothing tells either side so. The node never hears
// again from a connection that was open then, as after a failover.
type relay struct {
	net.Listener
	cuts atomic.Int32 // odd while it is cut

	mu      sync.Mutex
	servers []net.Conn
}

func newRelay(t *testing.T, server string) *relay {
	r := &relay{Listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	t.Cleanup(func() { r.Close() })
	go func() {
		for node, err := r.Accept(); err == nil; node, err = r.Accept() {
			go r.carry(node, server)
		}
	}()
	return r
}

func (r *relay) carry(node net.Conn, address string) {
	defer node.Close()
	var era int32
	if !within(patience, func() bool { era = r.cuts.Load(); return era%2 == 0 }) {
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	r.mu.Lock()
	r.servers = append(r.servers, server)
	r.mu.Unlock()
	go io.Copy(wire{node, r, era}, server)
	io.Copy(wire{server, r, era}, node)
}

func (r *relay) cut() { r.cuts.Add(1) }

// mend also ends the old sessions on the server's side, as its keepalives would.
func (r *relay) mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, server := range r.servers {
		server.Close()
	}
	r.cuts.Add(1)
}

type wire struct {
	to    net.Conn
	relay *relay
	era   int32
}

func (w wire) Write(b []byte) (int, error) {
	if w.era != w.relay.cuts.Load() {
		return len(b), nil
	}
	return w.to.Write(b)
}

// A node's memory of the journal would otherwise overwrite what is stored from then on.
func TestNodeStopsWhenItsDatabaseGoesBackInTime(t *testing.T) {
	t.Parallel()
	u := newUsher(t, newPostgres(t))
	key := u.newKey("secret")
	n := u.serveOnly(key)
	n.post(views(0, 10)...)
	u.run("backup", "earlier.backup")
	n.post(views(10, 20)...)

	must(u.sql().Exec(`DROP SCHEMA usher CASCADE`))
	u.run("restore", "earlier.backup")
	if _, err := n.Record(t.Context(), views(10, 20)...); err == nil {
		t.Fatal("the node acknowledged events by its memory of what the database has lost")
	}
	equal(t, "the node's exit status", n.wait(), 1)
	n.awaitWords("usher: the database has gone back in time")

	u.serveOnly(key).post(views(0, 30)...)
	u.holdsExactly(30)
}
